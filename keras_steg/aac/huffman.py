"""Decoding and encoding runs of Huffman codewords (ISO/IEC 14496-3, 4.6.3)."""

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac.bits import U, top, window, write
from keras_steg.aac.syntax import BAD_ESCAPE
from keras_steg.jit import kernel


@kernel
def _long_entry(word: np.uint64, book: int) -> int:
    key, low, high = book << cb.LONGEST | top(word, cb.LONGEST), 0, len(cb.KEYS)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if cb.KEYS[middle] <= key else (low, middle)
    return cb.ENTRIES[low]


@kernel
def _entry(word: np.uint64, book: int) -> int:
    """The table entry of the codeword at the top of `word`. Every book is a complete code."""
    entry = cb.SHORT_ENTRIES[U(book << cb.SHORT | top(word, cb.SHORT))]
    return entry if entry else _long_entry(word, book)


@kernel
def read_difference(data: np.ndarray, position: int) -> tuple[int, int]:
    """A scalefactor difference, and the next position."""
    entry = _entry(window(data, position), cb.SCALEFACTOR_BOOK)
    return (entry >> 16) - cb.LARGEST_STEP, position + (entry & 63)


@kernel
def write_difference(out: np.ndarray, position: int, difference: int) -> int:
    index = difference + cb.LARGEST_STEP
    return write(out, position, cb.STEP_CODE[index], cb.STEP_LENGTH[index])


@kernel
def _codeword(word: np.uint64, book: int, values: np.ndarray, at: int, size: int) -> int:
    """Decode one codeword with its sign bits, and return how many bits they took."""
    entry = _entry(word, book)
    first = ((entry >> 16) * 16 + top(word << U(entry >> 8 & 63), 4)) * 4
    for k in range(size):
        values[U(at + k)] = cb.SIGNED_TUPLES[U(first + k)]
    return entry & 63


@kernel
def read_run(
    data: np.ndarray, position: int, book: int, values: np.ndarray, start: int, end: int
) -> int:
    """Decode `values[start:end]`, a multiple of four long."""
    if book <= 4:
        for at in range(start, end, 4):
            position += _codeword(window(data, position), book, values, at, 4)
    elif book < cb.ESCAPE_BOOK:
        for at in range(start, end, 4):
            word = window(data, position)
            used = _codeword(word, book, values, at, 2)
            position += used + _codeword(word << U(used), book, values, at + 2, 2)
    else:
        for at in range(start, end, 2):
            position += _codeword(window(data, position), book, values, at, 2)
            for k in range(at, at + 2):
                if abs(values[U(k)]) == cb.ESCAPE:
                    word, ones = window(data, position), 0
                    while top(word << U(ones), 1):
                        ones += 1
                        if ones > 8:
                            return BAD_ESCAPE
                    size = (1 << ones + 4) + top(word << U(ones + 1), ones + 4)
                    values[U(k)] = (values[U(k)] >> 4) * size
                    position += 2 * ones + 5
    return position


@kernel
def run_bits(book: int, values: np.ndarray, start: int, end: int) -> int:
    """The bits of the codewords and signs of `values[start:end]`, without escape sequences."""
    bits = 0
    for at in range(start, end, cb.DIMENSION[book]):
        token = cb.token_at(values, at, book)
        bits += cb.LENGTH[token] + cb.SIGN_BITS[token]
    return bits


@kernel
def write_run(
    out: np.ndarray, position: int, book: int, values: np.ndarray, start: int, end: int
) -> int:
    """Encode `values[start:end]`, which must lie within the book's range."""
    size = cb.DIMENSION[book]
    for at in range(start, end, size):
        token = cb.token_at(values, at, book)
        bits = cb.CODE[token]
        if cb.HAS_SIGN_BITS[book]:
            for k in range(at, at + size):
                bits = bits << (values[k] != 0) | (values[k] < 0)
        position = write(out, position, bits, cb.LENGTH[token] + cb.SIGN_BITS[token])
        if cb.ESCAPES[token]:
            for k in range(at, at + size):
                magnitude, ones = abs(values[k]), 0
                if magnitude >= cb.ESCAPE:
                    while magnitude >> ones + 5:
                        ones += 1
                    bits = (1 << ones) - 1 << ones + 5 | magnitude - (1 << ones + 4)
                    position = write(out, position, bits, 2 * ones + 5)
    return position
