"""The carrier network's residual block."""

from typing import Any

import keras
from keras import ops

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable(package="keras_steg")
class GatedBlock(keras.layers.Layer):
    """A convolution whose halves multiply, added to the input through a 1×1 convolution.

    Args:
        gates: Channels in each half.
        kernel_size: (frames, quadruples).
        context: Let the means of each frame and of each frequency steer the gates too.
    """

    def __init__(
        self, gates: int, kernel_size: tuple[int, int], context: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.gates, self.kernel_size, self.context = gates, tuple(kernel_size), context

    def _convolution(self, filters: int, size: Any, shape: Shape) -> Any:
        layer = keras.layers.Conv2D(filters, size, padding="same", dtype=self.dtype_policy)
        layer.build(shape)
        return layer

    def build(self, input_shape: Shape) -> None:
        self.value = self._convolution(self.gates, self.kernel_size, input_shape)
        self.gate = self._convolution(self.gates, self.kernel_size, input_shape)
        if self.context:
            self.over_time = self._convolution(self.gates, (1, 3), input_shape)
            self.over_frequency = self._convolution(self.gates, (3, 1), input_shape)
        inner = (*input_shape[:-1], self.gates)
        self.merge = self._convolution(input_shape[-1] or 0, 1, inner)

    def call(self, inputs: Any) -> Any:
        # As one convolution, so that an int8 file quantises the input once.
        kernel, bias = (
            ops.concatenate([ops.cast(w, inputs.dtype) for w in pair], -1)
            for pair in zip(self.value.weights, self.gate.weights, strict=True)
        )
        value, gate = ops.split(ops.conv(inputs, kernel, padding="same") + bias, 2, -1)
        if self.context:
            gate = gate + self.over_time(ops.mean(inputs, 1, keepdims=True))
            gate = gate + self.over_frequency(ops.mean(inputs, 2, keepdims=True))
        return inputs + self.merge(value * ops.sigmoid(gate))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        own = {"gates": self.gates, "kernel_size": self.kernel_size, "context": self.context}
        return super().get_config() | own
