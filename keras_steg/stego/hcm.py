"""HCM (Zhu, Wang and Yan 2010): which of two paired Huffman codewords is written."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac.stream import Frames
from keras_steg.jit import kernel
from keras_steg.stego.carriers import CarrierScheme


@cache
def candidate_pairs() -> np.ndarray:
    """Rows of (L1 distance, lower token, higher token), sorted, for codewords that may be swapped.

    They share a book, a length and a number of sign bits, and have no escape value.
    """
    kinds = (cb.BOOK * 32 + cb.LENGTH) * 8 + cb.SIGN_BITS
    low, high = np.nonzero(
        np.triu((kinds[:, None] == kinds) & ~cb.ESCAPES[:, None] & ~cb.ESCAPES, 1)
    )
    distances = np.abs(cb.TUPLE[low] - cb.TUPLE[high]).sum(axis=1)
    return np.column_stack([distances, low, high])[np.argsort(distances, kind="stable")]


def pair_greedily(candidates: Iterable[np.ndarray]) -> np.ndarray:
    """Each token's partner, or 0, taking `candidates` in the order given."""
    partners = np.zeros(cb.TOKENS, np.int64)
    for _, low, high in candidates:
        if not partners[low] and not partners[high]:
            partners[low], partners[high] = high, low
    return partners


def random_pairing(rng: np.random.Generator, distance: int) -> np.ndarray:
    """A pairing as another tool might make it, of tuples at most `distance` apart."""
    return pair_greedily(rng.permutation(candidate_pairs()[candidate_pairs()[:, 0] <= distance]))


@kernel
def _mark(values: np.ndarray, books: np.ndarray, partners: np.ndarray, mask: np.ndarray) -> None:
    for quad, book in enumerate(books):
        if 0 < book <= cb.ESCAPE_BOOK:
            for at in range(4 * quad, 4 * quad + 4, cb.DIMENSION[book]):
                mask[at] = partners[cb.token_at(values, at, book)] != 0


@kernel
def _read(
    values: np.ndarray, books: np.ndarray, partners: np.ndarray, where: np.ndarray, bits: np.ndarray
) -> None:
    for k, at in enumerate(where):
        token = cb.token_at(values, at, books[at >> 2])
        bits[k] = token > partners[token]


@kernel
def _swap(values: np.ndarray, books: np.ndarray, partners: np.ndarray, where: np.ndarray) -> None:
    """Write each partner, with the same sign bits in the same order."""
    for at in where:
        book, signs, place = books[at >> 2], 0, 3
        for k in range(at, at + cb.DIMENSION[book]):
            if values[k]:
                signs, place = signs | (values[k] < 0) << place, place - 1
        first = (partners[cb.token_at(values, at, book)] * 16 + signs) * 4
        for k in range(cb.DIMENSION[book]):
            values[at + k] = cb.SIGNED_TUPLES[first + k]


class Hcm(CarrierScheme):
    """Each codeword with a partner carries a bit: 1 for the higher index of the two.

    By default the closest tuples pair first, up to an L1 distance of 2.
    """

    name = "hcm"

    def __init__(self, partners: np.ndarray | None = None) -> None:
        close = (row for row in candidate_pairs() if row[0] <= 2)
        self.partners = pair_greedily(close) if partners is None else partners

    def mask(self, frames: Frames) -> np.ndarray:
        mask = np.zeros(frames.values.shape, bool)
        _mark(frames.values.ravel(), frames.books.ravel(), self.partners, mask.ravel())
        return mask

    def read(self, frames: Frames, at: np.ndarray) -> np.ndarray:
        bits = np.empty(len(at), bool)
        _read(frames.values.ravel(), frames.books.ravel(), self.partners, at, bits)
        return bits

    def flip(self, frames: Frames, at: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        values = frames.values.copy()
        _swap(values.ravel(), frames.books.ravel(), self.partners, at)
        return values
