"""The little of MP4's box structure that PyAV does not offer.

FFmpeg's muxer drops the tags and tracks that it does not know. Replacing samples inside the
original file keeps all of them.
"""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from keras_steg.containers.content import FileBytes
from keras_steg.errors import InputError

Buffer = bytes | bytearray | FileBytes
Span = tuple[int, int]
SAMPLE_TABLE = (b"mdia", b"minf", b"stbl")
TOP_LEVEL = frozenset(
    b"PICT emsg free ftyp mdat meco meta mfra moof moov pdin pnot prft sidx skip ssix styp udta "
    b"uuid wide".split()
)
ENCRYPTED_ENTRIES = {b"enca": "audio", b"drms": "audio", b"aavd": "audio", b"encv": "video"}


def boxes(data: Buffer, at: int, end: int) -> Iterator[tuple[bytes, int, int, int]]:
    """The type, first byte, first body byte and end of each box, as far as they are sound."""
    while at + 8 <= end:
        size, kind = struct.unpack(">I4s", data[at : at + 8])
        body = at + (16 if size == 1 else 8)
        size = int.from_bytes(data[at + 8 : body], "big") if size == 1 else size or end - at
        if at + size < body:
            return
        yield kind, at, body, min(at + size, end)
        at += size


def find(data: Buffer, *path: bytes, within: Span | None = None) -> Iterator[Span]:
    """The bodies of the boxes at `path`."""
    for kind, _, body, end in boxes(data, *(within or (0, len(data)))):
        if kind == path[0]:
            yield from find(data, *path[1:], within=(body, end)) if path[1:] else [(body, end)]


def encrypted_media(data: Buffer) -> set[str]:
    """Which of `audio` and `video` have an encrypted track."""
    descriptions = find(data, b"moov", b"trak", *SAMPLE_TABLE, b"stsd")
    entries = (box[0] for body, end in descriptions for box in boxes(data, body + 8, end))
    return {ENCRYPTED_ENTRIES[kind] for kind in entries if kind in ENCRYPTED_ENTRIES}


def changes_config(data: Buffer) -> bool:
    """Whether a track has several sample descriptions."""
    descriptions = find(data, b"moov", b"trak", *SAMPLE_TABLE, b"stsd")
    return any(int.from_bytes(data[body + 4 : body + 8]) > 1 for body, _ in descriptions)


def samples(stream: Any) -> np.ndarray:
    """Rows of position and size, from FFmpeg's index of a track."""
    entries = stream.index_entries
    return np.fromiter(((e.pos, e.size) for e in entries), (np.int64, 2), len(entries))


def is_fragmented(data: Buffer) -> bool:
    return any(find(data, b"moov", b"mvex"))


def is_cut_short(data: Buffer) -> bool:
    """Whether the last box claims more bytes than the file has."""
    last = [
        at
        for kind, at, _, end in boxes(data, 0, len(data))
        if end == len(data) and kind in TOP_LEVEL
    ]
    return bool(last) and last[0] + int.from_bytes(data[last[0] : last[0] + 4], "big") > len(data)


def replace_samples(
    data: bytes, track: int, positions: np.ndarray, sizes: np.ndarray, samples: list[bytes]
) -> bytes | None:
    """The file with new samples for those of the `track`-th track at `positions`.

    Returns None where sizes change and the layout has no plain table of them, as in a fragmented
    file. The caller then remuxes.
    """
    growth = np.array([len(sample) for sample in samples]) - sizes
    if np.any(positions[1:] < (positions + sizes)[:-1]):
        return None
    edited = bytearray(data)
    try:
        if growth.any() and not _mend_tables(edited, track, positions, growth):
            return None
    except (ValueError, IndexError, struct.error) as error:
        raise InputError(f"the MP4 sample tables are damaged ({error})") from error
    kept = zip([0, *(positions + sizes)], [*positions, len(data)], strict=True)
    pieces = zip((edited[a:b] for a, b in kept), [*samples, b""], strict=True)
    return b"".join(piece for pair in pieces for piece in pair)


def _mend_tables(data: bytearray, track: int, positions: np.ndarray, growth: np.ndarray) -> bool:
    """Update sample sizes, every track's chunk offsets and the `mdat` sizes, in place."""
    tracks = list(find(data, b"moov", b"trak"))
    size_tables = list(find(data, *SAMPLE_TABLE, b"stsz", within=tracks[track]))
    if len(size_tables) != 1 or is_fragmented(data):
        return False
    constant, count = struct.unpack_from(">II", data, size_tables[0][0] + 4)
    if constant or count < len(growth) or len(data) + growth.sum() >= 1 << 32:
        return False
    sizes = np.frombuffer(data, ">u4", len(growth), size_tables[0][0] + 12)
    sizes[:] = sizes + growth

    shifts = np.concatenate([[0], np.cumsum(growth)])
    for kind, dtype in ((b"stco", ">u4"), (b"co64", ">i8")):
        for body, _ in find(data, b"moov", b"trak", *SAMPLE_TABLE, kind):
            (count,) = struct.unpack_from(">I", data, body + 4)
            offsets = np.frombuffer(data, dtype, count, body + 8)
            offsets[:] = offsets + shifts[np.searchsorted(positions, offsets)]
    for kind, at, body, end in list(boxes(data, 0, len(data))):
        field = slice(at, at + 4) if body == at + 8 else slice(at + 8, body)
        if kind == b"mdat" and (size := int.from_bytes(data[field], "big")):
            before, after = shifts[np.searchsorted(positions, [body, end])]
            data[field] = (size + int(after - before)).to_bytes(field.stop - field.start, "big")
    return True
