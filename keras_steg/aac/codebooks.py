"""The Huffman codebooks as lookup tables.

A *token* numbers a codeword across all spectral books: `FIRST_TOKEN[book] + index`.
"""

from itertools import product

import numpy as np

from keras_steg.aac.standard import SCALEFACTOR_CODEWORDS, SPECTRAL_CODEWORDS
from keras_steg.jit import kernel

ESCAPE_BOOK, RESERVED_BOOK, NOISE_BOOK = 11, 12, 13
ESCAPE = 16

# By book. Book 0 is a band of zeros and has one token, which is never written.
DIMENSION = np.array([4, 4, 4, 4, 4, 2, 2, 2, 2, 2, 2, 2])
LARGEST = np.array([0, 1, 1, 2, 2, 4, 4, 7, 7, 12, 12, 16])
HAS_SIGN_BITS = np.isin(np.arange(12), [3, 4, 7, 8, 9, 10, 11])
LOWEST = np.where(HAS_SIGN_BITS, 0, -LARGEST)
FIRST_TOKEN = np.cumsum([0, *(LARGEST - LOWEST + 1) ** DIMENSION])
TOKENS = int(FIRST_TOKEN[-1])


def _split(marked: list[int] | tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.array([word.bit_length() - 1 for word in marked])
    return np.array(marked) - (1 << lengths), lengths


# By token. A pair's tuple ends in two zeros.
BOOK = np.repeat(np.arange(12), np.diff(FIRST_TOKEN))
CODE, LENGTH = _split([1, *(word for words in SPECTRAL_CODEWORDS.values() for word in words)])
TUPLE = np.array(
    [
        (*values, 0, 0)[:4]
        for low, high, size in zip(LOWEST, LARGEST, DIMENSION, strict=True)
        for values in product(range(low, high + 1), repeat=size)
    ],
    np.int16,
)
SIGN_BITS = np.count_nonzero(TUPLE, axis=1) * HAS_SIGN_BITS[BOOK]
ESCAPES = (TUPLE == ESCAPE).any(axis=1)

# By the step between two scalefactors, plus `LARGEST_STEP`.
STEP_CODE, STEP_LENGTH = _split(SCALEFACTOR_CODEWORDS)
LARGEST_STEP = 60


def _signed_tuples() -> np.ndarray:
    """By token and the four bits after its codeword: the values with their signs (1 is minus)."""
    rank = np.cumsum(TUPLE != 0, axis=1)[:, None, :]
    negative = np.arange(16)[None, :, None] >> (4 - rank) & HAS_SIGN_BITS[BOOK][:, None, None]
    return (TUPLE[:, None, :] * (1 - 2 * negative)).astype(np.int16).ravel()


def _decoding_tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sorted keys, their entries, and a direct table of the entries of short codewords.

    A key is the book, then the codeword padded to `LONGEST` bits. An entry is the length with
    sign bits, the length without them << 8, and the token (or scalefactor index) << 16.
    """
    codes, lengths = STEP_CODE, STEP_LENGTH
    books = np.concatenate([BOOK, np.full(len(codes), SCALEFACTOR_BOOK)])
    symbols = np.concatenate([np.arange(TOKENS), np.arange(len(codes))])
    totals = np.concatenate([LENGTH + SIGN_BITS, lengths])
    codes, lengths = np.concatenate([CODE, codes]), np.concatenate([LENGTH, lengths])
    keys = books << LONGEST | codes << (LONGEST - lengths)
    order = np.argsort(keys)
    keys, entries = keys[order], (totals | lengths << 8 | symbols << 16)[order]
    prefixes = np.arange((SCALEFACTOR_BOOK + 1) << SHORT) << (LONGEST - SHORT)
    found = np.searchsorted(keys, prefixes, "right") - 1
    return keys, entries, np.where(lengths[order][found] <= SHORT, entries[found], 0).astype("i4")


SCALEFACTOR_BOOK = 12
SHORT, LONGEST = 10, 19
KEYS, ENTRIES, SHORT_ENTRIES = _decoding_tables()
SIGNED_TUPLES = _signed_tuples()


@kernel
def token_at(values: np.ndarray, at: int, book: int) -> int:
    """The token that codes the pair or quadruple at `values[at]` in a spectral book."""
    index, low, high = 0, LOWEST[book], LARGEST[book]
    for k in range(at, at + DIMENSION[book]):
        digit = min(abs(values[k]), high) if HAS_SIGN_BITS[book] else values[k] - low
        index = index * (high - low + 1) + digit
    return FIRST_TOKEN[book] + index
