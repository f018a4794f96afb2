"""Block coding: Fang, Jaggi and Argyraki, "Generating Steganographic Text with LSTMs", 2017."""

import numpy as np

from keras_steg.stego.payload import keystream
from keras_steg.stego.word_choice import Bits, TextScheme, digits, draw
from keras_steg.text.language_model import TOP_WEIGHT
from keras_steg.text.vocabulary import UNKNOWN


class Block(TextScheme):
    """The key deals the words into `2 ** bits` bins; bits pick a bin, the model a word in it.

    The end of a sentence is in no bin. In a single bin it would come too rarely, and in all of
    them too often, and either way the length would give the sentence away.

    The word is sampled at `temperature`, and at 0 it is the bin's likeliest. A receiver need not
    know which.
    """

    samples_end = True

    def __init__(self, bits: int, vocab_size: int, key: str, temperature: float = 1.0) -> None:
        self.bits, self.temperature = bits, temperature
        first = UNKNOWN + 1
        lots = np.frombuffer(keystream(key, b"block bins", 8 * (vocab_size - first)), "<u8")
        order = np.argsort(lots, kind="stable") + first
        self._bins = [np.sort(order[index :: 1 << bits]) for index in range(1 << bits)]
        self._bin_of = np.zeros(vocab_size, np.int64)
        self._bin_of[order] = np.arange(len(order)) % (1 << bits)

    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        words = self._bins[bits.take(self.bits)]
        weights = weights.take(words)
        if not self.temperature:
            return int(words[weights.argmax()])
        if self.temperature != 1:
            tempered = (weights.astype(np.float32) / int(weights.max())) ** (1 / self.temperature)
            weights = (tempered * TOP_WEIGHT).astype(np.int32)
        return int(words[draw(weights, rng.random())])

    def extract(self, weights: np.ndarray, word: int) -> str:
        return digits(int(self._bin_of[word]), self.bits)
