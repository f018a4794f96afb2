"""Refusing an MP4 whose tables promise too much, before FFmpeg builds an index of it."""

from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from keras_steg.containers import mp4
from keras_steg.containers.content import FileBytes
from keras_steg.containers.piece import limit_frames
from keras_steg.errors import InputError

# A table can give any number of samples one size. FFmpeg then spends 100 bytes on each.
_MOST_UNLISTED = 500_000
_MOST_LISTED = 1_900_000  # 12 hours at 44.1 kHz
_SAMPLED = 1 << 20  # bytes of a list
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


def _require_listed_samples(content: FileBytes, box: mp4.Span, count: int, bits: int) -> None:
    """A long recording that was cut short lists more than is there too, so this limit is wider."""
    if count > _MOST_LISTED:
        width = {4: 1, 8: 1, 16: 2}.get(bits, 4)
        data = content[box[0] + 12 : min(box[1], box[0] + 12 + _SAMPLED)]
        mean = np.frombuffer(data, f">u{width}", len(data) // width).sum() * width / len(data)
        if bits == 4 or mean < _SMALLEST_FRAME or count * mean > 2 * len(content):
            _refuse(count)


def _refuse(count: float) -> NoReturn:
    raise InputError(f"its tables promise {count:,.0f} samples, more than the file holds")


def _unlisted(content: FileBytes) -> Iterator[tuple[float, float]]:
    """The index entries that each table promises without listing them, and their least bytes."""
    for track in mp4.find(content, b"moov", b"trak"):
        handlers = mp4.find(content, b"mdia", b"hdlr", within=track)
        is_sound = any(content[body + 8 : body + 12] == b"soun" for body, _ in handlers)
        for table in mp4.find(content, *mp4.SAMPLE_TABLE, within=track):
            if is_sound and _is_pcm(content, table):
                samples = _samples_in_chunks(content, table)
                yield samples / _PCM_AN_ENTRY, samples
                continue
            for kind, _, body, end in mp4.boxes(content, *table):
                if kind not in (b"stsz", b"stz2"):
                    continue
                _, field, count = _words(content, (body, end), 3)
                size, bits = (field, 32) if kind == b"stsz" else (0, field & 0xFF)
                limit_frames(count)
                if size or count * max(bits, 4) > 8 * (end - body):
                    yield count, count * (size if size >= _SMALLEST_FRAME else len(content))
                else:
                    _require_listed_samples(content, (body, end), count, bits)
    for box in mp4.find(content, b"moof", b"traf", b"trun"):
        flags, count = _words(content, box, 2)
        if not flags & _PER_SAMPLE_FIELDS or 4 * count > box[1] - box[0]:
            yield count, count * _SMALLEST_FRAME


def require_plausible(content: FileBytes) -> None:
    count, size = np.sum([(0.0, 0.0), *_unlisted(content)], axis=0)
    if count > _MOST_UNLISTED and size > len(content):
        _refuse(count)
