"""The lowest bit of escape values, which are the magnitudes from 16 up."""

import numpy as np

from keras_steg.aac.codebooks import ESCAPE
from keras_steg.aac.stream import Frames
from keras_steg.stego.carriers import CarrierScheme


class Escape(CarrierScheme):
    name = "escape"

    def mask(self, frames: Frames) -> np.ndarray:
        return np.abs(frames.values) >= ESCAPE

    def read(self, frames: Frames, at: np.ndarray) -> np.ndarray:
        return frames.values.take(at) & 1 == 1

    def flip(self, frames: Frames, at: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        values = frames.values.copy()
        old = values.take(at)
        values.put(at, np.sign(old) * (np.abs(old) ^ 1))
        return values
