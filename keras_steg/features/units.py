"""Cutting frames into units: 25 frames of a channel pair, or of one channel beside zeros."""

from collections.abc import Callable, Iterator

import numpy as np

from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames

UNIT_FRAMES = 25
ACTIVE_COEFFICIENTS = 250  # a unit with fewer non-zero values is silence

View = Callable[[Frames], np.ndarray]  # from a unit to a model's input


def unit_starts(frames: int) -> np.ndarray:
    """First frames of the units that cover a file. The last one may overlap the one before."""
    starts = np.arange(0, frames, UNIT_FRAMES)
    return np.minimum(starts, frames - UNIT_FRAMES) if frames >= UNIT_FRAMES else starts[:0]


def lanes(frames: Frames) -> list[slice]:
    """The channels of each channel element."""
    roles = frames.side[frames.intact.argmax(), :, s.ROLE]
    firsts = [k for k, role in enumerate(roles) if role != s.SECOND]
    return [slice(a, b) for a, b in zip(firsts, [*firsts[1:], len(roles)], strict=True)]


def lane_of(frames: Frames, lane: slice) -> Frames:
    return Frames(
        frames.values[:, lane], frames.bands[:, lane], frames.side[:, lane], frames.reports
    )


def is_active(unit: Frames) -> bool:
    return int(np.count_nonzero(unit.values)) >= ACTIVE_COEFFICIENTS


def qmdct_matrix(unit: Frames) -> np.ndarray:
    """LARXNet's input, int16 (2 × frames, 1024, 1): rows alternate between the channels."""
    matrix = np.zeros((len(unit), 2, s.FRAME), np.int16)
    matrix[:, : unit.values.shape[1]] = unit.qmdct()
    return matrix.reshape(-1, s.FRAME, 1)


def active_units(frames: Frames) -> Iterator[tuple[int, Frames]]:
    """Every unit that is not silence, after its place in `unit_starts`."""
    elements = lanes(frames)
    for place, start in enumerate(unit_starts(len(frames))):
        for lane in elements:
            if is_active(unit := lane_of(frames[start : start + UNIT_FRAMES], lane)):
                yield place, unit
