"""Where each token of a text stands among those that a model expected."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from keras_steg.causal.model import CausalModel, Memory
from keras_steg.jit import float_kernel

# The first rank of each band. The likeliest token has rank 0, and the last band has no end.
BANDS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)


class Ranks(NamedTuple):
    """For each token the `band` of its rank, and the model's log probability of each band."""

    band: np.ndarray
    log_masses: np.ndarray


def read_ranks(model: CausalModel, tokens: Sequence[int], step: int) -> Iterator[Ranks]:
    """Yield the ranks of `step` tokens at a time, so that the caller can stop early."""
    ids = np.array([model.shape.first_token, *tokens])
    memory = Memory(model.shape, 1, len(tokens))
    for start in range(0, len(tokens), step):
        came = ids[start + 1 : start + step + 1]
        states = model.states(ids[None, start : start + len(came)], memory)[0]
        yield ranks_of(model.probabilities(states), came)


def ranks_of(probabilities: np.ndarray, came: np.ndarray) -> Ranks:
    """Given each position's probabilities, and the token that came there."""
    top = np.zeros((len(came), BANDS[-1]), np.float32)
    _keep_highest(probabilities, top)
    rank = (top > probabilities[np.arange(len(came)), came, None]).sum(axis=1)
    masses = np.add.reduceat(top, BANDS[:-1], axis=1)
    masses = np.column_stack([masses, np.maximum(1 - masses.sum(axis=1), 1e-6)])
    return Ranks(np.searchsorted(BANDS, rank, "right") - 1, np.log(masses + 1e-9))


@float_kernel
def _keep_highest(probabilities: np.ndarray, top: np.ndarray) -> None:
    for row in range(len(probabilities)):
        best, floor = top[row], np.float32(0)
        for value in probabilities[row]:
            if value > floor:
                slot = len(best) - 1
                while slot > 0 and best[slot - 1] < value:
                    best[slot] = best[slot - 1]
                    slot -= 1
                best[slot] = value
                floor = best[-1]
