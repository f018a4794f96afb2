"""Writing new coefficients into a track. Everything but spectral data is copied bit for bit."""

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.bits import PADDING, copy
from keras_steg.aac.frame import raw_data_block
from keras_steg.aac.huffman import write_run
from keras_steg.aac.stream import Frames, Stream
from keras_steg.errors import InputError
from keras_steg.jit import kernel

LARGEST_VALUE = 8191
_LOWEST = np.array([*-cb.LARGEST[:-1], -LARGEST_VALUE, 0, 0, 0, 0], np.int16)
_GROWTH_A_CHANNEL = 4096  # more bytes than any channel's codewords can take


@kernel
def _reparse(
    data: np.ndarray, start: int, end: int, scratch: s.Scratch, spare: tuple[np.ndarray, ...]
) -> None:
    """Trace the frame between two bytes."""
    values, bands, side, report = spare
    report[:] = 0
    raw_data_block(data, 8 * start, 8 * end, scratch, values, bands, side, report)


@kernel
def _rewrite_frame(
    data: np.ndarray,
    frame: np.ndarray,
    values: np.ndarray,
    scratch: s.Scratch,
    spare: tuple[np.ndarray, ...],
    out: np.ndarray,
) -> int:
    """Write a frame, header and all, to the start of `out`. Returns its length."""
    head, start, end = frame[adts.HEAD], frame[adts.START], frame[adts.END]
    scratch.state[s.RATE] = frame[adts.RATE]
    _reparse(data, start, end, scratch, spare)
    source, position = 8 * head, np.int64(0)
    for row in scratch.trace[: scratch.state[s.TRACED]]:
        if row[0] == s.CHECKED:
            continue
        position, source = copy(data, source, row[1], out, position), row[2]
        if row[0] == s.RUN:
            position = write_run(out, position, row[4], values[row[3]], row[5], row[5] + row[6])
        elif position & 7 == row[1] & 7:
            source = row[1]
        else:
            position = position + 7 & ~7
    length = copy(data, source, 8 * end, out, position) >> 3
    if head < start:
        if not out[1] & 1:  # the checksum covers regions of the new frame
            _reparse(out, start - head, length, scratch, spare)
        adts.mend_header(out, 0, length, scratch)
    return length


def rewrite(stream: Stream, frames: Frames, values: np.ndarray) -> tuple[bytes, np.ndarray]:
    """The track's data with `values` in place of `frames.values`, and each frame's growth in bytes.

    Codebooks stay as they are, so each value must lie within its book's range.
    """
    track, channels = stream.track, stream.channels
    if values.shape != frames.values.shape or values.dtype != np.int16:
        raise ValueError(f"values must be int16 of shape {frames.values.shape}")
    values, scratch = np.ascontiguousarray(values), s.Scratch.new(track.profile)
    spare = (
        np.zeros((channels, s.FRAME), np.int16),
        np.zeros((0, 3, s.QUADS), np.uint8),
        np.zeros((channels, s.SIDE_SIZE), np.int16),
        np.zeros(s.REPORT_SIZE, np.int64),
    )
    growth = np.zeros(len(values), np.int64)
    pieces, done = [], 0
    for k in np.flatnonzero((values != frames.values).any(axis=(1, 2))):
        quads, lowest = values[k].reshape(channels, s.QUADS, 4), _LOWEST[frames.books[k]][..., None]
        if np.any((quads < lowest) | (quads > -lowest)):
            raise ValueError(f"frame {k} has a value outside its codebook")
        frame = track.frames[k]
        head, end = frame[adts.HEAD], frame[adts.END]
        out = np.zeros(end - head + channels * _GROWTH_A_CHANNEL + PADDING, np.uint8)
        length = _rewrite_frame(track.data, frame, values[k], scratch, spare, out)
        if head < frame[adts.START] and length > adts.LONGEST_FRAME:
            raise InputError(f"frame {k} would outgrow ADTS's 8191 bytes", stream.path)
        pieces += [track.data[done:head].tobytes(), out[:length].tobytes()]
        growth[k], done = length - (end - head), end
    return b"".join([*pieces, track.data[done:-PADDING].tobytes()]), growth
