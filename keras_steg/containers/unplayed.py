"""Bytes that no decoder plays, less the tags, padding and leftovers of ordinary writers."""

import re
from dataclasses import dataclass, replace

import numpy as np

from keras_steg.containers.content import FileBytes
from keras_steg.containers.payloads import FEWEST_RANDOM, Payload, payload_between
from keras_steg.containers.tags import without_tags

FEWEST_BYTES = 8
_LOAS_SYNC = 0x2B7
_MARKER = 64  # bytes that may stand before a payload
_SAMPLE = 1 << 16
# Recorders write their index again and again, and leave the old ones where they were.
_STALE_BOXES = re.compile(
    rb"\0...(?:hoov|moov|mvhd|trak|tkhd|mdia|stbl|st[cst][ocsz]|co64|udta|ilst|data|free|skip|mdat"
    rb"|wide|moof|ftyp)",
    re.DOTALL,
)
_ZEROS_OF_A_TABLE = 0.3
_TEXT = re.compile(rb"[\t\n\r -~]{24}|(?:[\t\n\r -~]\0){24}")


@dataclass(frozen=True)
class Place:
    """A kind of place for unplayed bytes, and how readily they count there.

    Attributes:
        name: Completes "so many bytes ...".
        fewest: Fewer bytes than this are not worth a word.
        fewest_random: Fewer random bytes than this are no payload.
        is_last: It runs to the file's end, so a payload may follow what a writer left there.
            Elsewhere, random bytes that start midway are a hole in the padding.
        may_be_frames: No header marks it off, so overwritten frames would end up here.
    """

    name: str
    fewest: int = FEWEST_BYTES
    fewest_random: float = FEWEST_RANDOM
    is_last: bool = False
    may_be_frames: bool = False


BEFORE = Place("before the first frame", fewest_random=np.inf)
BETWEEN = Place("between frames", fewest_random=np.inf)
AFTER = Place("after the last frame", is_last=True, may_be_frames=True)


@dataclass(frozen=True)
class Unplayed:
    """`size` bytes from the file's byte `at`."""

    place: Place
    size: int
    at: int
    payload: Payload | None = None


def _is_structure(data: bytes) -> bool:
    """Boxes, or a table of small numbers that has lost its box."""
    data = data.strip(b"\0")
    if _STALE_BOXES.search(b"\0\0\0\0" + data):
        return True
    return data.count(0) >= _ZEROS_OF_A_TABLE * len(data) and not _TEXT.search(data)


def unexplained(content: FileBytes, start: int, end: int, place: Place) -> list[Unplayed]:
    """What is left of a stretch without its tags, unless that is padding or structure."""
    start, end = without_tags(content, start, end)
    filler = content[start : start + 1]
    if end - start < place.fewest or not any(b.strip(filler) for b in content.blocks(start, end)):
        return []
    payload = payload_between(content, start, end, place.fewest_random)
    if payload and not (payload.is_named or place.is_last or payload.at - start <= _MARKER):
        payload = None
    if not payload and _is_structure(content[start : min(end, start + _SAMPLE)]):
        return []
    return [Unplayed(place, end - start, start, payload)]


def _is_cut(rest: bytes) -> bool:
    """Whether these bytes are the first part of a LOAS element."""
    header = int.from_bytes(rest[:3])
    return header >> 13 == _LOAS_SYNC and len(rest) < 3 + (header & 0x1FFF)


class Gaps:
    """Finds what lies around the frames of a bare stream.

    Without `content` the stream came out of a container, which leaves only gaps between frames.
    """

    def __init__(self, content: FileBytes | None) -> None:
        self._content, self._head, self._end, self._longest = content, 0, 0, 0

    def before(self, spans: np.ndarray) -> tuple[Unplayed, ...]:
        """Up to the last of the next frames, which are rows of start and end."""
        found: list[Unplayed] = []
        self._longest = int((spans[:, 1] - spans[:, 0]).max(initial=self._longest))
        gaps = np.column_stack([np.append(self._end, spans[:, 1])[:-1], spans[:, 0]])
        for start, end in gaps[gaps[:, 1] - gaps[:, 0] >= FEWEST_BYTES].tolist():
            found += self._between(start, end) if start else self._leading(end)
        self._head = int(spans[:, 0].max(initial=self._head))
        self._end = int(spans[:, 1].max(initial=self._end))
        return tuple(found)

    def _leading(self, end: int) -> list[Unplayed]:
        """A capture starts in the middle of a frame."""
        if not (content := self._content):
            return []
        return [
            one
            for one in unexplained(content, 0, end, BEFORE)
            if one.payload or one.size > 2 * self._longest or _TEXT.search(content[one.at : end])
        ]

    def _between(self, start: int, end: int) -> list[Unplayed]:
        """Here a run of one byte is not padding, but frames that were wiped out."""
        payload = None
        if self._content:
            start, end = without_tags(self._content, start, end)
            payload = payload_between(self._content, start, end, BETWEEN.fewest_random)
        return (
            [Unplayed(BETWEEN, end - start, start, payload)] if end - start >= FEWEST_BYTES else []
        )

    def rest(self) -> tuple[Unplayed, ...]:
        """A last frame that was cut, or whose header is damaged, is no payload."""
        if not (content := self._content):
            return ()
        if len(content) - self._end < 2 * self._longest and _is_cut(content[self._end :]):
            return ()
        found = unexplained(content, self._end, len(content), AFTER)
        return tuple(replace(one, payload=None) if self._is_frame(one) else one for one in found)

    def _is_frame(self, found: Unplayed) -> bool:
        """Whether random bytes start with most of the last header, as a damaged one would."""
        if not self._content or not found.payload or found.payload.is_named:
            return False
        last, next_ = (self._content[at : at + 3] for at in (self._head, found.at))
        return sum(a == b for a, b in zip(last, next_, strict=False)) >= 2
