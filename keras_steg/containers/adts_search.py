"""Finding ADTS frames among tags and damage."""

import numpy as np

from keras_steg.aac.adts import BLOCKS, END, HEAD, HEADER, PROFILE, RATE, START, frame_length
from keras_steg.aac.bits import PADDING, read
from keras_steg.jit import kernel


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
        at += frame_length(data, at)
        if at == len(data) - PADDING:
            return True
        if not frame_length(data, at) or read(data, 8 * at, 22) != fixed:
            return False
    return True


@kernel
def _walk(data: np.ndarray, table: np.ndarray) -> int:
    """Fill as much of `table` as fits. Returns how many frames there are."""
    at, size, count, in_step = 0, len(data) - PADDING, 0, True
    while at < size:
        length = frame_length(data, at)
        if length and (in_step or _chained(data, at)):
            end = min(at + length, size)
            if end < size and not frame_length(data, end) and not id3_length(data, end):
                # The length may be what is damaged: a good frame inside it ends this one.
                for inner in range(at + HEADER + 1, end):
                    if frame_length(data, inner) and _chained(data, inner):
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
