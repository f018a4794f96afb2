"""Which Huffman codewords a carrier grid was written with."""

from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.aac import codebooks as cb
from keras_steg.features import grid as g

TOKEN_SLOTS = cb.TOKENS + 16  # past the codewords: a slot for each book, where it has none
VOCABULARY = 2 * TOKEN_SLOTS  # a quadruple's second codeword has its own slots


def _token_tables() -> np.ndarray:
    """By book: four digit weights for each of two codewords, their offsets, and sign use."""
    table = np.zeros((16, 10), "float32")
    table[:, 8:] = cb.TOKENS + np.arange(16)[:, None]
    for book in range(1, cb.RESERVED_BOOK):
        size, base = cb.DIMENSION[book], cb.LARGEST[book] - cb.LOWEST[book] + 1
        weights = base ** np.arange(size)[::-1]
        for word, at in enumerate(range(0, 4, size)):
            table[book, 4 * word + at :][:size] = weights
            table[book, 8 + word] = cb.FIRST_TOKEN[book] - cb.LOWEST[book] * weights.sum()
    return np.column_stack([table, np.pad(cb.HAS_SIGN_BITS, (0, 4))]).astype("float32")


@keras.saving.register_keras_serializable(package="keras_steg")
class CodewordTokens(keras.layers.Layer):
    """For each cell: both channels' codewords, two each, as indices below `VOCABULARY`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})

    def call(self, grid: Any) -> Any:
        tokens = []
        for channel in range(2):
            books = ops.cast(grid[..., g.BOOK + channel], "int32")
            rows = ops.take(ops.convert_to_tensor(_token_tables()), books, axis=0)
            values = ops.clip(grid[..., channel : g.BOOK : 2], -cb.ESCAPE, cb.ESCAPE)
            digits = values + rows[..., 10:] * (ops.abs(values) - values)
            for word in range(2):
                index = ops.sum(digits * rows[..., 4 * word : 4 * word + 4], -1, keepdims=True)
                tokens.append(index + rows[..., 8 + word : 9 + word] + word * TOKEN_SLOTS)
        return ops.cast(ops.concatenate(tokens, -1), "int32")

    def compute_output_spec(self, grid: Any) -> keras.KerasTensor:
        return keras.KerasTensor((*grid.shape[:-1], 4), "int32")
