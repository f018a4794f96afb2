"""How encoders choose codebooks. Each rule fills `group.chosen` from the values alone.

An encoder keeps a rule if `chosen` equals `books` in every group that it writes. Books come in
*twins* of one range: 1 and 2, 3 and 4, up to 9 and 10. Bands of noise or intensity stereo have no
values, and every rule leaves them alone.
"""

from typing import Any, NamedTuple

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.book_costs import (
    BOOK_BITS,
    BOOKS,
    NARROWEST,
    UNFIT,
    Group,
    cheapest,
    cost,
    group_end,
    header_bits,
    is_short,
    measure,
    section_end,
)
from keras_steg.aac.stream import Frames
from keras_steg.jit import kernel

# Each rule's bit in a set of rules.
MERGING, TRELLIS, NARROW, BY_BAND, TWIN, SMALL_TWIN = (1 << k for k in range(6))
ALL_RULES = (1 << 6) - 1
SHORT = 1 << 6  # set beside the broken rules of a channel with short windows


class Audit(NamedTuple):
    """By frame and channel: the rules that are broken, and a mark that repeats when values do."""

    broken: np.ndarray
    marks: np.ndarray


@kernel
def _first_twin(book: int) -> int:
    return book - 1 | 1


@kernel
def _section_bits(group: Group, start: int, stop: int, short: int) -> int:
    return cheapest(group, start, stop, 0, BOOKS)[0] + header_bits(stop - start, short)


@kernel
def _merging(group: Group, bands: int, short: int) -> None:
    """Give each band its cheapest book, then merge whichever neighbours save most, while any do.

    This is the method of the 3GPP reference encoder (TS 26.403).
    """
    chosen, ends, bits, merged = group.chosen, group.work[0], group.work[1], group.work[2]
    for band in range(bands):
        if chosen[band] < BOOKS:
            chosen[band] = cheapest(group, band, band + 1, 0, BOOKS)[1]
    start, before = 0, -1
    while start < bands:
        stop = ends[start] = section_end(chosen, start, bands)
        bits[start] = header_bits(stop - start, short)
        bits[start] += cost(group, start, stop, chosen[start]) if chosen[start] < BOOKS else 0
        if before >= 0:
            merged[before] = _section_bits(group, before, stop, short)
        start, before = stop, start
    while True:
        most, best, before_best, start, before = 0, -1, -1, 0, -1
        while ends[start] < bands:
            saving = bits[start] + bits[ends[start]] - merged[start]
            if saving > most:
                most, best, before_best = saving, start, before
            start, before = ends[start], start
        if best < 0:
            break
        stop = ends[best] = ends[ends[best]]
        bits[best] = merged[best]
        if before_best >= 0:
            merged[before_best] = _section_bits(group, before_best, stop, short)
        if stop < bands:
            merged[best] = _section_bits(group, best, ends[stop], short)
    start = 0
    while start < bands:
        if chosen[start] < BOOKS:
            chosen[start : ends[start]] = cheapest(group, start, ends[start], 0, BOOKS)[1]
        start = ends[start]


@kernel
def _allowed(group: Group, band: int, pins: bool) -> tuple[int, int]:
    """The first book that the trellis may give a band, and the one after the last.

    FFmpeg fixes a band's narrowest range before intensity stereo and noise shaping change the
    values, and clips them to the book. So a pinned band that fills its range may have been larger.
    """
    book = group.books[band]
    if not (pins and group.pinned[band]):
        return max(NARROWEST[group.peaks[band]], 1), BOOKS
    low = _first_twin(book)
    return low, min(low + 2, BOOKS) if group.peaks[band] == cb.LARGEST[book] else BOOKS


@kernel
def _trellis(group: Group, start: int, stop: int, short: int, pins: bool) -> bool:
    """The cheapest path through coded bands, with FFmpeg's way of breaking ties.

    Returns whether any path that it tried had a section with a longer header.
    """
    costs, lengths, stays = group.work[0, :BOOKS], group.work[1, :BOOKS], group.work[2]
    costs[:], lengths[:], least, opening, longest = UNFIT, 0, 0, header_bits(1, short), 0
    for band in range(start, stop):
        low, high = _allowed(group, band, pins)
        best, stays[band], costs[:low], costs[high:] = UNFIT << 4, 0, UNFIT, UNFIT
        for book in range(low, high):
            longer = lengths[book] + 1
            staying = costs[book] + header_bits(longer, short) - header_bits(longer - 1, short)
            stay = staying <= least + opening
            stays[band] |= stay << book
            lengths[book] = longer if stay else 1
            longest = max(longest, longer if staying < UNFIT else 0)
            costs[book] = min(staying, least + opening) + cost(group, band, band + 1, book)
            best = min(best, costs[book] << 4 | book)
        least, group.chosen[band] = best >> 4, best & 15
    for band in range(stop - 1, start, -1):
        if stays[band] >> group.chosen[band] & 1:
            group.chosen[band - 1] = group.chosen[band]
    return header_bits(longest, short) > opening


@kernel
def _differs(group: Group, start: int, stop: int) -> bool:
    differs = False
    for band in range(start, stop):
        differs |= group.chosen[band] != group.books[band]
    return differs


@kernel
def _bits(group: Group, books: np.ndarray, start: int, stop: int, short: int) -> int:
    bits = 0
    while start < stop:
        end = section_end(books, start, stop)
        bits += cost(group, start, end, books[start]) + header_bits(end - start, short)
        start = end
    return bits


