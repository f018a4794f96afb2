"""One table for both ends of a language model."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class TiedEmbedding(keras.layers.Layer):
    """Token ids to vectors, and with `reverse=True` vectors to a logit for each token.

    `among` limits the logits to those tokens.
    """

    def __init__(self, vocab_size: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.vocab_size = vocab_size
        self.width = width

    def build(self, input_shape: Any) -> None:
        start = keras.initializers.RandomUniform(-0.1, 0.1)
        self.table = self.add_weight((self.vocab_size, self.width), start, name="table")
        self.bias = self.add_weight((self.vocab_size,), "zeros", name="bias")

    def call(self, inputs: Any, reverse: bool = False, among: Any = None) -> Any:
        if not reverse:
            return ops.take(self.table, inputs, axis=0)
        table, bias = self.table, self.bias
        if among is not None:
            table, bias = ops.take(table, among, axis=0), ops.take(bias, among, axis=0)
        flat = ops.matmul(ops.reshape(inputs, (-1, self.width)), ops.transpose(table)) + bias
        return ops.reshape(flat, (*ops.shape(inputs)[:-1], ops.shape(table)[0]))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"vocab_size": self.vocab_size, "width": self.width}
