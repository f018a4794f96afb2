"""SIGN (Zhu, Wang and Yan 2010): the sign bits of small coefficients."""

from dataclasses import dataclass

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.stego.carriers import CarrierScheme, in_books


@dataclass(frozen=True)
class Sign(CarrierScheme):
    """Each sign bit of a magnitude up to `alpha` carries a bit; 1 is negative."""

    name = "sign"
    alpha: int = 15

    def mask(self, frames: Frames) -> np.ndarray:
        small = (frames.values != 0) & (np.abs(frames.values) <= self.alpha)
        return in_books(frames, (3, 4, 7, 8, 9, 10, 11)) & small

    def read(self, frames: Frames, at: np.ndarray) -> np.ndarray:
        return frames.values.take(at) < 0

    def flip(self, frames: Frames, at: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        values = frames.values.copy()
        values.put(at, -values.take(at))
        return values
