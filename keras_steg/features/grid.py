"""The carrier network's input: what the bitstream holds, on a grid of frames and quadruples."""

import numpy as np

from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames
from keras_steg.jit import kernel

# Where each field starts on the last axis. Every entry is followed by its second channel's.
VALUES, BOOK, SCALEFACTOR, MID_SIDE, STYLE, FIELDS = 0, 8, 10, 12, 14, 16
STYLES = 16  # window sequence + 4 × window shape + 8 × whether TNS is on
SCHEMES = ("min", "sign", "hcm", "escape", "adaptive")  # a new network's outputs, by default


@kernel
def _fill(values: np.ndarray, bands: np.ndarray, side: np.ndarray, grid: np.ndarray) -> None:
    for frame in range(len(values)):
        for channel in range(values.shape[1]):
            info, cells = side[frame, channel], grid[frame]
            style = info[s.SEQUENCE] + 4 * info[s.SHAPE] + 8 * info[s.TNS]
            for quad in range(s.QUADS):
                for k in range(4):
                    cells[quad, VALUES + 2 * k + channel] = values[frame, channel, 4 * quad + k]
                for row in range(3):
                    cells[quad, BOOK + 2 * row + channel] = bands[frame, channel, row, quad]
                cells[quad, STYLE + channel] = style


def carrier_grid(unit: Frames) -> np.ndarray:
    """int16 (frames, 256, 16) for one or two channels. Values are as coded, without pulses."""
    grid = np.zeros((len(unit), s.QUADS, FIELDS), np.int16)
    _fill(*map(np.ascontiguousarray, (unit.values, unit.bands, unit.side)), grid)
    return grid
