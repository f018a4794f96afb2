"""Bytes of an MP4 file that no player reaches."""

import struct
from typing import Any

import numpy as np

from keras_steg.containers import mp4
from keras_steg.containers.unplayed import FileBytes, Unplayed, unexplained

# Muxers leave their names, and a few bytes of box headers, in these places.
_FEWEST_FREE, _FEWEST_LOOSE = 256, 32
# An encoder's delay and padding, which is what edit lists are for, come to a few frames.
_ORDINARY_HIDDEN_FRAMES = 8
_MOST_EDITS = 10_000


def search(
    container: Any, stream: Any, content: FileBytes, whole_file: bool
) -> tuple[Unplayed, ...]:
    """The frames that `stream`'s edit list hides and, for the `whole_file`, bytes of no track."""
    found = _outside_boxes(content) if whole_file else []
    if not mp4.is_fragmented(content):
        found += _hidden_by_edits(content, stream)
        found += _outside_samples(content, container) if whole_file else []
    return tuple(found)


def _outside_boxes(content: FileBytes) -> list[Unplayed]:
    found, explained = [], 0
    for kind, at, body, end in mp4.boxes(content, 0, len(content)):
        if kind in mp4.TOP_LEVEL:
            found += unexplained(content, explained, at, "in an unknown box") if at else []
            explained = end
        if kind in (b"free", b"skip"):
            found += unexplained(content, body, end, "in a free box", _FEWEST_FREE)
    return found + unexplained(content, explained, len(content), "after the last box")


def _samples(stream: Any) -> np.ndarray:
    """Rows of position and size."""
    entries = stream.index_entries
    return np.fromiter(((e.pos, e.size) for e in entries), (np.int64, 2), len(entries))


def _outside_samples(content: FileBytes, container: Any) -> list[Unplayed]:
    samples = np.concatenate([_samples(stream) for stream in container.streams])
    samples = samples[np.argsort(samples[:, 0], kind="stable")]
    starts, ends = samples[:, 0], np.maximum.accumulate(samples.sum(axis=1))
    found = []
    for body, end in mp4.find(content, b"mdat"):
        inside = slice(*np.searchsorted(starts, [body, end]))
        gaps = np.column_stack([np.append(body, ends[inside]), np.append(starts[inside], end)])
        for first, last in gaps[gaps[:, 1] - gaps[:, 0] >= _FEWEST_LOOSE].tolist():
            found += unexplained(content, first, last, "of media data that no track holds")
    return found


def _time_scale(content: FileBytes, header: mp4.Span) -> int:
    at = header[0] + (20 if content[header[0] : header[0] + 1] == b"\1" else 12)
    return int.from_bytes(content[at : at + 4])


def _hidden_by_edits(content: FileBytes, stream: Any) -> list[Unplayed]:
    try:
        track = list(mp4.find(content, b"moov", b"trak"))[stream.index]
        ((body, end),) = mp4.find(content, b"edts", b"elst", within=track)
        (movie,), (media,) = (
            mp4.find(content, b"moov", b"mvhd"),
            mp4.find(content, b"mdia", b"mdhd", within=track),
        )
        scale = _time_scale(content, media) / _time_scale(content, movie)
        form = struct.Struct(">Qq4x" if content[body : body + 1] == b"\1" else ">Ii4x")
        edits = form.iter_unpack(content[body + 8 : min(end, body + 8 + _MOST_EDITS * form.size)])
    except (ValueError, IndexError, ZeroDivisionError, struct.error):
        return []  # no edit list, or none that a player could follow
    entries = stream.index_entries
    times = np.fromiter((entry.timestamp for entry in entries), float, len(entries))
    times -= times[:1]
    hidden = np.ones(len(times), bool)
    for duration, start in edits:
        if start >= 0:
            stop = start + duration * scale if duration else np.inf
            hidden[slice(*np.searchsorted(times, [start, stop]))] = False
    runs = np.flatnonzero(np.diff(hidden, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [
        Unplayed(
            "in frames that an edit list hides",
            sum(entries[k].size for k in range(first, last)),
            entries[first].pos,
        )
        for first, last in runs
        if last - first > _ORDINARY_HIDDEN_FRAMES
    ]
