"""MIN (Wang, Guo and Wang 2011): whether a small quadruple's last value is zero."""

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.stego.carriers import CarrierScheme, in_books

_LAST_OF_FOUR = np.arange(1024) % 4 == 3


class Min(CarrierScheme):
    """Each quadruple in codebooks 1 and 2 carries a bit. A zero becomes ±1 at random."""

    name = "min"

    def mask(self, frames: Frames) -> np.ndarray:
        return in_books(frames, (1, 2)) & _LAST_OF_FOUR

    def read(self, frames: Frames, at: np.ndarray) -> np.ndarray:
        return frames.values.take(at) != 0

    def flip(self, frames: Frames, at: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        values = frames.values.copy()
        values.put(at, (values.take(at) == 0) * (2 * rng.integers(2, size=len(at)) - 1))
        return values
