"""Writing new coefficients into a track. What they do not bear on is copied bit for bit."""

from functools import partial
from typing import NamedTuple, NoReturn

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.bits import PADDING, copy, read, write
from keras_steg.aac.channel import ics_info, is_short, section_data
from keras_steg.aac.frame import trace_frame
from keras_steg.aac.huffman import write_run
from keras_steg.aac.sections import bands_needed, plan_books, write_scalefactors, write_sections
from keras_steg.aac.stream import Frames, Stream
from keras_steg.errors import InputError
from keras_steg.jit import kernel
from keras_steg.parallel import ordered_map

LARGEST_VALUE = 8191
TOO_LARGE = f"a value is at most {LARGEST_VALUE} in magnitude"
MOST_BITS_A_CHANNEL = 6144  # a decoder's input buffer (ISO/IEC 14496-3, 4.5.3)
_BATCH = 512  # frames
_TOO_LONG = -100  # beside the damage codes of `syntax`
_REFUSALS = {
    _TOO_LONG: f"the frame would pass the limit of {MOST_BITS_A_CHANNEL:,} bits a channel",
    s.BAD_TOOL: "a frame that uses prediction cannot take more bands",
    s.BAD_SCALEFACTOR: "the emptied bands leave too large a step between scalefactors",
}


class _Wanted(NamedTuple):
    """Arrays of `Frames`, for several frames or for one."""

    values: np.ndarray
    books: np.ndarray
    side: np.ndarray


@kernel
def _write_window(
    data: np.ndarray,
    row: np.ndarray,
    out: np.ndarray,
    position: int,
    scratch: s.Scratch,
    bands: int,
) -> int:
    """`ics_info` with a larger `max_sfb`, and a pair's mid/side mask, which grows with it."""
    start, channels = row[s.FIRST_BIT], row[s.COUNT]
    old, width = scratch.state[s.BANDS], 4 if is_short(scratch) else 6
    if not is_short(scratch) and read(data, start + 10, 1):
        return s.BAD_TOOL
    position = write(out, copy(data, start, start + 4, out, position), bands, width)
    source, info_end = start + 4 + width, ics_info(data, start, scratch, channels)
    if channels == 1 or read(data, info_end, 2) != 1:
        return copy(data, source, row[s.END_BIT], out, position)
    position, source = copy(data, source, info_end + 2, out, position), info_end + 2
    for _ in range(scratch.state[s.GROUPS]):
        position = copy(data, source, source + old, out, position) + bands - old
        source += old
    return position


@kernel
def _write_pulses(
    data: np.ndarray, start: int, out: np.ndarray, position: int, side: np.ndarray
) -> int:
    position = copy(data, start, start + 8, out, position)
    for k in range(read(data, start, 2) + 1):
        position = copy(data, start + 8 + 9 * k, start + 13 + 9 * k, out, position)
        position = write(out, position, side[s.PULSE_AMPLITUDES + k], 4)
    return position


@kernel
def _write_spectrum(
    out: np.ndarray,
    position: int,
    scratch: s.Scratch,
    bands: int,
    plan: np.ndarray,
    values: np.ndarray,
) -> int:
    offsets, base = s.BAND_OFFSETS[is_short(scratch), scratch.state[s.RATE]], 0
    for group in range(scratch.state[s.GROUPS]):
        windows = scratch.group_sizes[group]
        for band in range(bands):
            book = np.int64(plan[group, band])
            for window in range(windows if 0 < book <= cb.ESCAPE_BOOK else 0):
                at = base + s.SHORT_WINDOW * window
                first, end = at + offsets[band], at + offsets[band + 1]
                position = write_run(out, position, book, values, first, end)
        base += s.SHORT_WINDOW * windows
    return position


