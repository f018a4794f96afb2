"""The bytes that lie outside a container's structure, or in its padding."""

import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from keras_steg.containers import flv, matroska, mp4_unplayed, transport
from keras_steg.containers.content import FileBytes
from keras_steg.containers.unplayed import Place, Unplayed, unexplained

TAIL = Place("after the container's end", is_last=True)
OPEN_TAIL = replace(TAIL, may_be_frames=True)
VOID = Place("in a void element", fewest=256)
_END = Place("at the file's end", is_last=True)
_ZIP_END = struct.Struct("<4s8xII2x")
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
# How the identifiers of ASF's header, data and four kinds of index begin.
_ASF_OBJECTS = bytes.fromhex("3026b275 3626b275 90080033 d329e2d6 f803b1fe d03fb73c")
Stretches = Iterator[tuple[Place, int, int]]


def _matroska(content: FileBytes) -> Stretches:
    last, place = 0, TAIL
    for kind, body, end in matroska.elements(content):
        last = max(last, end or body)
        if end is None:
            place = OPEN_TAIL
        elif kind == matroska.VOID:
            yield VOID, body, min(end, len(content))
    yield place, last, len(content)


def _transport(content: FileBytes) -> Stretches:
    end, spacing = transport.packets_end(content)
    rest = len(content) - end
    if rest < spacing and b"G" in content[end : end + 5 : 4]:
        return  # a packet that was cut
    # Packets that were overwritten would leave just as many bytes.
    place = OPEN_TAIL if rest % spacing else replace(TAIL, fewest_random=np.inf)
    yield place, end, len(content)


def _flv(content: FileBytes) -> Stretches:
    yield OPEN_TAIL, flv.tags_end(content), len(content)


def _riff(content: FileBytes) -> Stretches:
    at = 0
    while _CHUNK_NAME.fullmatch(content[at : at + 4]):
        size = int.from_bytes(content[at + 4 : at + 8], "little")
        if at and content[at : at + 4] != b"RIFF" and at + 8 + size > len(content):
            break
        at += 8 + size + size % 2
    yield TAIL, at, len(content)


def _asf(content: FileBytes) -> Stretches:
    at = 0
    while len(head := content[at : at + 24]) == 24 and _ASF_OBJECTS.find(head[:4]) % 4 == 0:
        at += max(int.from_bytes(head[16:], "little"), 24)
    yield TAIL, at, len(content)


def _caf(content: FileBytes) -> Stretches:
    at = 8
    while _CHUNK_NAME.fullmatch(content[at : at + 4]):
        size = int.from_bytes(content[at + 4 : at + 12])
        if content[at : at + 4] != b"data" and at + 12 + size > len(content):
            break
        at += 12 + size
    yield TAIL, at, len(content)


_LAYOUTS: dict[str, Callable[[FileBytes], Stretches]] = {
    "asf": _asf,
    "avi": _riff,
    "caf": _caf,
    "flv": _flv,
    "live_flv": _flv,
    "matroska,webm": _matroska,
    "mpegts": _transport,
    "wav": _riff,
}


def _closing_zip(content: FileBytes) -> list[Unplayed]:
    """A zip archive is known by its last bytes, even behind a file that was cut short."""
    record = content[max(len(content) - _ZIP_END.size, 0) :].ljust(_ZIP_END.size)
    mark, directory, members = _ZIP_END.unpack(record)
    start = len(content) - _ZIP_END.size - directory - members
    if mark != b"PK\5\6" or start < 0:
        return []
    return [one for one in unexplained(content, start, len(content), _END) if one.payload]


def search(container: Any, content: FileBytes, last_packet: int) -> list[Unplayed]:
    """`last_packet` is where the last frame was found. An end before that is a damaged one."""
    found = []
    if "mp4" in container.format.name:
        found = mp4_unplayed.search(container, content)
    elif layout := _LAYOUTS.get(container.format.name):
        for place, start, end in layout(content):
            if start < end and (place is VOID or start > last_packet):
                found += unexplained(content, start, end, place)
    return found if any(one.payload for one in found) else found + _closing_zip(content)
