"""LARXNet's residual block that keeps the size of its input."""

from typing import Any

import keras
from keras import ops

from keras_steg.layers.fused_norm import FusedBatchNorm
from keras_steg.layers.grouped_conv import GroupedConv2D

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable(package="keras_steg")
class ResNeXtBlock2(keras.layers.Layer):
    """1×1 to `width`, 3×3 in groups, 1×1 to twice `width`, add the input, ReLU.

    Args:
        width: Channels of the grouped convolution. The input must have twice as many.
        cardinality: The number of groups.
        final_norm: Batch normalisation after the last convolution, as the paper's parameter count
            implies. Its section 3.3 describes none.
    """

    strides = 1

    def __init__(
        self, width: int, cardinality: int = 8, final_norm: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.width, self.cardinality, self.final_norm = width, cardinality, final_norm
        common = {"padding": "same", "dtype": self.dtype_policy}
        self.reduce = keras.layers.Conv2D(width, 1, name="reduce", **common)
        self.reduce_norm = self._norm("reduce_norm")
        self.grouped = GroupedConv2D(
            width, 3, self.strides, groups=cardinality, name="grouped", **common
        )
        self.grouped_norm = self._norm("grouped_norm")
        self.expand = keras.layers.Conv2D(2 * width, 1, name="expand", **common)
        self.expand_norm = self._norm("expand_norm", final_norm)

    def _norm(self, name: str, wanted: bool = True) -> keras.layers.Layer | None:
        return FusedBatchNorm(name=name, dtype=self.dtype_policy) if wanted else None

    def build(self, input_shape: Shape) -> None:
        shape = input_shape
        for convolution, norm in (
            (self.reduce, self.reduce_norm),
            (self.grouped, self.grouped_norm),
            (self.expand, self.expand_norm),
        ):
            shape = self._build_pair(convolution, norm, shape)

    @staticmethod
    def _build_pair(convolution: Any, norm: Any, shape: Shape) -> Shape:
        convolution.build(shape)
        shape = convolution.compute_output_shape(shape)
        if norm:
            norm.build(shape)
        return shape

    @staticmethod
    def _apply(convolution: Any, norm: Any, x: Any, training: bool | None) -> Any:
        return norm(convolution(x), training=training) if norm else convolution(x)

    def shortcut(self, inputs: Any, training: bool | None) -> Any:
        return inputs

    def call(self, inputs: Any, training: bool | None = None) -> Any:
        x = ops.relu(self._apply(self.reduce, self.reduce_norm, inputs, training))
        x = ops.relu(self._apply(self.grouped, self.grouped_norm, x, training))
        x = self._apply(self.expand, self.expand_norm, x, training)
        return ops.relu(x + self.shortcut(inputs, training))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        batch, rows, columns, _ = input_shape
        sizes = (size and -(-size // self.strides) for size in (rows, columns))
        return (batch, *sizes, 2 * self.width)

    def get_config(self) -> dict[str, Any]:
        own = {"width": self.width, "cardinality": self.cardinality, "final_norm": self.final_norm}
        return super().get_config() | own
