"""Choosing codebooks again, as an encoder that embeds before its Huffman stage would."""

from dataclasses import replace

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames
from keras_steg.jit import kernel


@kernel
def _rechoose(values: np.ndarray, books: np.ndarray) -> None:
    start = 0
    while start < len(books):
        book, stop = np.int64(books[start]), start + 1
        while stop % s.QUADS and books[stop] == book:
            stop += 1
        if 0 < book < cb.ESCAPE_BOOK:
            twin, saving = book + 1 if book & 1 else book - 1, 0
            for at in range(4 * start, 4 * stop, cb.DIMENSION[book]):
                token = cb.token_at(values, at, book)
                saving += cb.LENGTH[token]
                saving -= cb.LENGTH[token - cb.FIRST_TOKEN[book] + cb.FIRST_TOKEN[twin]]
            books[start:stop] = twin if saving > 0 else book
        start = stop


def rechoose_books(frames: Frames) -> Frames:
    """Give each run of one book the cheaper of that book and its twin of the same range.

    The result is for detectors to read; the writer keeps a file's own books.
    """
    books, bands = frames.books.copy(), frames.bands.copy()
    _rechoose(frames.values.ravel(), books.ravel())
    bands[:, :, s.BOOKS] = books
    return replace(frames, bands=bands)
