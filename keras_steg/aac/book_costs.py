"""What a channel's bands would cost under each codebook, as an encoder counts it.

A *group* is a long window, or short windows that share their books. A *section* is a run of a
group's bands in one book. Costs are the bits of codewords and signs. They leave out escape bits,
which only book 11 has and no choice changes.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.bits import U
from keras_steg.jit import kernel

BOOKS = cb.ESCAPE_BOOK + 1
BOOK_BITS = 4  # that name the book in a section's header
MOST_BANDS = 52
UNFIT = 1 << 20  # the cost under a book that cannot hold the values
# By a band's largest magnitude, the first book that holds it.
NARROWEST = np.searchsorted(cb.LARGEST, np.arange(cb.ESCAPE + 1))


def _bits(values: np.ndarray, book: int) -> np.ndarray:
    """The cost of each row of `values`, which means nothing where the book cannot hold it."""
    low, high = cb.LOWEST[book], cb.LARGEST[book]
    digits = np.clip(np.abs(values) if cb.HAS_SIGN_BITS[book] else values, low, high) - low
    index = np.ravel_multi_index(tuple(digits.T), [high - low + 1] * digits.shape[1])
    return (cb.LENGTH + cb.SIGN_BITS)[cb.FIRST_TOKEN[book] + index]


def _packed(largest: int, size: int, books: range) -> np.ndarray:
    """For every tuple, its costs under up to four books in 16 bits each, so one sum adds all."""
    values = np.array(list(product(range(-largest, largest + 1), repeat=size)))
    return np.sum([_bits(values, book) << 16 * k for k, book in enumerate(books)], axis=0)


_BOOKS_1_TO_4 = _packed(2, 4, range(1, 5))
_BOOKS_5_TO_8 = _packed(cb.ESCAPE, 2, range(5, 9))
_BOOKS_9_TO_11 = _packed(cb.ESCAPE, 2, range(9, 12))


class Group(NamedTuple):
    """One group's bands, and room to choose their books.

    Attributes:
        books: Each band's book in the stream.
        totals: By [band, book], the cost of all bands before that one.
        chosen: Each band's book by a rule of `book_rules`.
        pinned: The bands whose range the encoder may have set before their values were final.
        peaks: Each band's largest magnitude, up to 16.
    """

    books: np.ndarray
    totals: np.ndarray
    chosen: np.ndarray
    pinned: np.ndarray
    peaks: np.ndarray
    work: np.ndarray

    @classmethod
    def new(cls) -> "Group":
        books, chosen, pinned, peaks = np.zeros((4, MOST_BANDS), np.int64)
        totals = np.zeros((MOST_BANDS + 1, BOOKS), np.int32)
        return cls(books, totals, chosen, pinned, peaks, np.zeros((3, MOST_BANDS), np.int64))


@kernel
def is_short(side: np.ndarray) -> int:
    return int(side[s.SEQUENCE] == s.EIGHT_SHORT)


@kernel
def group_end(side: np.ndarray, window: int) -> int:
    """The first window of the next group. A long window counts as all eight."""
    end = window + 1
    while end < 8 and not side[s.GROUP_STARTS] >> end & 1:
        end += 1
    return end


@kernel
def _clipped(value: Any) -> Any:
    return min(max(np.int64(value), -cb.ESCAPE), cb.ESCAPE)


@kernel
def measure(
    values: np.ndarray, books: np.ndarray, side: np.ndarray, window: int, group: Group
) -> None:
    """Fill `group` for the one that starts at `window`, from a channel's arrays of `Frames`."""
    offsets, totals = s.BAND_OFFSETS[is_short(side), side[s.RATE_INDEX]], group.totals
    windows = group_end(side, window) - window if is_short(side) else 1
    for band in range(side[s.CODED_BANDS]):
        first, width = 128 * window + offsets[band], offsets[band + 1] - offsets[band]
        small = middle = large = peak = 0
        for base in range(first, first + 128 * windows, 128):
            for at in range(base, base + width, 4):
                a, b = _clipped(values[U(at)]), _clipped(values[U(at + 1)])
                c, d = _clipped(values[U(at + 2)]), _clipped(values[U(at + 3)])
                peak = max(peak, abs(a), abs(b), abs(c), abs(d))
                one, other = U(33 * a + b + 544), U(33 * c + d + 544)  # 544 is the pair of zeros
                middle += _BOOKS_5_TO_8[one] + _BOOKS_5_TO_8[other]
                large += _BOOKS_9_TO_11[one] + _BOOKS_9_TO_11[other]
                small += _BOOKS_1_TO_4[min(U(125 * a + 25 * b + 5 * c + d + 312), U(624))]
        group.books[band], group.peaks[band] = books[first >> 2], peak
        fitting = NARROWEST[peak] if books[first >> 2] < BOOKS else BOOKS
        for book in range(BOOKS):
            packed = 0 if book == 0 else small if book < 5 else middle if book < 9 else large
            bits = packed >> 16 * (book - 1 & 3) & 0xFFFF
            totals[band + 1, book] = totals[band, book] + (bits if book >= fitting else UNFIT)


@kernel
def cost(group: Group, start: int, stop: int, book: int) -> int:
    return group.totals[U(stop), U(book)] - group.totals[U(start), U(book)]


@kernel
def cheapest(group: Group, start: int, stop: int, low: int, high: int) -> tuple[int, int]:
    """The cost and number of the first cheapest book from `low` to before `high`."""
    best = 64 * UNFIT << 4
    for book in range(low, high):
        best = min(best, cost(group, start, stop, book) << 4 | book)
    return best >> 4, best & 15


@kernel
def header_bits(bands: int, short: int) -> int:
    """What a section of so many bands takes in the section data."""
    return BOOK_BITS + (3 * (1 + bands // 7) if short else 5 * (1 + bands // 31))


@kernel
def section_end(books: np.ndarray, start: int, bands: int) -> int:
    stop = start + 1
    while stop < bands and books[stop] == books[start]:
        stop += 1
    return stop
