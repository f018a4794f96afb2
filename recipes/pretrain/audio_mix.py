"""The ways of embedding that the shipped audio models are trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from keras_steg.data.audio_set import Pair
from keras_steg.data.embedding import Embedding
from keras_steg.stego.audio import scheme_named
from keras_steg.stego.hcm import Hcm, random_pairing
from keras_steg.stego.sign import Sign

TRAINING_PAIRINGS = 40  # the seeds from here on are for testing


@cache
def pairing(seed: int, distance: int) -> Hcm:
    return Hcm(random_pairing(np.random.default_rng(seed), distance))


@dataclass(frozen=True)
class RandomMix:
    """A random scheme at a random rate, which is even in the logarithm and often exactly 1.

    Attributes:
        shares: Of the examples, by scheme.
        variety: How often it embeds as another tool might, and not as ours does.
        lowest: The lowest rate.
        falls: The part of the schedule over which the lowest rate comes down from 1.
    """

    shares: Mapping[str, float]
    variety: float
    lowest: float
    falls: tuple[float, float] | None = None

    def schemes(self, pairs: Sequence[Pair]) -> list[str]:
        return list(self.shares)

    def __call__(self, pair: Pair, rng: np.random.Generator, progress: float) -> Embedding:
        name = str(rng.choice(list(self.shares), p=list(self.shares.values())))
        scheme = scheme_named(name)
        if name == "hcm" and rng.random() < self.variety:
            scheme = pairing(int(rng.integers(TRAINING_PAIRINGS)), int(rng.choice([2, 2, 4, 99])))
        elif name == "sign" and rng.random() < self.variety / 2:
            scheme = Sign(int(rng.choice([1, 2, 3, 4, 7, 8191])))
        fallen = np.interp(progress, self.falls, (0, 1)) if self.falls else 1
        rate = min(self.lowest ** (fallen * rng.uniform(-0.2, 1)), 1.0)
        return Embedding(scheme, float(rate), rechoose=rng.random() < self.variety / 2)


# The hardest of the paper's schemes get the most.
EVERY_SCHEME = RandomMix(
    {"min": 0.19, "sign": 0.33, "hcm": 0.33, "escape": 0.03, "adaptive": 0.12}, 0.4, 0.05
)
FALLING_RATES = RandomMix(dict.fromkeys(("min", "sign", "hcm"), 1 / 3), 0.2, 0.1, (0.15, 0.55))
