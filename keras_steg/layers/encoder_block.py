"""A transformer encoder block as BERT has it."""

import math
from typing import Any

import keras
from keras import layers, ops

# In the order of a block's weights, under the names that BERT checkpoints give them.
PARTS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)
EPSILON = 1e-12


@keras.saving.register_keras_serializable(package="keras_steg")
class EncoderBlock(layers.Layer):
    """Self-attention, then a GELU layer four times as wide, each added and normalised.

    It is written in plain matrix products, which TFLite turns into its int8 kernels.
    """

    def __init__(self, heads: int, dropout: float = 0.1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads
        self.dropout = dropout
        self.supports_masking = True

    def build(self, input_shape: Any) -> None:
        width, policy = input_shape[-1], self.dtype_policy
        self.parts = []
        for name in PARTS:
            part = (
                layers.LayerNormalization(epsilon=EPSILON, dtype=policy)
                if name.endswith("LayerNorm")
                else layers.Dense(4 * width if name.startswith("inter") else width, dtype=policy)
            )
            part.build((None, None, 4 * width if name == "output.dense" else width))
            self.parts.append(part)
        self.drop = layers.Dropout(self.dropout, dtype=policy)

    def call(self, inputs: Any, mask: Any = None, training: bool | None = None) -> Any:
        query, key, value, merge, first_norm, expand, contract, second_norm = self.parts
        rows, length, width = ops.shape(inputs)

        def by_head(part: layers.Layer) -> Any:
            split = ops.reshape(part(inputs), (rows, length, self.heads, width // self.heads))
            return ops.transpose(split, (0, 2, 1, 3))

        scores = ops.matmul(by_head(query), ops.transpose(by_head(key), (0, 1, 3, 2)))
        scores = ops.cast(scores, "float32") / math.sqrt(width // self.heads)
        if mask is not None:
            scores += (ops.cast(ops.reshape(mask, (rows, 1, 1, length)), "float32") - 1) * 1e4
        heard = ops.matmul(ops.cast(ops.softmax(scores), inputs.dtype), by_head(value))
        heard = ops.reshape(ops.transpose(heard, (0, 2, 1, 3)), (rows, length, width))
        hidden = first_norm(inputs + self.drop(merge(heard), training=training))
        wide = expand(hidden)
        thought = contract(wide * ops.sigmoid(1.702 * wide))  # GELU in its cheapest form
        return second_norm(hidden + self.drop(thought, training=training))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"heads": self.heads, "dropout": self.dropout}
