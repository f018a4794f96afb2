"""Fixed-length coding: Yang et al., "RNN-Stega", IEEE TIFS 14(5), 2019."""

import numpy as np

from keras_steg.stego.word_choice import Bits, TextScheme, digits, likeliest, rank_of


class FixedLength(TextScheme):
    """The next `bits` bits are the rank of the word among the `2 ** bits` likeliest."""

    opening_words = 2

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        return int(likeliest(weights, 1 << self.bits)[bits.take(self.bits)])

    def extract(self, weights: np.ndarray, word: int) -> str:
        return digits(rank_of(likeliest(weights, 1 << self.bits), word), self.bits)
