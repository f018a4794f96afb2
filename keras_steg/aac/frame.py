"""`raw_data_block` and its elements (ISO/IEC 14496-3, 4.4.2.1).

Each kernel takes a bit position and returns the next one, or a negative damage code.
"""

import numpy as np

from keras_steg.aac import syntax as s
from keras_steg.aac.bits import read
from keras_steg.aac.channel import ics_info, individual_channel_stream, spread_bands
from keras_steg.aac.huffman import read_difference
from keras_steg.aac.syntax import Scratch, trace
from keras_steg.jit import kernel

# Ordinary data in frames: loudness and downmix levels (ETSI TS 101 154), and encoders' names.
_BROADCAST_METADATA, _LONGEST_LABEL = 0xBC, 24
_LAVC, _LIBF = int.from_bytes(b"Lavc"), int.from_bytes(b"libf")


@kernel
def _is_one_byte(data: np.ndarray, position: int, count: int) -> bool:
    """Whether `count` bytes are all the same, as padding is."""
    differing = 0
    for at in range(position + 8, position + 8 * count, 8):
        differing += read(data, at, 8) != read(data, position, 8)
    return not differing


@kernel
def _is_encoder_name(data: np.ndarray, position: int) -> bool:
    """Encoders write it from the next whole byte, after 12 bits of header or a few more."""
    at = position + 7 & ~7
    words = read(data, at, 32), read(data, at + 8, 32), read(data, at + 16, 32)
    return _LAVC in words or _LIBF in words


@kernel
def _align(position: int, scratch: Scratch) -> int:
    aligned = position + 7 & ~7
    trace(scratch, (s.ALIGNMENT, position, aligned, 0))
    return aligned


@kernel
def _common_window(data: np.ndarray, position: int, scratch: Scratch) -> int:
    position = ics_info(data, position, scratch, np.int64(2))
    if position < 0:
        return position
    mask = read(data, position, 2)
    if mask == 3:
        return s.BAD_WINDOW
    position += 2
    for group in range(scratch.state[s.GROUPS]):
        for band in range(scratch.state[s.BANDS]):
            scratch.mid_side[group, band] = read(data, position, 1) if mask == 1 else mask >> 1
            position += mask & 1
    return position


@kernel
def _channel_element(
    data: np.ndarray,
    position: int,
    end: int,
    element: int,
    scratch: Scratch,
    values: np.ndarray,
    bands: np.ndarray,
    side: np.ndarray,
    report: np.ndarray,
) -> int:
    """A single channel, a pair or a low-frequency channel."""
    count = 2 if element == s.CPE else 1
    if report[s.CHANNELS] + count > len(values):
        return s.BAD_LAYOUT
    own_window = 1 - read(data, position + 4, 1) if element == s.CPE else 1
    position += 3 + count
    if not own_window:
        scratch.state[s.CHANNEL] = report[s.CHANNELS]
        start, position = position, _common_window(data, position, scratch)
        trace(scratch, (s.WINDOW_INFO, start, position, 2))
    elif len(bands):
        scratch.mid_side[:] = 0
    for k in range(count):
        if position < 0:
            return position
        channel, start = report[s.CHANNELS], position
        scratch.state[s.CHANNEL] = channel
        report[s.CHANNELS] += 1
        side[channel, s.ROLE] = s.SECOND if k else element
        position = individual_channel_stream(
            data, position, end, own_window, scratch, values[channel], side[channel]
        )
        if position >= 0 and len(bands):
            spread_bands(scratch, bands[channel])
        if k:
            trace(scratch, (s.CHECKED, start, position, 128))
    return position


@kernel
def _coupling_channel(data: np.ndarray, position: int, end: int, scratch: Scratch) -> int:
    independent, targets = read(data, position + 4, 1), read(data, position + 5, 3) + 1
    position += 8
    gain_lists = targets
    for _ in range(targets):
        is_pair = read(data, position, 1)
        gain_lists += is_pair and read(data, position + 5, 2) == 3
        position += 5 + 2 * is_pair
    scratch.state[s.CHANNEL] = -1
    position = individual_channel_stream(
        data, position + 4, end, np.int64(1), scratch, scratch.spare_values, scratch.spare_side
    )
    for _ in range(gain_lists - 1 if position >= 0 else 0):
        common = independent or read(data, position, 1)
        position += 1 - independent
        if common:
            position = read_difference(data, position)[1]
            continue
        for group in range(scratch.state[s.GROUPS]):
            for band in range(scratch.state[s.BANDS]):
                if scratch.books[group, band]:
                    position = read_difference(data, position)[1]
    return position


