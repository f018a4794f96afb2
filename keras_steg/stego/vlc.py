"""Variable-length (Huffman) coding: Yang et al., "RNN-Stega", IEEE TIFS 14(5), 2019."""

import numba
import numpy as np

from keras_steg.stego.word_choice import Bits, TextScheme, digits, likeliest, rank_of

# Weights lie between 1 and 2 ** 24, so even the most lopsided tree is shallower than this.
_LONGEST_CODE = 60


class VariableLength(TextScheme):
    """The bits walk down a Huffman tree over the `candidates` likeliest words."""

    opening_words = 2

    def __init__(self, candidates: int) -> None:
        self.candidates = candidates

    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        words = likeliest(weights, self.candidates)
        codes, lengths = huffman_codes(weights[words])
        leaf = (bits.peek(_LONGEST_CODE) >> (_LONGEST_CODE - lengths) == codes).argmax()
        bits.take(int(lengths[leaf]))
        return int(words[leaf])

    def extract(self, weights: np.ndarray, word: int) -> str:
        words = likeliest(weights, self.candidates)
        codes, lengths = huffman_codes(weights[words])
        leaf = rank_of(words, word)
        return digits(int(codes[leaf]), int(lengths[leaf]))


@numba.njit(cache=True, nogil=True)
def huffman_codes(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the code and the code length of each weight. Weights come heaviest first."""
    leaves, nodes = len(weights), 2 * len(weights) - 1
    mass = np.zeros(nodes, np.int64)
    mass[:leaves] = weights
    children = np.zeros((nodes, 2), np.int64)
    # Leaves from the back and merged nodes from the front are two queues, both lightest first.
    leaf, merged = leaves - 1, leaves
    for node in range(leaves, nodes):
        for side in (1, 0):
            if leaf >= 0 and (merged == node or mass[leaf] <= mass[merged]):
                child, leaf = leaf, leaf - 1
            else:
                child, merged = merged, merged + 1
            children[node, side] = child
            mass[node] += mass[child]
    codes, lengths = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    for node in range(nodes - 1, leaves - 1, -1):
        for side in (0, 1):
            codes[children[node, side]] = 2 * codes[node] + side
            lengths[children[node, side]] = lengths[node] + 1
    return codes[:leaves], lengths[:leaves]
