"""How training hides data in a unit, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.data.audio_set import Pair
from keras_steg.stego.audio import Scheme, scheme_named
from keras_steg.stego.rechoose import rechoose_books


@dataclass(frozen=True)
class Example:
    """The same unit before and after embedding."""

    cover: Frames
    stego: Frames
    scheme: str | None
    rate: float | None


@dataclass(frozen=True)
class Embedding:
    """Random bits at `rate`. With `rechoose`, both sides get their codebooks chosen afterwards."""

    scheme: Scheme
    rate: float
    rechoose: bool = False

    def __call__(self, cover: Frames, rng: np.random.Generator) -> Example:
        stego = cover.with_values(self.scheme.simulate(cover, self.rate, rng.spawn(1)[0]))
        if self.rechoose:
            cover, stego = rechoose_books(cover), rechoose_books(stego)
        return Example(cover, stego, self.scheme.name, self.rate)


class Mix(Protocol):
    """Chooses the embedding of each example."""

    def schemes(self, pairs: Sequence[Pair]) -> list[str]:
        """The names of the schemes that these pairs will have."""

    def __call__(self, pair: Pair, rng: np.random.Generator, progress: float) -> Embedding | None:
        """None takes the pair's stego file. `progress` is how much of the schedule is done."""


@dataclass(frozen=True)
class AsLabelled:
    """Each pair's own scheme and rate, where the scheme is one of the package's."""

    def schemes(self, pairs: Sequence[Pair]) -> list[str]:
        return list(dict.fromkeys(pair.scheme for pair in pairs if pair.scheme))

    def __call__(self, pair: Pair, rng: np.random.Generator, progress: float) -> Embedding | None:
        if pair.scheme and pair.rate and not pair.is_custom:
            return Embedding(scheme_named(pair.scheme), pair.rate)
        return None
