"""ADTS framing (ISO/IEC 14496-3, 1.A.2.2): finding frames, and mending a rewritten header."""

import numpy as np

from keras_steg.aac import syntax as s
from keras_steg.aac.bits import PADDING, read
from keras_steg.jit import kernel

HEADER = 7
LONGEST_FRAME = 8191
# The columns of a frame table. The first three are a parser's span.
START, END, RATE, HEAD, PROFILE, BLOCKS = range(6)


@kernel
def _frame_length(data: np.ndarray, at: int) -> int:
    """The length that a plausible header at `at` states, or 0."""
    if at + HEADER > len(data) - PADDING or data[at] != 0xFF or data[at + 1] & 0xF6 != 0xF0:
        return 0
    length = read(data, 8 * at + 30, 13)
    plausible = read(data, 8 * at + 18, 4) <= 12 and length > HEADER + 2 * (~data[at + 1] & 1)
    return length if plausible else 0


@kernel
def id3_length(data: np.ndarray, at: int) -> int:
    """The length of an ID3v2 tag at `at`, or 0."""
    if at + 10 > len(data) - PADDING or read(data, 8 * at, 24) != 0x494433 or data[at + 3] > 4:
        return 0
    size = 0
    for k in range(6, 10):
        size = size << 7 | data[at + k] & 0x7F
    return size + (20 if data[at + 5] & 0x10 else 10)


@kernel
def _chained(data: np.ndarray, at: int) -> bool:
    """Whether two more frames of the same stream, or the file's end, follow the header at `at`."""
    fixed = read(data, 8 * at, 22)
    for _ in range(2):
        at += _frame_length(data, at)
        if at == len(data) - PADDING:
            return True
        if not _frame_length(data, at) or read(data, 8 * at, 22) != fixed:
            return False
    return True


@kernel
def _walk(data: np.ndarray, table: np.ndarray) -> int:
    """Fill as much of `table` as fits. Returns how many frames there are."""
    at, size, count, in_step = 0, len(data) - PADDING, 0, True
    while at < size:
        length = _frame_length(data, at)
        if length and (in_step or _chained(data, at)):
            end = min(at + length, size)
            if end < size and not _frame_length(data, end) and not id3_length(data, end):
                # The length may be what is damaged: a good frame inside it ends this one.
                for inner in range(at + HEADER + 1, end):
                    if _frame_length(data, inner) and _chained(data, inner):
                        end = inner
                        break
            if count < len(table):
                row = table[count]
                row[START], row[END] = min(at + HEADER + 2 * (~data[at + 1] & 1), end), end
                row[RATE], row[HEAD] = read(data, 8 * at + 18, 4), at
                row[PROFILE], row[BLOCKS] = read(data, 8 * at + 16, 2) + 1, (data[at + 6] & 3) + 1
            at, count, in_step = end, count + 1, True
        elif in_step and 0 < id3_length(data, at) <= size - at:
            at += id3_length(data, at)
        else:
            at, in_step = at + 1, False
    return count


def find_frames(data: np.ndarray) -> np.ndarray:
    """A table of the frames in padded `data`."""
    table = np.empty((_walk(data, np.empty((0, 6), np.int64)), 6), np.int64)
    _walk(data, table)
    return table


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
        kind, start, stop, count = scratch.trace[k, :4]
        if kind == s.CHECKED and count == 128:
            second = start
        elif kind == s.CHECKED:
            crc = _checksum(crc, data, start, stop, count or stop - start)
            if second >= 0:
                crc, second = _checksum(crc, data, second, stop, 128), -1
    data[head + HEADER], data[head + HEADER + 1] = crc >> 8, crc & 0xFF
