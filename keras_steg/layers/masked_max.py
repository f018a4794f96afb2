"""The maximum of a padded sequence."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class MaskedMax(keras.layers.GlobalMaxPooling1D):
    """`GlobalMaxPooling1D` over the unmasked steps. A row of nothing but padding gives zeros."""

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return super().call(inputs)
        real = ops.expand_dims(ops.cast(mask, inputs.dtype), -1)
        return ops.max(inputs + (real - 1) * 1e4, axis=1) * ops.max(real, axis=1)

    def compute_mask(self, inputs: Any, previous_mask: Any = None) -> None:
        return None
