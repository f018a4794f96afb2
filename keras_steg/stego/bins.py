"""Block coding as later tools do it, such as the baseline of Ziegler, Deng and Rush, 2019."""

import numpy as np

from keras_steg.stego.block import Block
from keras_steg.stego.word_choice import Bits


class Bins(Block):
    """The bits pick a bin, and the word is the likeliest one in it."""

    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        words = self._bins[bits.take(self.bits)]
        return int(words[weights.take(words).argmax()])
