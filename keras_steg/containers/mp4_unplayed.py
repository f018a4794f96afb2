"""Bytes of an MP4 file that no player reaches."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from keras_steg.containers import mp4
from keras_steg.containers.content import FileBytes
from keras_steg.containers.payloads import FEWEST_RANDOM, is_even
from keras_steg.containers.unplayed import Place, Unplayed, unexplained

# Muxers leave their names, and a few bytes of box headers, in these places.
FREE = Place("in a free box", fewest=64)
FOREIGN = Place("in an unknown box", fewest=64, fewest_random=256)
EXTENSION = replace(FOREIGN, name="in an extension box", fewest_random=4096)
# Less than this of a dropped audio frame would pass for random.
LOOSE = Place(
    "of media data that no track holds", fewest=32, fewest_random=2048, may_be_frames=True
)
TAIL = Place("after the last box", is_last=True)
_TAIL_OF_DAMAGE = replace(TAIL, fewest_random=np.inf)
_FEW_GAPS = 2
_LABEL = 256
_HOLDING_FREE = (b"moov", b"trak", b"udta", b"meta")
_BOX_NAME = re.compile(rb"[\w \xa9]{4}")
_TRAILER_SEARCH = 1 << 26


def search(container: Any, content: FileBytes) -> list[Unplayed]:
    """The bytes that belong to no box that players read, or to no track."""
    samples = np.concatenate([mp4.samples(stream) for stream in container.streams])
    samples = samples[np.argsort(samples[:, 0], kind="stable")]
    starts, ends = samples[:, 0], np.maximum.accumulate(samples.sum(axis=1))
    is_fragmented = mp4.is_fragmented(content)
    has_video = any(stream.frames > 1 for stream in container.streams.video)
    found: list[Unplayed] = []
    for place, body, end in _stretches(content):
        # FFmpeg's index of fragments may be incomplete.
        if end - body < place.fewest or (place is LOOSE and is_fragmented):
            continue
        # A damaged size can put samples into any of these places.
        first, last = np.searchsorted(ends, body, "right"), np.searchsorted(starts, end)
        gaps = np.column_stack(
            [np.append(body, ends[first:last]), np.append(starts[first:last], end)]
        )
        gaps = gaps[gaps[:, 1] - gaps[:, 0] >= place.fewest]
        # A track that was removed or damaged leaves its frames all through the file.
        is_interleaved = has_video or len(gaps) > _FEW_GAPS
        for start, stop in gaps.tolist():
            here, is_inner = place, body < start and stop < end
            # Video is as even as ciphertext, but each of its frames has a length first.
            is_video = (is_interleaved and is_inner) or content[start : start + 2] < b"\0\x20"
            if first < last and (place is not LOOSE or is_video):
                here = replace(place, fewest_random=np.inf)
            found += unexplained(content, start, stop, here)
    return [one for one in found if one.payload or _is_worth_a_note(one)]


def _is_worth_a_note(found: Unplayed) -> bool:
    """An extension box is the standard's place for a vendor's data, such as XMP."""
    if found.place in (FREE, FOREIGN):
        return found.size >= _LABEL
    return found.place is not EXTENSION


def _stretches(content: FileBytes) -> Iterator[tuple[Place, int, int]]:
    explained, is_sound = 0, True
    for kind, at, body, end in mp4.boxes(content, 0, len(content)):
        is_whole = int.from_bytes(content[at : at + 4]) in (end - at, 1)
        if kind not in mp4.TOP_LEVEL and not (is_whole and _BOX_NAME.fullmatch(kind)):
            break
        explained, is_sound = end, kind != b"moov" or _is_sound(content, body, end)
        if kind == b"mdat":
            yield LOOSE, body, end
        elif kind == b"uuid":
            yield EXTENSION, body + 16, end
        elif kind not in mp4.TOP_LEVEL:
            yield FOREIGN, body, end
        else:
            yield from _free_boxes(content, kind, body, end, depth=0)
    yield (
        TAIL if is_sound else _TAIL_OF_DAMAGE,
        _after_samsung_trailer(content, explained),
        len(content),
    )


def _is_sound(content: FileBytes, body: int, end: int) -> bool:
    """Whether a box ends in tables, tags or padding, and not in bytes that were overwritten."""
    last = content[max(end - FEWEST_RANDOM, body) : end]
    return not last or not is_even(last) or b"covr" in content[body:end]


def _free_boxes(
    content: FileBytes, kind: bytes, body: int, end: int, depth: int
) -> Iterator[tuple[Place, int, int]]:
    if kind in (b"free", b"skip", b"wide"):
        yield FREE, body, end
    elif kind in _HOLDING_FREE and depth < len(_HOLDING_FREE):
        has_version = kind == b"meta" and content[body : body + 4] == bytes(4)
        for inner, _, first, last in mp4.boxes(content, body + 4 if has_version else body, end):
            yield from _free_boxes(content, inner, first, last, depth + 1)


def _after_samsung_trailer(content: FileBytes, start: int) -> int:
    """It ends in a directory of its records: `SEFH`, entries, their length and `SEFT`."""
    data = content[start : start + _TRAILER_SEARCH]
    end = data.rfind(b"SEFT")
    directory = end - 4 - int.from_bytes(data[max(end - 4, 0) : end], "little")
    if end < 0 or directory < 0 or not data.startswith(b"SEFH", directory):
        return start
    return start + end + 4
