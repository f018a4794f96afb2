"""The fixed front end of the carrier network."""

from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.features import grid as g

Shape = tuple[int | None, ...]


def field(grid: Any, start: int) -> Any:
    """A two-channel field, repeated for each of the quadruple's four values."""
    return ops.concatenate([grid[..., start : start + 2]] * 4, -1)


def _shift(x: Any, step: int, axis: int) -> Any:
    """The neighbour `step` further along `axis`, or zero."""
    padding = [(max(-step, 0), max(step, 0)) if k == axis else (0, 0) for k in range(4)]
    kept = slice(step, None) if step > 0 else slice(None, step)
    return ops.pad(x, padding)[(slice(None),) * axis + (kept,)]


def _above(x: Any, bins: int) -> Any:
    """The coefficient `bins` higher in frequency, for -4 < bins < 4."""
    low, high = (x, _shift(x, 1, 2)) if bins > 0 else (_shift(x, -1, 2), x)
    cut = 2 * (bins % 4)
    return ops.concatenate([low[..., cut:], high[..., :cut]], -1)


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

        left_right = x + mid_side * _mix(x, [[0, 1], [1, -2]])
        before, after = _shift(left_right, -1, 1), _shift(left_right, 1, 1)
        change = after - before
        neighbours = [
            _above(left_right, 1),
            _above(left_right, 2),
            (after + before) * 0.5,
            (_shift(left_right, -2, 1) + _shift(left_right, 2, 1)) * 0.5,
            _above(change, 1),
            _above(change, -1),
        ]
        neighbours = [n + mid_side * _mix(n, [[-0.5, 0.5], [0.5, -1.5]]) for n in neighbours]
        neighbours.append(_mix(x, [[0, 1], [1, 0]]))
        own = ops.abs(x) + step
        agreements = [2 * sign * n / (ops.abs(n) + own) for n in neighbours]
        parity = ops.abs(values) - 2 * ops.floor(ops.abs(values) * 0.5)
        others = [magnitude, ops.abs(sign), parity, relative / 8, grid[..., g.MID_SIDE : g.STYLE]]
        return ops.concatenate(agreements + others, -1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], 84)
