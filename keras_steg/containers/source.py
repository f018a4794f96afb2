"""Getting a file's AAC tracks out of whatever holds them, or saying why not."""

from collections.abc import Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from keras_steg.aac.stream import Stream
from keras_steg.containers import latm, mp4
from keras_steg.containers.adts_file import adts_pieces
from keras_steg.containers.demux import ENCRYPTED, container_pieces
from keras_steg.containers.media import aac_streams, open_media
from keras_steg.containers.piece import CUT_SHORT, Piece, stream_of
from keras_steg.containers.sniff import CONTAINERS, EXTENSIONS
from keras_steg.containers.unplayed import FileBytes, Gaps, id3_length
from keras_steg.errors import InputError, UnsupportedError, WrongKindError, naming

MAX_BYTES = 1 << 30  # of a track that is held whole
PIECE_BYTES = 1 << 20
MAX_TRACKS = 64
_TOO_LARGE = f"the audio is larger than the limit of {MAX_BYTES >> 30} GiB"
_RAW_LATM = b"\x20\x00"  # how a first AudioMuxElement of one stream starts


def read_track(path: Path) -> Piece:
    """The first AAC track, whole."""
    found = pieces(path, whole=True)
    track = next(found)
    if next(found, None):
        raise UnsupportedError(_TOO_LARGE, path)
    return track


def open_stream(path: str | PathLike[str]) -> Stream[Piece]:
    """The first AAC track, ready to parse."""
    return stream_of(read_track(Path(path)), Path(path))


def count_tracks(path: Path) -> int:
    """How many tracks to ask `pieces` for. It is 1 where that will say what is wrong."""
    with path.open("rb") as file:
        if _is_adts(_head(FileBytes(file))):
            return 1
    try:
        with open_media(path) as container:
            count = len(aac_streams(container))
    except InputError:
        return 1
    if count > MAX_TRACKS:
        raise UnsupportedError(f"has more than the limit of {MAX_TRACKS} AAC tracks", path)
    return max(count, 1)


def pieces(path: Path, number: int = 0, whole: bool = False) -> Iterator[Piece]:
    """The `number`-th AAC track, from 0, in pieces of about a megabyte."""
    with naming(path), path.open("rb") as file:
        yield from _pieces(path, FileBytes(file), number, whole)


def _head(content: FileBytes) -> bytes:
    """The first bytes after any tags."""
    start = 0
    while length := id3_length(content[start : start + 10]):
        start += length
    return content[start : start + 4]


def _is_adts(head: bytes) -> bool:
    return int.from_bytes(head[:2]) & 0xFFF6 == 0xFFF0


def _pieces(path: Path, content: FileBytes, number: int, whole: bool) -> Iterator[Piece]:
    if not len(content):
        raise InputError("the file is empty")
    head, suffix, size = _head(content), path.suffix.lower(), MAX_BYTES if whole else PIECE_BYTES
    if head == b"ADIF":
        raise UnsupportedError("AAC in ADIF framing is not supported")
    is_named_bare = suffix in (".aac", ".adts", ".latm", ".loas")
    if is_named_bare and head[:2] == _RAW_LATM:
        raise UnsupportedError("LATM without LOAS framing is not supported")
    is_loas = bool(latm.SYNC.match(head)) or (suffix in (".latm", ".loas") and not _is_adts(head))
    if not _is_adts(head) and not is_loas:
        found = _container(path, content, number, size)
        try:
            if isinstance(first := next(found), Piece):
                return chain([first], found)
            is_loas = first == "loas"
        except WrongKindError as error:
            if suffix not in EXTENSIONS:
                raise
            raise UnsupportedError(error.cause) from None
        except InputError as error:
            if isinstance(error, UnsupportedError) or not is_named_bare:  # it may start with damage
                raise
    if whole and len(content) > size:
        raise UnsupportedError(_TOO_LARGE)
    if is_loas:
        return latm.latm_pieces(content.blocks(0, len(content)), size, Gaps(content))
    return adts_pieces(content, size)


def _container(path: Path, content: FileBytes, number: int, size: int) -> Iterator[Any]:
    """The pieces, or else FFmpeg's name for the bare framing that it finds."""
    encrypted = mp4.encrypted_media(content)
    if "audio" in encrypted:
        raise UnsupportedError(ENCRYPTED)
    cut_short = content[4:8] == b"ftyp" and mp4.is_cut_short(content)
    try:
        with open_media(path) as container:
            if container.format.name in ("aac", "loas"):
                yield container.format.name
            else:
                yield from container_pieces(container, content, number, size, size < MAX_BYTES)
    except UnsupportedError:
        raise
    except InputError as error:
        if encrypted:
            raise UnsupportedError("has an encrypted video track and cannot be opened") from error
        may_be_aac = cut_short or path.suffix.lower() in CONTAINERS
        kind = InputError if may_be_aac else WrongKindError
        raise kind(CUT_SHORT if cut_short else error.cause) from error
