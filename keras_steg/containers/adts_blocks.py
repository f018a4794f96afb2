"""ADTS frames of several raw data blocks, which only parsing tells apart."""

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac import syntax as s
from keras_steg.aac.bits import PADDING
from keras_steg.aac.config import Config
from keras_steg.aac.frame import trace_frame
from keras_steg.aac.track import padded

_CHECKSUM = 2


def _blocks(data: np.ndarray, frame: list[int], scratch: s.Scratch, spare: tuple) -> list[bytes]:
    """A damaged block ends the search, and takes the rest of the frame with it."""
    head, end, count = frame[adts.HEAD], frame[adts.END], frame[adts.BLOCKS]
    # With protection the header lists the blocks' places, and each block has its own checksum.
    checksum = 0 if data[head + 1] & 1 else _CHECKSUM
    at = head + adts.HEADER + checksum * count
    found: list[bytes] = []
    scratch.state[s.RATE] = frame[adts.RATE]
    while len(found) < count - 1 and (after := trace_frame(data, at, end, scratch, spare)) > 0:
        found.append(data[at : after >> 3].tobytes())
        at = (after >> 3) + checksum
    rest = data[at : end - checksum].tobytes()
    return [*found, rest] if rest or not found else found


def one_block_a_frame(
    data: np.ndarray, frames: np.ndarray, profile: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same stream and its table, with a header for each block."""
    if not np.any(frames[:, adts.BLOCKS] > 1):
        return data, frames
    scratch, spare = s.Scratch.new(profile), s.spare_frame(s.MAX_CHANNELS)
    parts, rows, done, size = [], [], 0, 0
    for frame in frames.tolist():
        head, end, rate = frame[adts.HEAD], frame[adts.END], frame[adts.RATE]
        parts.append(data[done:head].tobytes())
        size, done = size + head - done, end
        if frame[adts.BLOCKS] == 1:
            framed, header = [data[head:end].tobytes()], frame[adts.START] - head
        else:
            config = Config(profile, rate, adts.channel_configuration(data[head:end].tobytes()))
            framed = [adts.framed(block, config) for block in _blocks(data, frame, scratch, spare)]
            header = adts.HEADER
        for one in framed:
            rows.append((size + header, size + len(one), rate, size, frame[adts.PROFILE], 1))
            size += len(one)
        parts += framed
    return padded(*parts, data[done:-PADDING]), np.array(rows, np.int64)
