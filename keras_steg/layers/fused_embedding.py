"""The word embedding module of BiLSTM-SDC, equation 1."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class FusedEmbedding(keras.layers.Layer):
    """Two trainable tables, fused by a 1x1 convolution over the two. Id 0 is masked padding.

    `uniform` starts in [-1, 1]. `word2vec` starts small, until word vectors are assigned to it.
    """

    def __init__(self, vocab_size: int, width: int = 300, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"autocast": False})
        self.vocab_size = vocab_size
        self.width = width

    def build(self, input_shape: Any) -> None:
        shape, between = (self.vocab_size, self.width), keras.initializers.RandomUniform
        # Without autocast only the rows that are looked up are cast, not the whole tables.
        self.uniform = self.add_weight(shape, between(-1, 1), autocast=False, name="uniform")
        self.word2vec = self.add_weight(shape, between(-0.1, 0.1), autocast=False, name="word2vec")
        half = keras.initializers.Constant(0.5)
        self.kernel = self.add_weight((2,), half, autocast=False, name="kernel")
        self.bias = self.add_weight((1,), "zeros", autocast=False, name="bias")

    def folded_table(self) -> Any:
        """The one table that gives the same vectors."""
        return self._fuse(self.uniform, self.word2vec)

    def call(self, inputs: Any) -> Any:
        ids = ops.cast(inputs, "int32")
        rows = [ops.take(table, ids, axis=0) for table in (self.uniform, self.word2vec)]
        return ops.cast(self._fuse(*rows), self.compute_dtype)

    def _fuse(self, uniform: Any, word2vec: Any) -> Any:
        return self.kernel[0] * uniform + self.kernel[1] * word2vec + self.bias

    def compute_mask(self, inputs: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(inputs, 0)

    def compute_output_spec(self, inputs: Any) -> keras.KerasTensor:
        return keras.KerasTensor((*inputs.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"vocab_size": self.vocab_size, "width": self.width}
