"""How often clipped values follow one another: the statistic behind MDI2 and JPBC."""

import numpy as np

from keras_steg.jit import kernel


@kernel
def _tally(first: np.ndarray, second: np.ndarray, size: int, counts: np.ndarray) -> None:
    """Unsigned indices spare the check for negative ones, which costs a third of the time."""
    mask = np.uintp(len(counts) - 1)
    for column in range(len(second)):
        k = np.uintp(column)
        counts[k & mask, np.uintp(first[k] * size + second[k])] += 1


@kernel
def _count(levels: np.ndarray, step: int, size: int, down: np.ndarray, across: np.ndarray) -> None:
    for row in range(len(levels)):
        lattices = slice(row % step * step, (row % step + 1) * step)
        _tally(levels[row], levels[row, step:], size, across[lattices])
        if row + step < len(levels):
            _tally(levels[row], levels[row + step], size, down[lattices])


def cooccurrences(matrix: np.ndarray, limit: int, step: int = 1) -> np.ndarray:
    """Counts of (value, next value) after clipping to ±`limit`, on each sub-lattice.

    A sub-lattice takes every `step`-th row and column, and `step` is a power of two. The axes of
    the result are: down or across, sub-lattice, value, next value.
    """
    if step < 1 or step & step - 1:
        raise ValueError(f"the step must be a power of two, not {step}")
    size = 2 * limit + 1
    levels = (np.clip(matrix, -limit, limit) + limit).astype(np.uint8, order="C")
    counts = np.zeros((2, step * step, size * size), np.int32)
    _count(levels, step, size, counts[0], counts[1])
    return counts.reshape(2, -1, size, size)


def transitions(counts: np.ndarray) -> np.ndarray:
    """P(next value | value), or zero for a value that never occurs."""
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)


def joint_density(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=(-2, -1), keepdims=True), 1)
