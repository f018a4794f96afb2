"""Arithmetic coding: Ziegler, Deng and Rush, "Neural Linguistic Steganography", 2019."""

import numpy as np

from keras_steg.stego.word_choice import Bits, ImpossibleWordError, TextScheme, digits, likeliest

_PRECISION = 96


class Arithmetic(TextScheme):
    """The bits are a point in an interval that each word narrows by its probability.

    A word carries the leading bits that both ends of the interval have come to share. With
    `candidates` only that many likeliest words are used, and otherwise all.
    """

    opening_words = 1

    def __init__(self, candidates: int | None = None) -> None:
        self.candidates = candidates
        self._low, self._width = 0, 1 << _PRECISION

    def for_sentence(self) -> "Arithmetic":
        return Arithmetic(self.candidates)

    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        ends = self._running_sums(weights)
        point = ((bits.peek(_PRECISION) - self._low + 1) * int(ends[-1]) - 1) // self._width
        word = int(ends.searchsorted(point, side="right"))
        bits.take(len(self._narrow(ends, word)))
        return word

    def extract(self, weights: np.ndarray, word: int) -> str:
        return self._narrow(self._running_sums(weights), word)

    def _running_sums(self, weights: np.ndarray) -> np.ndarray:
        if self.candidates is None:
            return weights.cumsum(dtype=np.int64)
        kept = np.zeros(len(weights), np.int64)
        words = likeliest(weights, self.candidates)
        kept[words] = weights[words]
        return kept.cumsum()

    def _narrow(self, ends: np.ndarray, word: int) -> str:
        total, start = int(ends[-1]), int(ends[word - 1]) if word else 0
        low = self._low + self._width * start // total
        high = self._low + self._width * int(ends[word]) // total - 1
        if high < low:
            raise ImpossibleWordError
        open_bits = (low ^ high).bit_length()
        settled = _PRECISION - open_bits
        self._low = (low & ((1 << open_bits) - 1)) << settled
        self._width = (high - low + 1) << settled
        return digits(low >> open_bits, settled)
