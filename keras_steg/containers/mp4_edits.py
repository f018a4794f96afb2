"""MP4 edit lists, which say what part of a track is played."""

import struct
from typing import Any

import numpy as np

from keras_steg.containers import mp4
from keras_steg.containers.content import FileBytes

# An encoder's delay and padding, which is what edit lists are for, come to a few frames.
_ORDINARY_HIDDEN_FRAMES = 8
_MOST_EDITS = 10_000


def _time_scale(content: FileBytes, header: mp4.Span) -> int:
    at = header[0] + (20 if content[header[0] : header[0] + 1] == b"\1" else 12)
    return int.from_bytes(content[at : at + 4])


def hidden_frames(content: FileBytes, stream: Any) -> int:
    """How many of a track's frames are trimmed away, beyond an encoder's delay and padding."""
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
        return 0  # no edit list, or none that a player could follow
    entries, is_open_ended = stream.index_entries, mp4.is_fragmented(content)
    times = np.fromiter((entry.timestamp for entry in entries), float, len(entries))
    times -= times[:1]
    hidden = np.ones(len(times), bool)
    for duration, start in edits:
        if start >= 0:
            stop = start + duration * scale if duration and not is_open_ended else np.inf
            hidden[slice(*np.searchsorted(times, [start, stop]))] = False
    runs = np.diff(np.flatnonzero(np.diff(hidden, prepend=False, append=False)).reshape(-1, 2))
    return int(runs[runs > _ORDINARY_HIDDEN_FRAMES].sum())
