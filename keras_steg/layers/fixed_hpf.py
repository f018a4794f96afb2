"""LARXNet's fixed high-pass filters, which it takes from Spec-ResNet (Ren et al. 2019)."""

from typing import Any

import keras
import numpy as np
from keras import ops


def _kernels() -> np.ndarray:
    kernels = np.zeros((3, 3, 1, 5), "float32")
    kernels[1, 1, 0, 0] = 1
    for k, taps in ((1, (-1, 1, 0)), (3, (1, -2, 1))):
        kernels[:, 1, 0, k] = kernels[1, :, 0, k + 1] = taps
    return kernels


@keras.saving.register_keras_serializable(package="keras_steg")
class FixedHPF(keras.layers.Layer):
    """Turns (batch, rows, columns, 1) into five channels, with zero padding and no weights.

    They are the input, its first differences down and across, and its second differences down
    and across.
    """

    def call(self, inputs: Any) -> Any:
        return ops.conv(inputs, ops.cast(_kernels(), self.compute_dtype), padding="same")

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape[:-1], 5)
