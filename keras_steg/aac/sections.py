"""Giving a channel other codebooks: choosing them, and writing its sections and scalefactors.

A `plan` holds the new book of each [group, band]. The scratch holds the channel's window and its
old books, as the parser read them.
"""

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.bits import copy, write
from keras_steg.aac.channel import is_short
from keras_steg.aac.huffman import read_difference, run_bits, write_difference
from keras_steg.aac.syntax import Scratch
from keras_steg.jit import kernel

_SECTION_BITS = 9  # a book and a length
_NEVER = 1 << 30


@kernel
def bands_needed(scratch: Scratch, values: np.ndarray, books: np.ndarray) -> int:
    """How many bands reach every value and every book of a channel, and no fewer than before."""
    short, rate = is_short(scratch), scratch.state[s.RATE]
    offsets, bands = s.BAND_OFFSETS[short, rate], scratch.state[s.BANDS]
    for base in range(0, s.FRAME, s.SHORT_WINDOW if short else s.FRAME):
        for k in range(offsets[bands], offsets[s.BAND_COUNT[short, rate]]):
            while (values[base + k] or books[base + k >> 2]) and offsets[bands] <= k:
                bands += 1
    return bands


@kernel
def _widened(values: np.ndarray, start: int, width: int, windows: int, book: int, last: int) -> int:
    """`book` if it holds the band's values, and otherwise the cheapest one that does."""
    largest = 0
    for base in range(start, start + s.SHORT_WINDOW * windows, s.SHORT_WINDOW):
        for k in range(base, base + width):
            largest = max(largest, abs(values[k]))
    largest = min(largest, cb.ESCAPE)
    if largest <= cb.LARGEST[book]:
        return book
    fewest = _NEVER
    for other in range(book + 1, cb.ESCAPE_BOOK + 1):
        if largest > cb.LARGEST[other]:
            continue
        bits = 0 if other == last else _SECTION_BITS
        for base in range(start, start + s.SHORT_WINDOW * windows, s.SHORT_WINDOW):
            bits += run_bits(other, values, base, base + width)
        if bits < fewest:
            fewest, book = bits, other
    return book


@kernel
def plan_books(
    scratch: Scratch, bands: int, values: np.ndarray, books: np.ndarray, plan: np.ndarray
) -> bool:
    """Take a band's book from its first quadruple in `books`. Returns whether any is new."""
    offsets, base = s.BAND_OFFSETS[is_short(scratch), scratch.state[s.RATE]], 0
    changed = bands != scratch.state[s.BANDS]
    for group in range(scratch.state[s.GROUPS]):
        windows, last = scratch.group_sizes[group], np.int64(-1)
        for band in range(bands):
            if band >= scratch.state[s.BANDS]:
                scratch.books[group, band] = 0
            start, width = base + offsets[band], offsets[band + 1] - offsets[band]
            book = np.int64(books[start >> 2])
            if book <= cb.ESCAPE_BOOK:
                book = _widened(values, start, width, windows, book, last)
            plan[group, band] = last = book
            changed |= book != scratch.books[group, band]
        base += s.SHORT_WINDOW * windows
    return changed


@kernel
def write_sections(
    out: np.ndarray, position: int, scratch: Scratch, bands: int, plan: np.ndarray
) -> int:
    bits = 3 if is_short(scratch) else 5
    more = (1 << bits) - 1
    for group in range(scratch.state[s.GROUPS]):
        band = 0
        while band < bands:
            stop = band + 1
            while stop < bands and plan[group, stop] == plan[group, band]:
                stop += 1
            position = write(out, position, plan[group, band], 4)
            for _ in range((stop - band) // more):
                position = write(out, position, more, bits)
            position, band = write(out, position, (stop - band) % more, bits), stop
    return position


@kernel
def write_scalefactors(
    data: np.ndarray,
    source: int,
    out: np.ndarray,
    position: int,
    scratch: Scratch,
    bands: int,
    plan: np.ndarray,
) -> int:
    """Carry over the scalefactors at `source`. A band that had none repeats the one before it.

    Returns `BAD_SCALEFACTOR` if emptied bands leave a step that is too large to write.
    """
    first_noise, step = True, 0
    for group in range(scratch.state[s.GROUPS]):
        for band in range(bands):
            old = scratch.books[group, band]
            if old > cb.ESCAPE_BOOK:
                if old == cb.NOISE_BOOK and first_noise:
                    after, first_noise = source + 9, False
                else:
                    after = read_difference(data, source)[1]
                position, source = copy(data, source, after, out, position), after
                continue
            if old:
                difference, source = read_difference(data, source)
                step += difference
            if plan[group, band]:
                if abs(step) > cb.LARGEST_STEP:
                    return s.BAD_SCALEFACTOR
                position, step = write_difference(out, position, step), 0
    return position
