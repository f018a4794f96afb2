"""The bytes that lie outside a container's structure, or in its padding."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from keras_steg.containers import flv, matroska, mp4_unplayed, transport
from keras_steg.containers.content import FileBytes
from keras_steg.containers.unplayed import Place, Unplayed, unexplained

TAIL = Place("after the container's end")
# Where no header gives the length, an overwritten end looks like an addition.
OPEN_TAIL = replace(TAIL, may_be_damage=True)
VOID = Place("in a void element", fewest=256, may_hold_media=True)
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
    fills_packets = rest % spacing == 0
    yield (
        replace(OPEN_TAIL, fewest_random=np.inf) if fills_packets else OPEN_TAIL,
        end,
        len(content),
    )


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


def search(container: Any, content: FileBytes, last_packet: int) -> list[Unplayed]:
    """`last_packet` is where the last frame was found. An end before that is a damaged one."""
    if "mp4" in container.format.name:
        return mp4_unplayed.search(container, content)
    if not (layout := _LAYOUTS.get(container.format.name)):
        return []
    return [
        found
        for place, start, end in layout(content)
        if start < end and (place is VOID or start > last_packet)
        for found in unexplained(content, start, end, place)
    ]
