"""The mean of a padded sequence."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class MaskedMean(keras.layers.GlobalAveragePooling1D):
    """`GlobalAveragePooling1D` that gives zeros, not NaN, for a row of nothing but padding."""

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return super().call(inputs)
        real = ops.expand_dims(ops.cast(mask, inputs.dtype), -1)
        return ops.sum(inputs * real, axis=1) / ops.maximum(ops.sum(real, axis=1), 1)
