"""The short-cut dense CNNs of BiLSTM-SDC, equations 6 to 8."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from keras_steg.layers.cpu_convolutions import as_product, before_max_pool
from keras_steg.layers.device import has_gpu


@keras.saving.register_keras_serializable(package="keras_steg")
class ShortcutDenseCNN(keras.layers.Layer):
    """Parallel branches of four ReLU convolutions, each max-pooled over the sequence.

    (batch, length, width) becomes (batch, width * branches). A branch's kernels are 1, its own
    width, 3 and 3 steps wide. Masked steps read as zeros, so padding changes nothing.

    Args:
        widths: The second kernel's width in each branch.
        filters: Of the first three convolutions. The last has as many as the input is wide.
        shortcut: Add the input to a branch's output before pooling.
        dense: Give each convolution the input and all earlier outputs, not just the last.
    """

    sparse_gradients = False  # `train` sets it where `before_max_pool` can run

    def __init__(
        self,
        widths: Sequence[int] = (1, 3, 5, 7),
        filters: int = 100,
        shortcut: bool = True,
        dense: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.widths = tuple(widths)
        self.filters = filters
        self.shortcut = shortcut
        self.dense = dense

    def build(self, input_shape: Any) -> None:
        width = input_shape[-1]
        self.convolutions = []
        for branch, own in enumerate(self.widths):
            channels = width
            for level, size in enumerate((1, own, 3, 3)):
                filters = width if level == 3 else self.filters
                convolution = keras.layers.Conv1D(
                    filters,
                    size,
                    padding="same",
                    activation="relu",
                    kernel_initializer="he_normal",
                    dtype=self.dtype_policy,
                    name=f"branch{branch + 1}_r{level + 1}",
                )
                convolution.build((None, None, channels))
                self.convolutions.append(convolution)
                channels = channels + filters if self.dense else filters

    def call(self, inputs: Any, mask: Any = None, training: bool | None = None) -> Any:
        real = ops.ones_like(inputs[:, :, :1])
        if mask is not None:
            real = ops.expand_dims(ops.cast(mask, inputs.dtype), -1)
        words = inputs * real
        out_of_reach = (real - 1) * 1e4
        residual = words + out_of_reach if self.shortcut else out_of_reach
        pooled = []
        for start in range(0, len(self.convolutions), 4):
            *inner, last = self.convolutions[start : start + 4]
            seen = words
            for convolution in inner:
                found = _convolve(convolution, seen, training, sparse=False) * real
                seen = ops.concatenate([seen, found], axis=-1) if self.dense else found
            found = _convolve(last, seen, training, self.sparse_gradients)
            pooled.append(ops.max(found + residual, axis=1))
        return ops.concatenate(pooled, axis=-1) * ops.max(real, axis=1)

    def compute_mask(self, inputs: Any, previous_mask: Any = None) -> None:
        return None

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (input_shape[0], input_shape[2] * len(self.widths))

    def get_config(self) -> dict[str, Any]:
        names = ("widths", "filters", "shortcut", "dense")
        return super().get_config() | {name: getattr(self, name) for name in names}


def _convolve(layer: keras.layers.Conv1D, inputs: Any, training: bool | None, sparse: bool) -> Any:
    if not training or has_gpu():
        return layer(inputs)
    products = (before_max_pool if sparse else as_product)(inputs, layer.kernel)
    return ops.relu(products + layer.bias)
