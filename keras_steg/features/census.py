"""Weights that turn counts of codewords into estimates of an embedding rate.

Swapping codewords breaks near-symmetries of the histogram, such as that between a tuple and its
mirror image. Each weighting has the least variance over covers among those that respond to one
kind of embedding, so what differs between recordings cancels.
"""

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac.stream import Frames
from keras_steg.features.columns import CENSUS
from keras_steg.jit import kernel
from keras_steg.stego.hcm import Hcm, random_pairing

RIDGE = 2e-6
_VARIANCE_SCALE = 1 / 512  # so that the sums come near the others in size


@kernel
def _count(values: np.ndarray, books: np.ndarray, counts: np.ndarray) -> None:
    for quad, book in enumerate(books):
        if 0 < book <= cb.ESCAPE_BOOK:
            for at in range(4 * quad, 4 * quad + 4, cb.DIMENSION[book]):
                counts[cb.token_at(values, at, book)] += 1


def codeword_counts(frames: Frames) -> np.ndarray:
    counts = np.zeros(cb.TOKENS, np.int64)
    _count(frames.values.ravel(), frames.books.ravel(), counts)
    return counts


def _shifts(shares: np.ndarray) -> np.ndarray:
    """How rate 1 moves a histogram: MIN, our HCM pairing, and other near and far pairings."""

    def swapped(partners: np.ndarray) -> np.ndarray:
        return (shares[partners] - shares) * (partners > 0) / 2

    zeros = np.flatnonzero(np.isin(cb.BOOK, (1, 2)) & (cb.TUPLE[:, 3] == 0))
    moved, flow = np.zeros_like(shares), (shares[zeros] - shares[zeros - 1] - shares[zeros + 1]) / 2
    moved[zeros], moved[zeros - 1], moved[zeros + 1] = -flow, flow / 2, flow / 2
    rng = np.random.default_rng(0)
    others = [np.mean([swapped(random_pairing(rng, d)) for _ in range(30)], 0) for d in (2, 99)]
    return np.column_stack([moved, swapped(Hcm().partners), *others])


def census_weights(counts: np.ndarray) -> np.ndarray:
    """A weight for each token and each of `columns.CENSUS`, from a row of counts for each cover.

    A weighted sum of counts, over their total, is about 0 for a cover and the rate for a stego.
    That holds for the first four columns, which are `_shifts`'s; `with_scales` adds the others.
    """
    shares = counts / (counts.sum(axis=1, keepdims=True) + 2000)
    mean, moments = shares.mean(axis=0), shares.T @ shares / len(shares)
    shifts, floor = _shifts(mean), np.diag(mean + 1e-7) * max(1, 1000 / len(shares))
    solved = np.linalg.solve(moments + RIDGE * floor, shifts)
    return with_scales(solved / ((solved * shifts).sum(axis=0) + 1e-12))


def with_scales(weights: np.ndarray) -> np.ndarray:
    """Add what the three HCM sums of one file are to be measured against.

    That is what our pairing's sum would be at rate 1, which differs between recordings by a third
    and which embedding leaves alone, and then the sampling variance of each sum.
    """
    partners, ours = Hcm().partners, weights[:, CENSUS.index("hcm")]
    at_rate_1 = np.where(partners > 0, (ours + ours[partners]) / 2, ours)
    variances = np.square(weights[:, CENSUS.index("hcm") :]) * _VARIANCE_SCALE
    return np.column_stack([weights, at_rate_1, variances])
