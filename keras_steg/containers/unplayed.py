"""Telling bytes that no decoder plays from ordinary tags and padding."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from keras_steg.aac.bits import PADDING
from keras_steg.containers import adts_search

BEFORE, BETWEEN, AFTER = "before the first frame", "between frames", "after the last frame"
FEWEST_BYTES = 8
_BLOCK = 1 << 20
_ID3V1, _APE_HEADER = 128, 32


@dataclass(frozen=True)
class Unplayed:
    """`size` bytes from the file's byte `at`. `where` completes "so many bytes ..."."""

    where: str
    size: int
    at: int


class FileBytes:
    """Slices of an open file. Unlike a memory map, it keeps nothing in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(stop - start, 0))

    def blocks(self, start: int, end: int) -> Iterator[bytes]:
        return (self[at : min(at + _BLOCK, end)] for at in range(start, end, _BLOCK))


def id3_length(head: bytes) -> int:
    """The length of the ID3v2 tag that `head` starts with, or 0."""
    return adts_search.id3_length(np.frombuffer(bytearray(head[:10] + bytes(PADDING)), np.uint8), 0)


def _leading_tag(head: bytes) -> int:
    if head.startswith(b"APETAGEX"):
        return _APE_HEADER + int.from_bytes(head[12:16], "little")
    if head.startswith(b"TAG"):
        return 227 if head.startswith(b"TAG+") else _ID3V1
    return id3_length(head)


def _trailing_tag(tail: bytes) -> int:
    if (footer := tail[-_APE_HEADER:]).startswith(b"APETAGEX"):
        return int.from_bytes(footer[12:16], "little") + _APE_HEADER * (footer[23:24] >= b"\x80")
    if tail.endswith(b"LYRICS200") and tail[-15:-9].isdigit():
        return int(tail[-15:-9]) + 15
    return _ID3V1 * tail[-_ID3V1:].startswith(b"TAG")


def _without_tags(content: FileBytes, start: int, end: int) -> tuple[int, int]:
    """A stretch less the ID3, APE and Lyrics3 tags at its ends."""
    while 0 < (size := _leading_tag(content[start : start + 16])) <= end - start:
        start += size
    while 0 < (size := _trailing_tag(content[max(end - _ID3V1, start) : end])) <= end - start:
        end -= size
    return start, end


def unexplained(
    content: FileBytes, start: int, end: int, where: str, fewest: int = FEWEST_BYTES
) -> list[Unplayed]:
    """What is left of a stretch without its tags, unless that is a run of one byte."""
    start, end = _without_tags(content, start, end)
    filler = content[start : start + 1]
    if end - start < fewest or not any(b.strip(filler) for b in content.blocks(start, end)):
        return []
    return [Unplayed(where, end - start, start)]


class Gaps:
    """Finds what lies around the frames of a bare stream.

    Without `content` the stream came out of a container, which leaves only gaps between frames.
    """

    def __init__(self, content: FileBytes | None) -> None:
        self._content, self._end = content, 0

    def before(self, spans: np.ndarray) -> tuple[Unplayed, ...]:
        """Up to the last of the next frames, which are rows of start and end."""
        found: list[Unplayed] = []
        gaps = np.column_stack([np.append(self._end, spans[:, 1])[:-1], spans[:, 0]])
        for start, end in gaps[gaps[:, 1] - gaps[:, 0] >= FEWEST_BYTES].tolist():
            if not start:
                found += unexplained(self._content, 0, end, BEFORE) if self._content else []
                continue
            # Here a run of one byte is not padding, but frames that were wiped out.
            start, end = _without_tags(self._content, start, end) if self._content else (start, end)
            found += [Unplayed(BETWEEN, end - start, start)] * (end - start >= FEWEST_BYTES)
        self._end = int(spans[:, 1].max(initial=self._end))
        return tuple(found)

    def rest(self) -> tuple[Unplayed, ...]:
        if not self._content:
            return ()
        return tuple(unexplained(self._content, self._end, len(self._content), AFTER))
