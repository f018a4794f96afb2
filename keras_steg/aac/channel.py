"""`individual_channel_stream` and its parts (ISO/IEC 14496-3, 4.4.2.7).

Each kernel takes a bit position and returns the next one, or a negative damage code.
"""

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.bits import read
from keras_steg.aac.huffman import read_difference, read_run
from keras_steg.aac.syntax import Scratch, trace
from keras_steg.jit import kernel


@kernel
def is_short(scratch: Scratch) -> int:
    return int(scratch.state[s.WINDOW] == s.EIGHT_SHORT)


@kernel
def ics_info(data: np.ndarray, position: int, scratch: Scratch, channels: int) -> int:
    """Read the window that the next `channels` channels share, and skip prediction data."""
    state, sizes = scratch.state, scratch.group_sizes
    state[s.WINDOW] = read(data, position + 1, 2)
    state[s.WINDOW_SHAPE] = read(data, position + 3, 1)
    short = is_short(scratch)
    bands = state[s.BANDS] = read(data, position + 4, 4 if short else 6)
    if bands > s.BAND_COUNT[short, state[s.RATE]]:
        return s.BAD_WINDOW
    state[s.GROUPS] = sizes[0] = 1
    if short:
        for k in range(7):
            if not read(data, position + 8 + k, 1):
                sizes[state[s.GROUPS]] = 0
                state[s.GROUPS] += 1
            sizes[state[s.GROUPS] - 1] += 1
        return position + 15

    position += 11
    if not read(data, position - 1, 1):
        return position
    if state[s.PROFILE] == s.MAIN:
        return position + 1 + 5 * read(data, position, 1) + min(bands, s.PREDICTED[state[s.RATE]])
    if state[s.PROFILE] != s.LTP:
        return s.BAD_TOOL
    for _ in range(channels):
        position += 1 + read(data, position, 1) * (14 + min(bands, 40))
    return position


@kernel
def section_data(data: np.ndarray, position: int, end: int, scratch: Scratch) -> int:
    bits = 3 if is_short(scratch) else 5
    bands, more = scratch.state[s.BANDS], (1 << bits) - 1
    for group in range(scratch.state[s.GROUPS]):
        band = 0
        while band < bands:
            book, stop, step = read(data, position, 4), band, more
            position += 4
            while step == more:
                step = read(data, position, bits)
                position += bits
                stop += step
                if position > end:
                    return s.OVERRUN
            if book == cb.RESERVED_BOOK or stop > bands:
                return s.BAD_SECTION
            for k in range(band, stop):
                scratch.books[group, k] = book
            band = stop
    return position


@kernel
def _scale_factor_data(data: np.ndarray, position: int, gain: int, scratch: Scratch) -> int:
    """Keeps the scalefactors of spectral bands, and skips noise energies and stereo positions."""
    first_noise = True
    for group in range(scratch.state[s.GROUPS]):
        for band in range(scratch.state[s.BANDS]):
            book = scratch.books[group, band]
            scratch.scalefactors[group, band] = 0
            if book == cb.NOISE_BOOK and first_noise:
                position, first_noise = position + 9, False
            elif book:
                difference, position = read_difference(data, position)
                if book <= cb.ESCAPE_BOOK:
                    gain += difference
                    if not 0 <= gain <= 255:
                        return s.BAD_SCALEFACTOR
                    scratch.scalefactors[group, band] = gain
    return position


@kernel
def _pulse_data(data: np.ndarray, position: int, scratch: Scratch, side: np.ndarray) -> int:
    count, band = read(data, position, 2) + 1, read(data, position + 2, 6)
    if is_short(scratch) or band >= s.BAND_COUNT[0, scratch.state[s.RATE]]:
        return s.BAD_PULSE
    at = s.BAND_OFFSETS[0, scratch.state[s.RATE], band]
    for k in range(count):
        at += read(data, position + 8 + 9 * k, 5)
        if at >= s.FRAME:
            return s.BAD_PULSE
        side[s.PULSE_POSITIONS + k] = at
        side[s.PULSE_AMPLITUDES + k] = read(data, position + 13 + 9 * k, 4)
    return position + 8 + 9 * count