@kernel
def _coded_stretch(group: Group, start: int, stop: int, short: int) -> None:
    """Pins close some paths that the encoder had open. Its own path still wins without them.

    The exception is where a header's length depends on the path so far. There the encoder can
    lose a path that saves up to one step of a header, so the stream's books stand.
    """
    has_pins, is_unsure = False, _trellis(group, start, stop, short, np.bool_(False))
    for band in range(start, stop):
        has_pins |= group.pinned[band] > 0
    if not has_pins or not _differs(group, start, stop):
        return
    is_unsure |= _trellis(group, start, stop, short, np.bool_(True))
    saving = _bits(group, group.books, start, stop, short)
    saving -= _bits(group, group.chosen, start, stop, short)
    if is_unsure and saving <= header_bits(1, short) - BOOK_BITS:
        for band in range(start, stop):
            group.chosen[band] = group.books[band]


@kernel
def _trellises(group: Group, bands: int, short: int) -> None:
    """FFmpeg settles which bands are left out before it chooses the others' books."""
    start: Any = np.int64(0)  # a literal would compile every callee a second time
    for stop in range(bands + 1):
        if stop == bands or not 0 < group.books[stop] < BOOKS:
            _coded_stretch(group, start, stop, short)
            start = stop + 1


@kernel
def _by_band(group: Group, bands: int, rules: int) -> None:
    """`NARROW`: each band has the narrowest range that holds it.

    `BY_BAND`: each band has the cheaper twin of that range, or a wider book that is cheaper still.
    """
    for band in range(bands):
        book, low = group.books[band], max(NARROWEST[group.peaks[band]], 1)
        if group.peaks[band]:
            bits, best = cheapest(group, band, band + 1, low, min(low + 2, BOOKS))
            is_wider, own = book > low + 1, cost(group, band, band + 1, book)
            is_beaten = bits <= own if is_wider else bits < own
            if (rules & NARROW and is_wider) or (rules & BY_BAND and is_beaten):
                group.chosen[band] = best


@kernel
def _twins(group: Group, bands: int, low: int, high: int) -> None:
    """No section in the books from `low` to `high` is cheaper in its twin."""
    start = 0
    while start < bands:
        book, stop = group.books[start], section_end(group.books, start, bands)
        twin = book + 1 if book & 1 else book - 1
        if low <= book <= high and cost(group, start, stop, twin) < cost(group, start, stop, book):
            group.chosen[start:stop] = twin
        start = stop


@kernel
def choose(group: Group, side: np.ndarray, rule: int) -> bool:
    """Fill `group.chosen` by one rule. Returns whether the stream's books differ from it.

    `NARROW` and `BY_BAND` may be given together.
    """
    bands, short = np.int64(side[s.CODED_BANDS]), is_short(side)
    for band in range(bands):
        group.chosen[band] = group.books[band]
    if rule == MERGING:
        _merging(group, bands, short)
    elif rule == TRELLIS:
        _trellises(group, bands, short)
    elif rule == TWIN:
        _twins(group, bands, 3, 10)
    elif rule == SMALL_TWIN:
        _twins(group, bands, 1, 2)
    else:
        _by_band(group, bands, rule)
    return _differs(group, 0, bands)


@kernel
def load(
    values: np.ndarray, bands: np.ndarray, side: np.ndarray, channel: int, window: int, group: Group
) -> None:
    """Fill `group` from one frame's arrays of `Frames`."""
    own = side[channel]
    measure(values[channel], bands[channel, s.BOOKS], own, window, group)
    offsets = s.BAND_OFFSETS[is_short(own), own[s.RATE_INDEX]]
    is_first_of_pair = channel + 1 < len(side) and side[channel + 1, s.ROLE] == s.SECOND
    for band in range(own[s.CODED_BANDS]):
        quad = 32 * window + offsets[band] // 4
        is_intensity = is_first_of_pair and bands[channel + 1, s.BOOKS, quad] > cb.NOISE_BOOK
        # Near full scale, FFmpeg rounds book 11's values down after it has chosen the book.
        may_be_rounded = group.books[band] == cb.ESCAPE_BOOK
        group.pinned[band] = is_intensity or own[s.TNS] or may_be_rounded or not group.peaks[band]


@kernel
def _audit(
    values: np.ndarray,
    bands: np.ndarray,
    side: np.ndarray,
    rules: tuple[int, int],
    group: Group,
    broken: np.ndarray,
    marks: np.ndarray,
) -> None:
    for frame in range(len(values)):
        for channel in range(values.shape[1]):
            own, window, mark = side[frame, channel], np.int64(0), 0
            wanted, found = rules[is_short(own)], SHORT * is_short(own)
            while window < 8 and own[s.CODED_BANDS] and wanted:
                load(values[frame], bands[frame], side[frame], channel, window, group)
                for bit in range(6):
                    if wanted >> bit & 1 and choose(group, own, 1 << bit):
                        found |= 1 << bit
                for band in range(own[s.CODED_BANDS]):
                    mark = 31 * mark + group.totals[band + 1, cb.ESCAPE_BOOK]
                window = group_end(own, window)
            broken[frame, channel], marks[frame, channel] = found, 131 * mark + found


def audit(frames: Frames, long: int = ALL_RULES, short: int = ALL_RULES) -> Audit:
    """Try a set of rules on the channels with a long window, and one on those with short ones."""
    shape = frames.values.shape[:2]
    found = Audit(np.empty(shape, np.uint8), np.empty(shape, np.uint32))
    _audit(*contiguous(frames), (long, short), Group.new(), *found)
    return found


def contiguous(frames: Frames) -> list[np.ndarray]:
    """The arrays that the kernels read, in the one layout that they are compiled for."""
    return [np.ascontiguousarray(array) for array in (frames.values, frames.bands, frames.side)]
