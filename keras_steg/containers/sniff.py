"""Telling media from other files. Text and common formats are told without loading a decoder."""

import re
from collections.abc import Callable
from pathlib import Path

from keras_steg.containers import signatures
from keras_steg.containers.media import aac_streams, open_media
from keras_steg.errors import InputError

EXTENSIONS = frozenset({".aac", ".adts", ".m4a", ".m4b", ".m4p", ".m4r", ".loas", ".latm"})
CONTAINERS = EXTENSIONS | {".flv", ".m4v", ".mka", ".mkv", ".mov", ".mp4", ".ts"}
BOXES = (b"ftyp", b"moov", b"mdat", b"styp", b"moof", b"free", b"wide", b"skip")
_MAGIC = (
    b"ID3\2", b"ID3\3", b"ID3\4", b"FLV\1", b"OggS\0", b"fLaC\0", b"fLaC\x80", b"caff\0",
    b"\x1a\x45\xdf\xa3", b"ADIF\0",
)  # fmt: skip
HEAD = 1 << 15  # bytes that hold a part of a frame and several whole ones
_PROBED = 1 << 16
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff", b"\xef\xbb\xbf")
# FFmpeg names these for almost any bytes.
_GUESSES = ("aac", "g722", "loas", "mp3", "amr", "mpeg")
# The sync word, and the length that a header states.
_FRAMINGS: dict[str, tuple[re.Pattern[bytes], Callable[[bytes], int]]] = {
    "adts": (
        re.compile(rb"\xff[\xf0\xf1\xf8\xf9]"),
        lambda h: int.from_bytes(h[3:6]) >> 5 & 0x1FFF,
    ),
    "loas": (re.compile(rb"\x56[\xe0-\xff]"), lambda h: 3 + (int.from_bytes(h[1:3]) & 0x1FFF)),
}
_CHAIN_FRAMES, _CHAIN_BYTES = 4, 1000  # more than fits between two headers of a transport stream


def _chains(head: bytes, start: int, framing: str) -> bool:
    sync, length_of = _FRAMINGS[framing]
    at, count = start, 0
    while sync.match(head, at) and (length := length_of(head[at : at + 6])) > 6:
        at, count = at + length, count + 1
        is_all = at == len(head) < HEAD and (count >= _CHAIN_FRAMES or not start)
        if is_all or (count >= _CHAIN_FRAMES and at - start >= _CHAIN_BYTES):
            return True
    return False


def framing_at_start(head: bytes) -> str | None:
    """`adts` or `loas`, if such frames follow one another from the first byte on."""
    return next((framing for framing in _FRAMINGS if _chains(head, 0, framing)), None)


def framing_within(head: bytes) -> str | None:
    """The same from any byte on, as in a stream that was cut."""
    for framing, (sync, _) in _FRAMINGS.items():
        if any(_chains(head, found.start(), framing) for found in sync.finditer(head)):
            return framing
    return None


def looks_like_media(path: Path) -> bool:
    """Whether the file is audio or video, or else is named as AAC."""
    with path.open("rb") as file:
        head = file.read(HEAD)
    if head.startswith(_MAGIC) or (head[4:8] in BOXES and head[0] < 9):
        return True
    if path.suffix.lower() in EXTENSIONS or framing_at_start(head):
        return True
    if not _CONTROL.search(head):
        return False
    # An archive may hold audio as it is, which a probe would find.
    known = signatures.ARCHIVES_AND_DOCUMENTS | signatures.PICTURES
    if (found := signatures.first_signature(head[:300], known)) and found[0] == 0:
        return False
    if framing_within(head):
        return True
    return not head.startswith(_BYTE_ORDER_MARKS) and _is_probed_as_media(path, head)


def _is_probed_as_media(path: Path, head: bytes) -> bool:
    try:
        with open_media(path, formatprobesize=_PROBED, probesize=_PROBED) as container:
            name = container.format.name
            if name == "mp3":
                return head[0] == 0xFF
            return name not in _GUESSES or (name == "mpeg" and bool(aac_streams(container)))
    except InputError:
        return False
