"""A reshape that needs no size but those of the last two axes."""

from typing import Any

import keras
from keras import ops

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable(package="keras_steg")
class MergedAxes(keras.layers.Layer):
    """(..., a, b) to (..., a × b). `Reshape` allows one unknown size only, and crops have two."""

    def call(self, inputs: Any) -> Any:
        _, *middle, a, b = ops.shape(inputs)
        return ops.reshape(inputs, (-1, *middle, a * b))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        *others, a, b = input_shape
        return (*others, (a or 0) * (b or 0))
