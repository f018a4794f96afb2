"""What the text schemes share: their interface, the bits they read, and ways to pick words."""

from abc import ABC, abstractmethod

import numba
import numpy as np


class Bits:
    """Reads bits as numbers, most significant first. Past their end it reads random filler."""

    def __init__(self, bits: np.ndarray, rng: np.random.Generator) -> None:
        self._digits = (bits.astype(np.uint8) + ord("0")).tobytes()
        self._rng = rng
        self.position = 0

    def peek(self, count: int) -> int:
        """Return the next `count` bits without using them up."""
        while len(self._digits) < self.position + count:
            self._digits += self._rng.integers(ord("0"), ord("2"), 512, np.uint8).tobytes()
        return int(self._digits[self.position : self.position + count] or b"0", 2)

    def take(self, count: int) -> int:
        """Return the next `count` bits and move past them."""
        value = self.peek(count)
        self.position += count
        return value


def digits(value: int, count: int) -> str:
    """Return `value` as `count` binary digits."""
    return format(value, f"0{count}b") if count else ""


class ImpossibleWordError(Exception):
    """The scheme could not have written this word with this language model."""


class TextScheme(ABC):
    """A rule that turns bits into the next word, given the language model's word weights."""

    # How many words at the start of each sentence are sampled and carry nothing.
    opening_words = 0
    # Whether ending the sentence is sampled and carries nothing, or is a choice like any word.
    samples_end = False

    def for_sentence(self) -> "TextScheme":
        """Return the coder of a new sentence; only a scheme with memory needs a new object."""
        return self

    @abstractmethod
    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        """Take some of `bits` and return the id of the word that stands for them."""

    @abstractmethod
    def extract(self, weights: np.ndarray, word: int) -> str:
        """Return the binary digits that `word` stands for."""


@numba.njit(cache=True, nogil=True)
def draw(weights: np.ndarray, uniform: float) -> int:
    """Return an index with probability proportional to its weight, given a number in [0, 1)."""
    left = int(uniform * weights.sum())
    for index in range(len(weights)):
        left -= weights[index]
        if left < 0:
            return index
    return int(weights.argmax())


@numba.njit(cache=True, nogil=True)
def likeliest(weights: np.ndarray, count: int) -> np.ndarray:
    """Return the ids of the `count` heaviest words, heaviest first, the lower id on a tie."""
    ids = np.zeros(count, np.int64)
    best = np.full(count, -1, np.int64)
    floor = -1
    for word in range(len(weights)):
        if weights[word] > floor:
            slot = count - 1
            while slot > 0 and best[slot - 1] < weights[word]:
                best[slot], ids[slot] = best[slot - 1], ids[slot - 1]
                slot -= 1
            best[slot], ids[slot] = weights[word], word
            floor = best[-1]
    return ids


def rank_of(candidates: np.ndarray, word: int) -> int:
    """Return where `word` stands among the candidates."""
    found = np.flatnonzero(candidates == word)
    if not len(found):
        raise ImpossibleWordError
    return int(found[0])
