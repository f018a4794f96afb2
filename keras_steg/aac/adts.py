"""The ADTS header of a frame (ISO/IEC 14496-3, 1.A.2.2): reading it, and mending it."""

import numpy as np

from keras_steg.aac import syntax as s
from keras_steg.aac.bits import PADDING, read
from keras_steg.aac.config import Config
from keras_steg.jit import kernel

HEADER = 7
LONGEST_FRAME = 8191
# The columns of a frame table. The first three are a parser's span.
START, END, RATE, HEAD, PROFILE, BLOCKS = range(6)


def framed(block: bytes, config: Config) -> bytes:
    """A raw data block behind a header without a checksum. A layout that ADTS lacks becomes 0."""
    channels = config.channels if config.channels < 8 else 0
    fixed = 0xFFF1 << 14 | config.profile - 1 << 12 | config.rate << 8 | channels << 4
    length, variable_rate = min(HEADER + len(block), LONGEST_FRAME), 0x7FF
    return (fixed << 26 | length << 13 | variable_rate << 2).to_bytes(HEADER) + block


def channel_configuration(frame: bytes) -> int:
    return int.from_bytes(frame[2:4]) >> 6 & 7


def config_of(frame: bytes) -> bytes:
    """The `AudioSpecificConfig` that a header stands for."""
    profile, rate = (frame[2] >> 6) + 1, frame[2] >> 2 & 15
    return (profile << 11 | rate << 7 | channel_configuration(frame) << 3).to_bytes(2)


@kernel
def frame_length(data: np.ndarray, at: int) -> int:
    """The length that a plausible header at `at` states, or 0."""
    if at + HEADER > len(data) - PADDING or data[at] != 0xFF or data[at + 1] & 0xF6 != 0xF0:
        return 0
    length = read(data, 8 * at + 30, 13)
    plausible = read(data, 8 * at + 18, 4) <= 12 and length > HEADER + 2 * (~data[at + 1] & 1)
    return length if plausible else 0


@kernel
def _checksum(crc: int, data: np.ndarray, start: int, end: int, count: int) -> int:
    """Extend a CRC-16 over `count` bits from `start`. Those from `end` on count as zeros."""
    for at in range(start, start + count):
        bit = read(data, at, 1) if at < end else 0
        crc = (crc << 1 ^ (0x8005 if crc >> 15 != bit else 0)) & 0xFFFF
    return crc


@kernel
def mend_header(data: np.ndarray, head: int, end: int, scratch: s.Scratch) -> None:
    """Set the length and checksum of the frame at `head`, whose trace `scratch` holds."""
    length = end - head
    data[head + 3] = data[head + 3] & 0xFC | length >> 11 & 3
    data[head + 4] = length >> 3 & 0xFF
    data[head + 5] = data[head + 5] & 0x1F | (length & 7) << 5
    if data[head + 1] & 1:
        return
    crc = _checksum(0xFFFF, data, 8 * head, 8 * (head + HEADER), 8 * HEADER)
    second = -1  # a pair's second channel is traced before the pair, and is checked after it
    for k in range(scratch.state[s.TRACED]):
        kind, start, stop, _, count = scratch.trace[k]
        if kind == s.CHECKED and count == 128:
            second = start
        elif kind == s.CHECKED:
            crc = _checksum(crc, data, start, stop, count or stop - start)
            if second >= 0:
                crc, second = _checksum(crc, data, second, stop, 128), -1
    data[head + HEADER], data[head + HEADER + 1] = crc >> 8, crc & 0xFF
