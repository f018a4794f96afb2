"""Refusing an MP4 whose tables promise too much, before FFmpeg builds an index of it."""

import numpy as np

from keras_steg.containers import mp4
from keras_steg.containers.content import FileBytes
from keras_steg.containers.piece import limit_frames
from keras_steg.errors import InputError

# A table can give any number of samples one size. FFmpeg then spends 100 bytes on each.
_MOST_UNLISTED = 500_000
_SMALLEST_FRAME = 6  # of silence
_PCM_AN_ENTRY = 1024  # FFmpeg indexes uncompressed sound in runs of this many samples
_PER_SAMPLE_FIELDS = 0xF00  # a `trun` box's flags


def _words(content: FileBytes, box: mp4.Span, count: int) -> list[int]:
    """The first 32-bit fields of a box, from its version and flags on."""
    data = content[box[0] : min(box[0] + 4 * count, box[1])].ljust(4 * count, b"\0")
    return np.frombuffer(data, ">u4").tolist()


def _is_pcm(content: FileBytes, table: mp4.Span) -> bool:
    """Such a track has one run of samples, each a tick long."""
    times = (_words(content, box, 4) for box in mp4.find(content, b"stts", within=table))
    return any(runs == 1 and ticks == 1 for _, runs, _, ticks in times)


def _samples_in_chunks(content: FileBytes, table: mp4.Span) -> float:
    offsets = (box for kind in (b"stco", b"co64") for box in mp4.find(content, kind, within=table))
    chunks = max((_words(content, box, 2)[1] for box in offsets), default=0)
    total = 0.0
    for body, end in mp4.find(content, b"stsc", within=table):
        data = content[body + 8 : end]
        first, samples, _ = np.frombuffer(data, ">u4", len(data) // 12 * 3).reshape(-1, 3).T
        total += np.diff(first.astype(float), append=chunks + 1).clip(0) @ samples
    return total


def require_plausible(content: FileBytes) -> None:
    unlisted, promised_bytes = 0.0, 0.0
    for track in mp4.find(content, b"moov", b"trak"):
        handlers = mp4.find(content, b"mdia", b"hdlr", within=track)
        is_sound = any(content[body + 8 : body + 12] == b"soun" for body, _ in handlers)
        for table in mp4.find(content, *mp4.SAMPLE_TABLE, within=track):
            for box in mp4.find(content, b"stsz", within=table):
                _, size, count = _words(content, box, 3)
                if is_sound and _is_pcm(content, table):
                    samples = _samples_in_chunks(content, table)
                    unlisted += samples / _PCM_AN_ENTRY
                    promised_bytes += samples
                    continue
                limit_frames(count)
                if size or 4 * count > box[1] - box[0]:
                    unlisted += count
                    promised_bytes += count * (size if size >= _SMALLEST_FRAME else len(content))
    for box in mp4.find(content, b"moof", b"traf", b"trun"):
        flags, count = _words(content, box, 2)
        if not flags & _PER_SAMPLE_FIELDS or 4 * count > box[1] - box[0]:
            unlisted += count
            promised_bytes += count * _SMALLEST_FRAME
    if unlisted > _MOST_UNLISTED and promised_bytes > len(content):
        raise InputError(f"its tables promise {unlisted:,.0f} samples, more than the file holds")
