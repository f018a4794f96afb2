"""The end of a padded sequence."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class LastStep(keras.layers.Layer):
    """(batch, length, width) to (batch, width): the last unmasked step, or zeros without one."""

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return inputs[:, -1]
        real = ops.cast(mask, "float32")
        count = ops.cumsum(real, axis=1)
        last = real * ops.cast(count == ops.sum(real, axis=1, keepdims=True), "float32")
        return ops.sum(inputs * ops.expand_dims(ops.cast(last, inputs.dtype), -1), axis=1)

    def compute_mask(self, inputs: Any, previous_mask: Any = None) -> None:
        return None

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (input_shape[0], input_shape[2])
