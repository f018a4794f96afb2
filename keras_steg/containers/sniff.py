"""Telling media files from text by their first bytes, without loading a decoder."""

from pathlib import Path

EXTENSIONS = frozenset({".aac", ".adts", ".m4a", ".m4b", ".m4p", ".m4r", ".loas", ".latm"})
CONTAINERS = EXTENSIONS | {".flv", ".m4v", ".mka", ".mkv", ".mov", ".mp4", ".ts"}
_BOXES = (b"ftyp", b"moov", b"mdat", b"styp", b"moof", b"free", b"wide", b"skip")
_MAGIC = (
    b"ID3\2", b"ID3\3", b"ID3\4", b"FLV\1", b"OggS\0", b"fLaC\0", b"fLaC\x80", b"caff\0",
    b"\x1a\x45\xdf\xa3", b"ADIF\0",
)  # fmt: skip


def looks_like_media(path: Path) -> bool:
    """Whether the file starts as audio or video does, or else is named as AAC."""
    with path.open("rb") as file:
        head = file.read(600)
    sync = int.from_bytes(head[:2], "big")
    return (
        head.startswith(_MAGIC)
        or (head[4:8] in _BOXES and head[0] < 9)
        or (head[:4] == b"RIFF" and head[8:12] in (b"WAVE", b"AVI "))
        or 0xFFE0 <= sync < 0xFFFE  # ADTS or MP3; FFFE is a UTF-16 byte-order mark
        or (sync >> 5 == 0x2B7 and b"\0" in head)  # LOAS
        or (b"GGG" in (head[0:377:188], head[4:389:192]) and b"\xff\xff" in head)  # MPEG-TS
        or path.suffix.lower() in EXTENSIONS
    )
