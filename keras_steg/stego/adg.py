"""Adaptive dynamic grouping: Zhang et al., "Provably Secure Generative Linguistic
Steganography", Findings of ACL 2021."""

import numba
import numpy as np

from keras_steg.stego.word_choice import Bits, TextScheme, digits, draw, rank_of


class AdaptiveGrouping(TextScheme):
    """Bits pick one of several equally likely groups of words, again and again.

    Once a word holds more than half of its group, the word is sampled from that group.
    """

    opening_words = 1

    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        words = _heaviest_first(weights)
        while count := _group_bits(weights[words]):
            words = words[_groups(weights[words], 1 << count) == bits.take(count)]
        return int(words[draw(weights[words], rng.random())])

    def extract(self, weights: np.ndarray, word: int) -> str:
        words, found = _heaviest_first(weights), ""
        while count := _group_bits(weights[words]):
            groups = _groups(weights[words], 1 << count)
            group = int(groups[rank_of(words, word)])
            words, found = words[groups == group], found + digits(group, count)
        return found


def _heaviest_first(weights: np.ndarray) -> np.ndarray:
    words = np.flatnonzero(weights)
    return np.sort(words - (weights[words].astype(np.int64) << 32)) & 0xFFFFFFFF


def _group_bits(weights: np.ndarray) -> int:
    return (int(weights.sum()) // int(weights[0])).bit_length() - 1


@numba.njit(cache=True, nogil=True)
def _groups(weights: np.ndarray, count: int) -> np.ndarray:
    """Fill each group but the last with the heaviest free words that fit into its share."""
    groups = np.full(len(weights), count - 1, np.int64)
    next_free = np.arange(len(weights) + 1)
    rising = -weights.astype(np.int64)
    left = weights.sum()
    for group in range(count - 1):
        room, index = left // (count - group), 0
        while True:
            while next_free[index] != index:
                next_free[index] = next_free[next_free[index]]
                index = next_free[index]
            if index == len(weights):
                break
            if weights[index] > room:
                index = int(np.searchsorted(rising, -room))
                continue
            groups[index], next_free[index] = group, index + 1
            room -= weights[index]
            left -= weights[index]
    return groups