@kernel
def _spare(position: int, count: int, scratch: Scratch, report: np.ndarray) -> None:
    report[s.UNPLAYED] += count
    trace(scratch, (s.SPARE, position, position + 8 * count, 0))


@kernel
def _data_stream(data: np.ndarray, position: int, scratch: Scratch, report: np.ndarray) -> int:
    aligned, count = read(data, position + 4, 1), read(data, position + 5, 8)
    position += 13
    if count == 255:
        count += read(data, position, 8)
        position += 8
    position = _align(position, scratch) if aligned else position
    is_metadata = count <= _LONGEST_LABEL and read(data, position, 8) == _BROADCAST_METADATA
    if not is_metadata and (count < 2 or not _is_one_byte(data, position, count)):
        _spare(position, count, scratch, report)
    return position + 8 * count


@kernel
def program_config(data: np.ndarray, position: int, scratch: Scratch) -> int:
    tagged = read(data, position + 10, 4) + read(data, position + 14, 4)
    tagged += read(data, position + 18, 4) + read(data, position + 27, 4)
    plain = read(data, position + 22, 2) + read(data, position + 24, 3)
    position += 31
    for mixdown_bits in (4, 4, 3):
        position += 1 + mixdown_bits * read(data, position, 1)
    position = _align(position + 5 * tagged + 4 * plain, scratch)
    return position + 8 + 8 * read(data, position, 8)


@kernel
def _fill(data: np.ndarray, position: int, scratch: Scratch, report: np.ndarray) -> int:
    start, count = position - 3, read(data, position, 4)
    position += 4
    if count == 15:
        count += read(data, position, 8) - 1
        position += 8
    extension, end = read(data, position, 4) if count else 0, position + 8 * count
    if extension in (13, 14):
        report[s.HAS_SBR] = 1
    elif extension in (11, 12):  # dynamic range and spatial audio
        return end
    elif _is_one_byte(data, position + 8, count - 1):
        trace(scratch, (s.FILLER, start, end, 0))
    elif count > _LONGEST_LABEL or not _is_encoder_name(data, position):
        _spare(position + 8, count - 1, scratch, report)
    else:
        report[s.NAMES_ENCODER] = 1
    return end


@kernel
def raw_data_block(
    data: np.ndarray,
    position: int,
    end: int,
    scratch: Scratch,
    values: np.ndarray,
    bands: np.ndarray,
    side: np.ndarray,
    report: np.ndarray,
) -> int:
    """Parse one frame into zeroed arrays, indexed by channel. An empty `bands` is left out."""
    scratch.state[s.TRACED] = 0
    while position + 3 <= end and scratch.state[s.TRACED] < s.TRACE_ROWS:
        element, start = read(data, position, 3), position + 3
        if element == s.END:
            position = _align(start, scratch)
            for at in range(position >> 3, end >> 3):
                report[s.UNPLAYED] += data[at] != 0
            return position
        if element == s.FIL:
            position = _fill(data, start, scratch, report)
            continue
        if element == s.CCE:
            position = _coupling_channel(data, start, end, scratch)
        elif element == s.DSE:
            position = _data_stream(data, start, scratch, report)
        elif element == s.PCE:
            position = program_config(data, start, scratch)
        else:
            position = _channel_element(
                data, start, end, element, scratch, values, bands, side, report
            )
        if position < 0:
            return position
        trace(scratch, (s.CHECKED, start, position, 0 if element >= s.DSE else 192))
    return s.OVERRUN


@kernel
def trace_frame(
    data: np.ndarray, start: int, end: int, scratch: Scratch, spare: tuple[np.ndarray, ...]
) -> int:
    """Trace the frame between two bytes into `scratch`. Returns its end bit, or a damage code."""
    values, bands, side, report = spare
    report[:] = 0
    return raw_data_block(data, 8 * start, 8 * end, scratch, values, bands, side, report)


@kernel
def parse_frames(
    data: np.ndarray,
    spans: np.ndarray,
    scratch: Scratch,
    values: np.ndarray,
    bands: np.ndarray,
    side: np.ndarray,
    reports: np.ndarray,
) -> None:
    """Parse the frames at `spans` (first byte, end byte, sample rate index)."""
    for k in range(len(spans)):
        scratch.state[s.RATE] = spans[k, 2]
        start, end = 8 * spans[k, 0], 8 * spans[k, 1]
        after = raw_data_block(data, start, end, scratch, values[k], bands[k], side[k], reports[k])
        reports[k, s.STATUS] = min(after, 0)
