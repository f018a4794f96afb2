"""The fixed first step of the carrier network's head."""

from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.features import grid as g
from keras_steg.features.census import STATISTICS
from keras_steg.layers.carrier_evidence import CHANGE_RATES, FIXED_SUMS
from keras_steg.layers.carrier_features import Shape

_CODEWORDS = 2 + g.SCHEMES.index("hcm")  # every codeword is a possible HCM carrier


@keras.saving.register_keras_serializable(package="keras_steg")
class EvidenceSummary(keras.layers.Layer):
    """Turns summed evidence into means and log counts, for the head.

    Past `longest` units the counts stop growing: the head has seen nothing longer, and what limits
    it there is how recordings differ, not how few carriers there are.
    """

    def __init__(self, longest: int = 18, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.longest = longest

    def call(self, evidence: Any) -> Any:
        schemes, end = len(g.SCHEMES), FIXED_SUMS - STATISTICS
        evidence = evidence * ops.minimum(self.longest / evidence[:, :1], 1.0)
        counts = evidence[:, : 2 + schemes] + 0.01
        carriers = ops.concatenate([counts[:, 2:]] * len(CHANGE_RATES), -1)
        spreads = np.repeat([t * (1 - t) for t in CHANGE_RATES], schemes).astype("float32")
        slopes = evidence[:, 2 + schemes : end] / spreads
        census, codewords = (
            evidence[:, end:FIXED_SUMS],
            counts[:, _CODEWORDS : _CODEWORDS + 1],
        )
        scores = [10 * slopes / (carriers + 0.1), 10 * slopes / ops.sqrt(carriers)]
        scores += [10 * census / (codewords + 2.0), census / ops.sqrt(codewords + 2.0)]
        softened = [x / ops.sqrt(ops.abs(x) + 1.0) for x in scores]
        shares = counts[:, 2:] / counts[:, 1:2] / 4
        traits = evidence[:, FIXED_SUMS:] / counts[:, 1:2]
        return ops.concatenate([ops.log(counts) / 2, shares, *softened, traits], -1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        added = len(g.SCHEMES) * (1 + len(CHANGE_RATES)) + STATISTICS
        return (input_shape[0], (input_shape[1] or 0) + added)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"longest": self.longest}
