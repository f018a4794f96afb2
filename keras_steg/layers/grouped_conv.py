"""Grouped convolution at the speed of an ungrouped one."""

from typing import Any

import keras
import numpy as np
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class GroupedConv2D(keras.layers.Conv2D):
    """`Conv2D(groups=...)` with the same weights and results, run as a block-diagonal kernel.

    TensorFlow's grouped kernels are many times slower on a CPU than the dense one that does
    `groups` times the arithmetic. Setting `widest` bounds the input channels of one dense
    convolution, which keeps the zeros out of an exported file.
    """

    widest: int | None = None

    def convolution_op(self, inputs: Any, kernel: Any) -> Any:
        channels = inputs.shape[-1]
        parts = 1
        while self.widest and channels > self.widest * parts and self.groups % (2 * parts) == 0:
            parts *= 2
        if parts == 1:
            return self._dense(inputs, kernel, self.groups)
        pieces = zip(ops.split(inputs, parts, -1), ops.split(kernel, parts, -1), strict=True)
        return ops.concatenate([self._dense(x, k, self.groups // parts) for x, k in pieces], -1)

    def _dense(self, inputs: Any, kernel: Any, groups: int) -> Any:
        blocks = np.kron(np.eye(groups), np.ones((kernel.shape[2], kernel.shape[3] // groups)))
        expanded = ops.concatenate([kernel] * groups, 2) * ops.cast(blocks, self.compute_dtype)
        return super().convolution_op(inputs, expanded)