@kernel
def _write_block(
    data: np.ndarray,
    source: int,
    end: int,
    wanted: _Wanted,
    scratch: s.Scratch,
    plan: np.ndarray,
    out: np.ndarray,
    keep_filler: bool,
) -> int:
    """Write the traced bits from `source` to `end` anew. Returns their count, or a refusal."""
    position, bands = np.int64(0), 0
    for row in scratch.trace[: scratch.state[s.TRACED]]:
        kind, start, channel = row[s.KIND], row[s.FIRST_BIT], row[s.OWNER]
        if kind in (s.CHECKED, s.SPARE):
            continue
        position, source = copy(data, source, start, out, position), start
        if kind == s.ALIGNMENT:
            if position & 7 != start & 7:
                position, source = position + 7 & ~7, row[s.END_BIT]
        elif kind == s.FILLER:
            source = start if keep_filler else row[s.END_BIT]
        elif kind == s.WINDOW_INFO:
            ics_info(data, start, scratch, row[s.COUNT])
            bands = 0
            for k in range(channel, channel + row[s.COUNT]):
                bands = max(bands, bands_needed(scratch, wanted.values[k], wanted.books[k]))
            if bands > scratch.state[s.BANDS]:
                position = _write_window(data, row, out, position, scratch, bands)
                source = row[s.END_BIT]
        elif kind == s.SECTIONS:
            after = section_data(data, start, end, scratch)
            if plan_books(scratch, bands, wanted.values[channel], wanted.books[channel], plan):
                position = write_sections(out, position, scratch, bands, plan)
                position = write_scalefactors(data, after, out, position, scratch, bands, plan)
                source = row[s.END_BIT]
        elif kind == s.PULSES:
            position = _write_pulses(data, start, out, position, wanted.side[channel])
            source = row[s.END_BIT]
        else:
            position = _write_spectrum(out, position, scratch, bands, plan, wanted.values[channel])
            source = row[s.END_BIT]
        if position < 0:
            return position
    return copy(data, source, end, out, position)


