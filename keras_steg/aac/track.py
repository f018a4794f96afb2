"""Coded frames, not yet parsed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from keras_steg.aac.bits import PADDING


@dataclass(frozen=True)
class Track:
    """Raw data blocks, with or without ADTS headers.

    Attributes:
        data: The frames and whatever lies between them; then `PADDING` zeros.
        frames: A row a frame, with the columns of `adts`. HEAD is START where there is no header.
        profile: The audio object type.
    """

    data: np.ndarray
    frames: np.ndarray
    profile: int


def padded(*pieces: Any) -> np.ndarray:
    return np.frombuffer(bytearray().join([*pieces, bytes(PADDING)]), np.uint8)
