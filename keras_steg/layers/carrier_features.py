"""The fixed front end of the carrier network."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.features import grid as g

Shape = tuple[int | None, ...]


def pick(x: Any, lanes: Sequence[int]) -> Any:
    """`x[..., lanes]` as a matrix product, which LiteRT runs far faster than narrow slices."""
    return ops.matmul(x, np.eye(x.shape[-1], dtype="float32")[:, lanes])


def field(grid: Any, start: int) -> Any:
    """A two-channel field, repeated for each of the quadruple's four values."""
    return pick(grid, [start, start + 1] * 4)


def _neighbours(x: Any) -> Callable[[int, int], Any]:
    """Gives the coefficients up to two frames later and two bins higher, or zero."""
    _, frames, quads, lanes = ops.shape(x)
    rows = ops.pad(ops.reshape(x, (-1, frames, quads * lanes)), [(0, 0), (2, 2), (4, 4)])

    def at(later: int, higher: int) -> Any:
        part = rows[:, 2 + later : 2 + later + frames, 4 + 2 * higher : (2 * higher - 4) or None]
        return ops.reshape(part, (-1, frames, quads, lanes))

    return at


def _mix(x: Any, matrix: list[list[float]]) -> Any:
    """Apply a 2×2 matrix to each pair of channels."""
    return ops.matmul(x, np.kron(np.eye(4), matrix).astype("float32"))


@keras.saving.register_keras_serializable(package="keras_steg")
class CarrierFeatures(keras.layers.Layer):
    """Magnitudes, and how each sign agrees with what its neighbours predict.

    A steady tone ties an MDCT coefficient to the sums of the frames one and two away, to the
    difference of the adjacent frames one bin up and down, and to the next bins; stereo ties it to
    the other channel. Those relations hold between dequantised values, and are products, which a
    network learns slowly by itself.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})

    def call(self, grid: Any) -> Any:
        values, mid_side = grid[..., : g.BOOK], field(grid, g.MID_SIDE)
        scalefactors = grid[..., g.SCALEFACTOR : g.MID_SIDE]
        coded = ops.minimum(scalefactors, 1.0)
        level = ops.sum(scalefactors, (1, 2, 3), keepdims=True)
        level = level / (ops.sum(coded, (1, 2, 3), keepdims=True) + 1e-3)
        relative = (scalefactors - level) * coded
        step = field(ops.exp(relative * (np.log(2) / 4)), 0)
        sign, magnitude = ops.clip(values, -1.0, 1.0), ops.log(ops.abs(values) + 1.0)
        x = values * ops.exp(magnitude / 3) * step  # close enough to the 4/3 power

        at = _neighbours(x + mid_side * _mix(x, [[0, 1], [1, -2]]))  # as left and right
        neighbours = [
            at(0, 1),
            at(0, 2),
            (at(1, 0) + at(-1, 0)) * 0.5,
            (at(2, 0) + at(-2, 0)) * 0.5,
            at(1, 1) - at(-1, 1),
            at(1, -1) - at(-1, -1),
        ]
        neighbours = [n + mid_side * _mix(n, [[-0.5, 0.5], [0.5, -1.5]]) for n in neighbours]
        neighbours.append(_mix(x, [[0, 1], [1, 0]]))
        own = ops.abs(x) + step
        twice = 2 * sign
        agreements = [twice * n / (ops.abs(n) + own) for n in neighbours]
        parity = ops.abs(values) - 2 * ops.floor(ops.abs(values) * 0.5)
        others = [magnitude, ops.abs(sign), parity, relative / 8, grid[..., g.MID_SIDE : g.STYLE]]
        return ops.concatenate(agreements + others, -1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], 84)
