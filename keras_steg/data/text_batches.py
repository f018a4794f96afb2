"""Sentences in batches of similar length, so that little work goes into padding."""

import itertools
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from keras_steg.layers.device import has_gpu
from keras_steg.text.language_model import BOUNDARY
from keras_steg.text.vocabulary import PAD

# Sentences are sorted within pools of this many batches, so that batches change between epochs.
POOL = 50


class TokenRows:
    """The token ids of many sentences, in one flat array."""

    def __init__(self, rows: Sequence[Sequence[int]]) -> None:
        self.lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        self._starts = np.cumsum(self.lengths) - self.lengths
        self.ids = np.fromiter(itertools.chain.from_iterable([*rows, [PAD]]), np.int32)

    def __len__(self) -> int:
        return len(self.lengths)

    def padded(self, rows: np.ndarray, width: int) -> np.ndarray:
        columns = np.arange(width)
        real = columns < self.lengths[rows, None]
        return self.ids[np.where(real, self._starts[rows, None] + columns, -1)]


def compiled_per_shape() -> bool:
    """Whether each new batch shape costs a compilation, as it does under XLA."""
    return keras.backend.backend() == "jax" or has_gpu()


class LengthBatches(keras.utils.PyDataset):
    """Batches of `(ids,)`, or of `(ids, labels)`. With a `seed` they are shuffled.

    `order` lists the sentences of each batch. Where every shape is compiled, widths are
    rounded up to a few values, and a shuffled epoch leaves out its one short batch.
    """

    def __init__(
        self,
        sentences: TokenRows,
        labels: np.ndarray | None = None,
        batch_size: int = 64,
        seed: Sequence[int] | None = None,
    ) -> None:
        super().__init__()
        self.sentences, self.labels, self.batch_size = sentences, labels, batch_size
        self._few_shapes = compiled_per_shape()
        if seed is None:
            rows = np.argsort(sentences.lengths, kind="stable")
        else:
            rng = np.random.default_rng(seed)
            rows = rng.permutation(len(sentences))
            if self._few_shapes and len(rows) > batch_size:
                rows = rows[len(rows) % batch_size :]
            pools = np.arange(len(rows)) // (POOL * batch_size)
            rows = rows[np.lexsort((sentences.lengths[rows], pools))]
        self.order = np.split(rows, range(batch_size, len(rows), batch_size))
        if seed is not None:
            self.order = [self.order[index] for index in rng.permutation(len(self.order))]

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        rows = self.order[index]
        width = self.width(rows)
        # On TensorFlow, Keras takes a width that the first two batches share to be fixed.
        if index == 1 and keras.backend.backend() == "tensorflow":
            width += width == self.width(self.order[0])
        ids = self.sentences.padded(rows, width)
        return (ids,) if self.labels is None else (ids, self.labels[rows])

    def width(self, rows: np.ndarray) -> int:
        longest = max(int(self.sentences.lengths[rows].max()), 1)
        return max(1 << (longest - 1).bit_length(), 32) if self._few_shapes else longest


class NextWordBatches(LengthBatches):
    """`(ids, next ids, weights)` for a language model, from rows that start with the boundary."""

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        (ids,) = super().__getitem__(index)
        following = np.pad(ids[:, 1:], ((0, 0), (0, 1)), constant_values=BOUNDARY)
        real = np.arange(ids.shape[1]) < self.sentences.lengths[self.order[index], None]
        # Keras averages over all positions; these weights make that the mean over real ones.
        return ids, following, (real / real.mean()).astype(np.float32)

    def width(self, rows: np.ndarray) -> int:
        step = 14 if self._few_shapes else 1
        return -(-int(self.sentences.lengths[rows].max()) // step) * step
