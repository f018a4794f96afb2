"""The fixed first step of the carrier network's head."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.features import grid as g
from keras_steg.features.columns import CELLS, CENSUS, CHANGE_RATES, UNITS, CarrierColumns
from keras_steg.layers.carrier_features import Shape


@keras.saving.register_keras_serializable(package="keras_steg")
class EvidenceSummary(keras.layers.Layer):
    """Turns summed evidence into means and log counts, for the head.

    Past `longest` units the counts stop growing: the head has seen nothing longer, and what limits
    it there is how recordings differ, not how few carriers there are.
    """

    def __init__(
        self, longest: int = 18, schemes: Sequence[str] = g.SCHEMES, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.longest, self.schemes = longest, tuple(schemes)

    def call(self, evidence: Any) -> Any:
        at = CarrierColumns(self.schemes)
        evidence = evidence * ops.minimum(self.longest / evidence[:, UNITS, None], 1.0)
        counts = evidence[:, : at.carriers.stop] + 0.01
        cells, codewords = counts[:, CELLS, None], counts[:, at.codewords, None]
        carriers = ops.concatenate([counts[:, at.carriers]] * len(CHANGE_RATES), -1)
        spreads = np.repeat([t * (1 - t) for t in CHANGE_RATES], len(self.schemes))
        slopes, census = evidence[:, at.slopes] / spreads.astype("float32"), evidence[:, at.census]
        scores = [10 * slopes / (carriers + 0.1), 10 * slopes / ops.sqrt(carriers)]
        scores += [10 * census / (codewords + 2.0), census / ops.sqrt(codewords + 2.0)]
        softened = [x / ops.sqrt(ops.abs(x) + 1.0) for x in scores]
        shares, traits = counts[:, at.carriers] / cells / 4, evidence[:, at.traits] / cells
        return ops.concatenate([ops.log(counts) / 2, shares, *softened, traits], -1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        added = len(self.schemes) * (1 + len(CHANGE_RATES)) + len(CENSUS)
        return (input_shape[0], (input_shape[1] or 0) + added)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"longest": self.longest, "schemes": self.schemes}
