"""Values that repeat are not fresh evidence.

A network adds up what it sees, as if each codeword were a new draw. A constant offset, hum, a test
tone or a short loop writes the same few codewords again and again, and whatever chance did to
those is then counted hundreds of times. So repeats are blanked before the network sees them.
"""

from dataclasses import replace

import numpy as np

from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames
from keras_steg.features.units import ACTIVE_COEFFICIENTS
from keras_steg.jit import kernel

LONGEST_LOOP = 400  # frames; the longest sliding window is hardly longer
FEWEST_VALUES = 8  # a channel with fewer that are not zero can repeat by chance
# How often a pair of values must recur in one place of a unit. Small ones often do by chance.
SMALL, TIMES_IF_SMALL, TIMES = 2, 18, 9
STEADY = 0.3  # see `_steadiness`; speech and music stay under 0.2
LEAST_FRESH = 0.75  # of a unit's values that are not zero
_CHANCE_VALUES = 20  # added to a frame's, so that a few agreeing signs mean nothing
_WEIGHTS = np.random.default_rng(0).integers(1 << 31, size=s.FRAME, dtype=np.int32)


@kernel
def _summarise(values: np.ndarray, counts: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(values)):
        count = digest = np.int32(0)
        for at in range(s.FRAME):
            count += np.int32(values[row, at] != 0)
            digest += np.int32(values[row, at]) * _WEIGHTS[at]
        counts[row], hashes[row] = count, digest


class Loops:
    """Takes a track's chunks in order, and knows which channels repeat a recent frame's."""

    def __init__(self) -> None:
        self._recent = np.empty((0, 0), np.int64)

    def fresh_values(self, frames: Frames) -> np.ndarray:
        """By frame and channel, how many values are not zero, or 0 for a repeat."""
        counts, hashes = np.empty((2, *frames.values.shape[:2]), np.int64)
        rows = np.ascontiguousarray(frames.values).reshape(-1, s.FRAME)
        _summarise(rows, counts.ravel(), hashes.ravel())
        hashes = hashes << 11 | counts
        if self._recent.shape[1] == hashes.shape[1]:
            hashes = np.vstack([self._recent, hashes])
        self._recent = hashes[-LONGEST_LOOP:]

        order = np.argsort(hashes, axis=0, kind="stable")
        is_same = np.diff(np.take_along_axis(hashes, order, 0), axis=0) == 0
        repeats = np.zeros(hashes.shape, bool)
        np.put_along_axis(repeats, order[1:], is_same & (np.diff(order, axis=0) <= LONGEST_LOOP), 0)
        return np.where(repeats[-len(counts) :] & (counts >= FEWEST_VALUES), 0, counts)


@kernel
def _mark_recurring(
    values: np.ndarray, pairs: np.ndarray, times: np.ndarray, blank: np.ndarray
) -> None:
    """`pairs` is `values` seen as int32. All are by frame, and then flat."""
    for frame in range(len(pairs)):
        times[:] = 0
        for other in range(len(pairs)):
            for at in range(pairs.shape[1]):
                times[at] += np.int32(pairs[frame, at] == pairs[other, at])
        for at in range(pairs.shape[1]):
            if pairs[frame, at] and times[at] >= TIMES:
                size = abs(values[frame, 2 * at]) + abs(values[frame, 2 * at + 1])
                blank[frame, at >> 1] |= size > SMALL or times[at] >= TIMES_IF_SMALL


@kernel
def _steadiness(signs: np.ndarray, counts: np.ndarray, closest: np.ndarray) -> float:
    """How closely, on average, a frame's signs follow or oppose those of the most similar one.

    Signs recur in a periodic signal even where the encoder's step size, and so each value, varies.
    """
    for frame in range(len(signs)):
        for other in range(frame):
            agreement = np.int32(0)
            for at in range(signs.shape[1]):
                agreement = np.int32(agreement + signs[frame, at] * signs[other, at])
            likeness = abs(agreement) / np.sqrt(counts[frame] * counts[other])
            closest[frame] = max(closest[frame], likeness)
            closest[other] = max(closest[other], likeness)
    total = 0.0
    for likeness in closest:  # numba's `sum` would import SciPy at every start
        total += likeness
    return total / len(closest)


def fresh_part(unit: Frames, fresh: np.ndarray) -> Frames | None:
    """A unit without the channels that have no `fresh` values, or the quadruples that recur.

    It is None if little is left, or if the whole unit is a steady signal.
    """
    values = np.ascontiguousarray(unit.values).reshape(len(unit), -1)
    counts = np.count_nonzero(values, axis=1)
    if _steadiness(np.sign(values), counts + _CHANCE_VALUES, np.zeros(len(unit))) > STEADY:
        return None
    blank, pairs = np.zeros(unit.books.shape, bool), values.view(np.int32)
    _mark_recurring(values, pairs, np.empty_like(pairs[0]), blank.reshape(len(unit), -1))
    if fresh.sum() < counts.sum():
        blank[fresh == 0] = True
    if not blank.any():
        return unit
    values, bands = unit.values * ~blank.repeat(4, axis=2), unit.bands * ~blank[:, :, None]
    if np.count_nonzero(values) < max(ACTIVE_COEFFICIENTS, LEAST_FRESH * counts.sum()):
        return None
    return replace(unit, values=values, bands=bands)
