"""From each carrier's odds to sums that add up over any stretch of a file."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.aac import codebooks as cb
from keras_steg.features import grid as g
from keras_steg.features.columns import CENSUS, CHANGE_RATES, CarrierColumns
from keras_steg.layers.carrier_features import Shape, field

SCALE = 1 / 1024  # sums count thousands of carriers


def _between(x: Any, low: float, high: float) -> Any:
    """1 where the whole number `x` is from `low` to `high`, in ops that every runtime has."""
    return ops.clip((high - low) / 2 + 1 - ops.abs(x - (high + low) / 2), 0.0, 1.0)


def carrier_masks(grid: Any, schemes: Sequence[str] = g.SCHEMES) -> Any:
    """1 where a scheme could have changed a value: eight places for each of `schemes`.

    A codeword's place is that of its first value, whatever pairs it with which. A scheme
    that is not known here may change any value that is coded.
    """
    books, magnitudes = field(grid, g.BOOK), ops.abs(grid[..., : g.BOOK])
    coded, pairs = _between(books, 1, 11), _between(books, 5, 11)
    escapes = ops.clip(magnitudes - (cb.ESCAPE - 1), 0.0, 1.0)
    signed = _between(books, 3, 11) - _between(books, 5, 6)
    places = np.eye(4, dtype="float32").repeat(2, axis=1)
    masks = {
        "min": _between(books, 1, 2) * places[3],
        "sign": signed * (ops.minimum(magnitudes, 1.0) - escapes),
        "hcm": coded * places[0] + pairs * places[2],
        "escape": escapes,
    }
    return ops.concatenate([masks.get(name, coded) for name in schemes], -1)


@keras.saving.register_keras_serializable(package="keras_steg")
class CarrierEvidence(keras.layers.Layer):
    """Pools [grid, log-odds, census, traits] into one vector a unit.

    If the other value of a carrier is ρ times as likely as the written one, and a share t of the
    carriers changed, this one did with probability π = sigmoid(log ρ + logit t). The sum of π − t
    is the slope of the log-likelihood at t. `features.columns.CarrierColumns` lays the vector out.
    """

    def __init__(self, schemes: Sequence[str] = g.SCHEMES, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.schemes = tuple(schemes)

    def call(self, inputs: list[Any]) -> Any:
        grid, log_odds, census, traits = inputs
        masks = carrier_masks(grid, self.schemes)
        channels = _between(grid[..., g.BOOK : g.SCALEFACTOR], 1, 11)
        coded = ops.minimum(channels[..., :1] + channels[..., 1:], 1.0)

        def by_scheme(x: Any) -> Any:
            return ops.sum(ops.reshape(ops.sum(x, (1, 2)), (-1, len(self.schemes), 8)), -1)

        cells, carriers = ops.sum(coded, (1, 2)), by_scheme(masks)
        slopes = [
            by_scheme(masks * ops.sigmoid(log_odds + float(np.log(t / (1 - t))))) - t * carriers
            for t in CHANGE_RATES
        ]
        census = ops.sum(ops.reshape(ops.sum(census, (1, 2)), (-1, 4, len(CENSUS))), 1)
        sums = ops.concatenate(
            [cells, carriers, *slopes, census, ops.sum(coded * traits, (1, 2))], -1
        )
        return ops.pad(sums * SCALE, [(0, 0), (1, 0)], constant_values=1.0)

    def compute_output_shape(self, input_shape: list[Shape]) -> Shape:
        grid, _, _, traits = input_shape
        return (grid[0], CarrierColumns(self.schemes).traits.start + (traits[-1] or 0))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"schemes": self.schemes}
