"""The attention of BiLSTM-SDC, equations 4 and 5."""

import math
from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class ScaledDotAttention(keras.layers.Layer):
    """Scales each step `h` of a sequence by the softmax of `tanh(w . h / sqrt(units) + b)`.

    The output has the input's shape, (batch, length, width). Masked steps get no weight.

    Args:
        units: The paper's M, the size of one LSTM direction. By default the input's width.
    """

    def __init__(self, units: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.supports_masking = True

    def build(self, input_shape: Any) -> None:
        self.kernel = self.add_weight((input_shape[-1], 1), "glorot_uniform", name="kernel")
        self.bias = self.add_weight((1,), "zeros", name="bias")

    def call(self, inputs: Any, mask: Any = None) -> Any:
        scores = ops.matmul(inputs, self.kernel) / math.sqrt(self.units or inputs.shape[-1])
        # tanh bounds the scores, so the softmax needs no shift, and a mask is a plain factor.
        weights = ops.exp(ops.tanh(ops.cast(scores + self.bias, "float32")))
        if mask is not None:
            weights *= ops.expand_dims(ops.cast(mask, "float32"), -1)
        weights /= ops.maximum(
            ops.sum(weights, axis=1, keepdims=True), 0.1
        )  # a real step adds more
        return inputs * ops.cast(weights, inputs.dtype)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