@kernel
def _tns_data(data: np.ndarray, position: int, short: int) -> int:
    windows, count_bits, length_bits, order_bits = (8, 1, 4, 3) if short else (1, 2, 6, 5)
    for _ in range(windows):
        filters = read(data, position, count_bits)
        resolution = 3 + read(data, position + count_bits, 1)
        position += count_bits + (filters > 0)
        for _ in range(filters):
            order = read(data, position + length_bits, order_bits)
            position += length_bits + order_bits
            if order:
                position += 2 + order * (resolution - read(data, position + 1, 1))
    return position


@kernel
def _spectral_data(data: np.ndarray, position: int, scratch: Scratch, values: np.ndarray) -> int:
    """A group's coefficients come band by band, and within a band window by window."""
    short, bands = is_short(scratch), scratch.state[s.BANDS]
    offsets, base = s.BAND_OFFSETS[short, scratch.state[s.RATE]], 0
    for group in range(scratch.state[s.GROUPS]):
        windows, band = scratch.group_sizes[group], 0
        while band < bands:
            book, stop = np.int64(scratch.books[group, band]), band + 1
            while windows == 1 and stop < bands and scratch.books[group, stop] == book:
                stop += 1
            for window in range(windows if 0 < book <= cb.ESCAPE_BOOK else 0):
                first, count = (
                    base + s.SHORT_WINDOW * window + offsets[band],
                    offsets[stop] - offsets[band],
                )
                position = read_run(data, position, book, values, first, first + count)
                if position < 0:
                    return position
            band = stop
        base += s.SHORT_WINDOW * windows
    return position


@kernel
def individual_channel_stream(
    data: np.ndarray,
    position: int,
    end: int,
    own_window: int,
    scratch: Scratch,
    values: np.ndarray,
    side: np.ndarray,
) -> int:
    """Fill a channel's zeroed `values` and `side`."""
    gain, start = read(data, position, 8), position + 8
    position = ics_info(data, start, scratch, own_window) if own_window else start
    if position < 0:
        return position
    if own_window:
        trace(scratch, (s.WINDOW_INFO, start, position, 1))
    start, position = position, section_data(data, position, end, scratch)
    if position >= 0:
        position = _scale_factor_data(data, position, gain, scratch)
    if position < 0:
        return position
    trace(scratch, (s.SECTIONS, start, position, 0))
    start = position = position + 1
    if read(data, start - 1, 1):
        position = _pulse_data(data, start, scratch, side)
        if position < 0:
            return position
        trace(scratch, (s.PULSES, start, position, 0))
    side[s.SEQUENCE], side[s.SHAPE] = scratch.state[s.WINDOW], scratch.state[s.WINDOW_SHAPE]
    side[s.RATE_INDEX], side[s.CODED_BANDS] = scratch.state[s.RATE], scratch.state[s.BANDS]
    window = 0
    for size in scratch.group_sizes[: scratch.state[s.GROUPS]]:
        side[s.GROUP_STARTS] |= 1 << window
        window += size
    side[s.TNS] = read(data, position, 1)
    position = _tns_data(data, position + 1, is_short(scratch)) if side[s.TNS] else position + 1
    if read(data, position, 1):  # gain control, which only the SSR profile has
        return s.BAD_TOOL
    after = _spectral_data(data, position + 1, scratch, values)
    trace(scratch, (s.SPECTRUM, position + 1, after, 0))
    return after


@kernel
def spread_bands(scratch: Scratch, bands: np.ndarray) -> None:
    """Copy the last channel's band information to each quadruple that it covers."""
    offsets, base = s.BAND_OFFSETS[is_short(scratch), scratch.state[s.RATE]], 0
    for group in range(scratch.state[s.GROUPS]):
        for _ in range(scratch.group_sizes[group]):
            for band in range(scratch.state[s.BANDS]):
                for quad in range(base + (offsets[band] >> 2), base + (offsets[band + 1] >> 2)):
                    bands[s.BOOKS, quad] = scratch.books[group, band]
                    bands[s.SCALEFACTORS, quad] = scratch.scalefactors[group, band]
                    bands[s.MID_SIDE, quad] = scratch.mid_side[group, band]
            base += 32
