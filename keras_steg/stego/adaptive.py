"""Adaptive ±1 embedding, simulated at the payload bound (Filler and Fridrich 2010).

Nothing can be extracted: the changes are those that an ideal coder would make.
"""

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac.stream import Frames
from keras_steg.jit import kernel

_LEVELS = 128
_COSTS = 1 / (np.arange(_LEVELS) + 1.0)
_LIMITS = np.array([*cb.LARGEST[:-1], 8191, 0, 0, 0, 0])


@kernel
def _classify(
    values: np.ndarray, books: np.ndarray, classes: np.ndarray, counts: np.ndarray
) -> None:
    """Class = directions that stay inside the codebook (0 to 2) * _LEVELS + local activity."""
    for at in range(len(values)):
        limit, activity = _LIMITS[books[at >> 2]], 0
        if limit:
            activity = 2 * abs(values[at])
            for k in range(max(at - 2, at & ~1023), min(at + 2, at | 1023) + 1):
                activity += abs(values[k])
        directions = (abs(values[at]) < limit) + (limit > 0)
        classes[at] = directions * _LEVELS + min(activity, _LEVELS - 1)
        counts[classes[at]] += 1


@kernel
def _change(
    values: np.ndarray, classes: np.ndarray, chances: np.ndarray, draws: np.ndarray
) -> None:
    for at in range(len(values)):
        chance = chances[classes[at]]
        if draws[at] < chance:
            values[at] += 1 if values[at] < 0 else -1
        elif draws[at] < 2 * chance and classes[at] >= 2 * _LEVELS:
            values[at] += -1 if values[at] < 0 else 1


@kernel
def _solve(counts: np.ndarray, bits: float, chances: np.ndarray) -> None:
    """Each class's chance of a change in one direction, such that the entropy is `bits`."""
    low, high = -6.0, 9.0
    for _ in range(16):
        middle, entropy = (low + high) / 2, 0.0
        for k in range(_LEVELS, 3 * _LEVELS):
            directions, cost = k // _LEVELS, np.exp(middle) * _COSTS[k % _LEVELS]
            if counts[k]:
                odds = np.exp(-cost)
                chances[k] = odds / (1 + directions * odds)
                entropy += counts[k] * (
                    np.log1p(directions * odds) + directions * chances[k] * cost
                )
        low, high = (middle, high) if entropy > bits * np.log(2) else (low, middle)


class Adaptive:
    """Changes cost 1 / (1 + a), where a sums the five nearest magnitudes, the centre one thrice.

    The rate is in bits for each non-zero coefficient.
    """

    name = "adaptive"

    def capacity_bits(self, frames: Frames) -> int:
        return int(np.count_nonzero(frames.values))

    def simulate(self, frames: Frames, rate: float, rng: np.random.Generator) -> np.ndarray:
        values = frames.values.copy()
        classes = np.empty(values.size, np.int16)
        counts, chances = np.zeros(3 * _LEVELS, np.int64), np.zeros(3 * _LEVELS)
        _classify(values.ravel(), frames.books.ravel(), classes, counts)
        _solve(counts, float(rate * self.capacity_bits(frames)), chances)
        _change(values.ravel(), classes, chances, rng.random(values.size, np.float32))
        return values
