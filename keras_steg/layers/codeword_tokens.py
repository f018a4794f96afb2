"""Which Huffman codewords a carrier grid was written with."""

from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.aac import codebooks as cb
from keras_steg.features import grid as g
from keras_steg.layers.carrier_features import pick

TOKEN_SLOTS = cb.TOKENS + 16  # past the codewords: a slot for each book, where it has none
VOCABULARY = 2 * TOKEN_SLOTS  # a quadruple's second codeword has its own slots


def _token_tables() -> list[np.ndarray]:
    """By book: the first and the second codeword's digit weights, their offsets, and sign use."""
    table = np.zeros((16, 10), "float32")
    table[:, 8:] = cb.TOKENS + np.arange(16)[:, None]
    for book in range(1, cb.RESERVED_BOOK):
        size, base = cb.DIMENSION[book], cb.LARGEST[book] - cb.LOWEST[book] + 1
        weights = base ** np.arange(size)[::-1]
        for word, at in enumerate(range(0, 4, size)):
            table[book, 4 * word + at :][:size] = weights
            table[book, 8 + word] = cb.FIRST_TOKEN[book] - cb.LOWEST[book] * weights.sum()
    signed = np.pad(cb.HAS_SIGN_BITS, (0, 4)).astype("float32")
    return [*np.split(table, [4, 8], axis=1), signed[:, None].repeat(4, axis=1)]


@keras.saving.register_keras_serializable(package="keras_steg")
class CodewordTokens(keras.layers.Layer):
    """For each cell: both channels' codewords, two each, as indices below `VOCABULARY`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})

    def call(self, grid: Any) -> Any:
        books = ops.cast(grid[..., g.BOOK : g.SCALEFACTOR], "int32")
        _, frames, quads, _ = ops.shape(grid)
        first, second, offsets, signed = (
            ops.reshape(ops.take(table, books, axis=0), (-1, frames, quads, 2 * table.shape[1]))
            for table in map(ops.convert_to_tensor, _token_tables())
        )
        values = ops.clip(pick(grid, [0, 2, 4, 6, 1, 3, 5, 7]), -cb.ESCAPE, cb.ESCAPE)
        digits = values + signed * (ops.abs(values) - values)
        for word, weights in enumerate((first, second)):
            sums = np.eye(4, dtype="float32")[word::2].repeat(4, axis=0)
            offsets += ops.matmul(digits * weights, sums)
        # Added last, since float16 holds whole numbers only up to 2048.
        return ops.cast(offsets, "int32") + np.array([0, TOKEN_SLOTS] * 2, "int32")

    def compute_output_spec(self, grid: Any) -> keras.KerasTensor:
        return keras.KerasTensor((*grid.shape[:-1], 4), "int32")
