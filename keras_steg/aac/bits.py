"""Reading and writing bits, most significant first.

numba checks no bounds, so `window` clamps its index: no position can read outside the data. A
parser may run past a frame's end, and checks its position afterwards.
"""

import numpy as np

from keras_steg.jit import kernel

PADDING = 8  # spare bytes that every buffer has after its last frame
U = np.uint64


@kernel
def window(data: np.ndarray, position: int) -> np.uint64:
    """At least the next 57 bits, at the top of a word."""
    at = min(U(position) >> U(3), U(len(data) - PADDING))
    word = U(0)
    for k in range(8):
        word |= U(data[at + U(k)]) << U(56 - 8 * k)
    return word << (U(position) & U(7))


@kernel
def top(word: np.uint64, count: int) -> np.int64:
    """The first `count` bits of a word, from 1 to 57."""
    return np.int64(word >> U(64 - count))


@kernel
def read(data: np.ndarray, position: int, count: int) -> np.int64:
    return top(window(data, position), count)


@kernel
def write(out: np.ndarray, position: int, value: int, count: int) -> int:
    """Put 1 to 56 bits into zeroed bytes and return the next position. Drops what does not fit."""
    at = position >> 3
    if at + 8 <= len(out):
        word = U(value) << U(64 - count - (position & 7))
        for k in range(8):
            out[U(at + k)] |= np.uint8(word >> U(56 - 8 * k))
    return position + count


@kernel
def copy(data: np.ndarray, start: int, end: int, out: np.ndarray, position: int) -> int:
    """Copy the bits from `start` to `end`, and return the next position in `out`."""
    for source in range(start, end, 56):
        count = min(56, end - source)
        position = write(out, position, read(data, source, count), count)
    return position