@kernel
def _write_frames(
    data: np.ndarray,
    table: np.ndarray,
    wanted: _Wanted,
    scratch: s.Scratch,
    spare: tuple[np.ndarray, ...],
    plan: np.ndarray,
    out: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Write frames with their headers, one after another. A refusal's code is the last length."""
    room = wanted.values.shape[1] * MOST_BITS_A_CHANNEL >> 3
    for k in range(len(table)):
        head, start, end = table[k, adts.HEAD], table[k, adts.START], table[k, adts.END]
        scratch.state[s.RATE] = table[k, adts.RATE]
        trace_frame(data, start, end, scratch, spare)
        one = _Wanted(wanted.values[k], wanted.books[k], wanted.side[k])
        # A cover's own frame may be past the limit. It then must not grow.
        most = max(start - head + room, end - head)
        for keep_filler in (True, False):
            bits = _write_block(data, 8 * head, 8 * end, one, scratch, plan, out, keep_filler)
            length = bits if bits < 0 else bits >> 3
            if length <= most:
                break
            out[: length + PADDING] = 0
            length = _TOO_LONG
        lengths[k] = length
        if length < 0:
            return
        if head < start:
            if not out[1] & 1:  # the checksum covers regions of the new frame
                trace_frame(out, start - head, length, scratch, spare)
            adts.mend_header(out, 0, length, scratch)
        out = out[length:]


def _refuse(frame: int, channel: int, at: int, cause: str, stream: Stream) -> NoReturn:
    raise InputError(f"frame {frame}, channel {channel}, bin {at}: {cause}", stream.path)


def refuse_first(
    faults: np.ndarray, cause: str, stream: Stream, numbers: np.ndarray | None = None
) -> None:
    """Raise for the first fault in an array by frame, channel, and bin or quadruple."""
    if faults.any():
        frame, channel, at = map(int, np.unravel_index(faults.argmax(), faults.shape))
        frame = frame if numbers is None else numbers[frame]
        _refuse(frame, channel, at * s.FRAME // faults.shape[2], cause, stream)


def _require_writable(stream: Stream, old: Frames, new: Frames, numbers: np.ndarray) -> None:
    refuse = partial(refuse_first, stream=stream, numbers=numbers)
    if not old.intact.all():
        refuse((new.values != 0) & ~old.intact[:, None, None], "the frame is damaged")
        refuse((new.books != 0) & ~old.intact[:, None, None], "the frame is damaged")
    too_large = (new.values > LARGEST_VALUE) | (new.values < -LARGEST_VALUE)
    refuse(too_large, TOO_LARGE)
    uncoded = old.books > cb.ESCAPE_BOOK
    cause = "noise and intensity bands hold no coefficients"
    refuse((new.values != 0) & uncoded.repeat(4, axis=-1), cause)
    cause = "only books 0 to 11 can be exchanged for one another"
    refuse((new.books != old.books) & (uncoded | (new.books > cb.ESCAPE_BOOK)), cause)


def _batch(
    stream: Stream, old: Frames, new: Frames, rows: np.ndarray, numbers: np.ndarray
) -> list[bytes]:
    """The new bytes of the frames at `rows` of the track's table."""
    _require_writable(stream, old, new, numbers)
    track, channels = stream.track, stream.channels
    table = track.frames[rows]
    room = np.sum(table[:, adts.END] - table[:, adts.HEAD] + channels * MOST_BITS_A_CHANNEL // 8)
    out, lengths = np.zeros(room + PADDING, np.uint8), np.zeros(len(rows), np.int64)
    wanted = _Wanted(*map(np.ascontiguousarray, (new.values, new.books, new.side)))
    scratch, spare = s.Scratch.new(track.profile), s.spare_frame(channels)
    plan = np.zeros_like(scratch.books)
    _write_frames(track.data, table, wanted, scratch, spare, plan, out, lengths)
    for k in np.flatnonzero(lengths < 0):
        # Name the value that grew most, in the channel that did.
        before, after = (np.log2(1.0 + abs(frames.values[k])) for frames in (old, new))
        growth = after - before + (new.values[k] != old.values[k])
        if lengths[k] == s.BAD_TOOL:
            growth *= old.books[k].repeat(4, axis=-1) == 0
        channel = int(growth.sum(axis=1).argmax())
        _refuse(numbers[k], channel, growth[channel].argmax(), _REFUSALS[lengths[k]], stream)
    ends = np.cumsum(lengths).tolist()
    return [out[a:b].tobytes() for a, b in zip([0, *ends], ends, strict=False)]


def rewrite(
    stream: Stream, frames: Frames, wanted: Frames | np.ndarray, numbers: np.ndarray | None = None
) -> tuple[bytes, np.ndarray]:
    """The track's data with `wanted` in place of `frames`, and each frame's growth in bytes.

    Args:
        stream: The track.
        frames: All of its frames, as parsed.
        wanted: New values, or `frames` with new values, books or pulse amplitudes. A band gets a
            wider book where its values need one.
        numbers: What a refusal calls each frame, if not its place in the track.
    """
    new = wanted if isinstance(wanted, Frames) else frames.with_values(wanted)
    if new.values.shape != frames.values.shape or new.values.dtype != np.int16:
        raise ValueError(f"values must be int16 of shape {frames.values.shape}")
    changed = np.zeros(len(frames), bool)
    for before, after in zip(frames.arrays[:3], new.arrays[:3], strict=True):
        if after is not before:
            changed |= (after != before).reshape(len(frames), -1).any(axis=1)
    rows, track = np.flatnonzero(changed), stream.track

    def work(part: np.ndarray) -> list[bytes]:
        names = part if numbers is None else numbers[part]
        return _batch(stream, frames[part], new[part], part, names)

    batches = ordered_map(work, (rows[at : at + _BATCH] for at in range(0, len(rows), _BATCH)))
    written = [frame for batch in batches for frame in batch]
    growth, data = np.zeros(len(frames), np.int64), track.data.data
    pieces: list[bytes | memoryview] = []
    done = 0
    spans = track.frames[rows][:, [adts.HEAD, adts.END]].tolist()
    for k, (head, end), frame in zip(rows, spans, written, strict=True):
        pieces += [data[done:head], frame]
        growth[k], done = len(frame) - (end - head), end
    return b"".join([*pieces, data[done:-PADDING]]), growth
