"""One table for both ends of a language model."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class TiedEmbedding(keras.layers.Layer):
    """Token ids to vectors, and with `reverse=True` vectors to a logit for each token."""

    def __init__(self, vocab_size: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.vocab_size = vocab_size
        self.width = width

    def build(self, input_shape: Any) -> None:
        start = keras.initializers.RandomUniform(-0.1, 0.1)
        self.table = self.add_weight((self.vocab_size, self.width), start, name="table")
        self.bias = self.add_weight((self.vocab_size,), "zeros", name="bias")

    def call(self, inputs: Any, reverse: bool = False) -> Any:
        if reverse:
            return ops.matmul(inputs, ops.transpose(self.table)) + self.bias
        return ops.take(self.table, inputs, axis=0)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"vocab_size": self.vocab_size, "width": self.width}
