"""Choosing codebooks again, as an encoder that embeds before its Huffman stage would."""

from dataclasses import replace

import numpy as np

from keras_steg.aac import book_rules as rules
from keras_steg.aac import syntax as s
from keras_steg.aac.book_costs import BOOKS, Group, group_end, is_short
from keras_steg.aac.book_rules import choose, load
from keras_steg.aac.stream import Frames
from keras_steg.jit import kernel

_PROBED_FRAMES = 12
_BAND_BY_BAND = rules.NARROW | rules.BY_BAND


@kernel
def _write_books(group: Group, side: np.ndarray, window: int, bands: np.ndarray) -> None:
    """A band of zeros that joins a coded section repeats a neighbour's scalefactor."""
    offsets = s.BAND_OFFSETS[is_short(side), side[s.RATE_INDEX]]
    windows = group_end(side, window) - window if is_short(side) else 1
    scalefactor = 0
    for quad in range(s.QUADS - 1, -1, -1):  # ends on the first that is coded
        scalefactor = bands[s.SCALEFACTORS, quad] or scalefactor
    for band in range(side[s.CODED_BANDS]):
        first, stop = 32 * window + offsets[band] // 4, 32 * window + offsets[band + 1] // 4
        if 0 < group.books[band] < BOOKS:
            scalefactor = bands[s.SCALEFACTORS, first]
        for shift in range(0, 32 * windows if group.chosen[band] != group.books[band] else 0, 32):
            for quad in range(first + shift, stop + shift):
                bands[s.BOOKS, quad] = group.chosen[band]
                bands[s.SCALEFACTORS, quad] = scalefactor if group.chosen[band] else 0


@kernel
def _rechoose(
    values: np.ndarray, bands: np.ndarray, side: np.ndarray, rule: int, group: Group
) -> None:
    for frame in range(len(values)):
        for channel in range(values.shape[1]):
            own, window = side[frame, channel], np.int64(0)
            while window < 8 and own[s.CODED_BANDS]:
                load(values[frame], bands[frame], side[frame], channel, window, group)
                group.pinned[:] = 0
                if choose(group, own, rule):
                    _write_books(group, own, window, bands[frame, channel])
                window = group_end(own, window)


def likeliest_method(frames: Frames) -> int:
    """The way of choosing books that the frames are closest to, as a rule for `choose`."""
    broken = rules.audit(frames[:: max(len(frames) // _PROBED_FRAMES, 1)]).broken
    breaks = {
        rules.MERGING: np.count_nonzero(broken & rules.MERGING),
        rules.TRELLIS: np.count_nonzero(broken & rules.TRELLIS),
        _BAND_BY_BAND: np.count_nonzero(broken & _BAND_BY_BAND == _BAND_BY_BAND),
    }
    return min(breaks, key=breaks.__getitem__)


def rechoose_books(frames: Frames, method: int | None = None) -> Frames:
    """Choose every book from the values, by `method` or else as the frames' encoder seems to.

    A band may move to another range. The result is for detectors to read; the writer keeps a
    file's own books.
    """
    values, bands, side = rules.contiguous(frames)
    bands = bands.copy()
    _rechoose(values, bands, side, method or likeliest_method(frames), Group.new())
    return replace(frames, bands=bands)
