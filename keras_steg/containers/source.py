"""Getting a file's AAC tracks out of whatever holds them, or saying why not."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from keras_steg.aac.stream import Stream
from keras_steg.containers import flv, latm, mp4, sniff, transport
from keras_steg.containers.adts_file import adts_pieces
from keras_steg.containers.content import FileBytes
from keras_steg.containers.demux import ENCRYPTED, container_pieces, packet_pieces
from keras_steg.containers.media import aac_streams, codec_of, open_media
from keras_steg.containers.mp4_limits import require_plausible
from keras_steg.containers.piece import CUT_SHORT, Piece, stream_of
from keras_steg.containers.tags import after_id3
from keras_steg.containers.unplayed import Gaps
from keras_steg.errors import InputError, UnsupportedError, WrongKindError, naming

MAX_BYTES = 1 << 30  # of a track that is held whole
PIECE_BYTES = 1 << 20
MAX_TRACKS = 64
_TOO_LARGE = f"the audio is larger than the limit of {MAX_BYTES >> 30} GiB"
_RAW_LATM = b"\x20\x00"  # how a first AudioMuxElement of one stream starts
_BARE_NAMES = {".aac": "adts", ".adts": "adts", ".latm": "loas", ".loas": "loas"}
# FFmpeg's names for streams without a container. Its search for their frames is not used.
_BARE_FORMATS = {"aac": "adts", "loas": "loas"}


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
        content = FileBytes(file)
        if sniff.framing_at_start(_head(content)):
            return 1
        try:
            require_plausible(content)
            with open_media(path) as container:
                count = len(aac_streams(container)) + len(late_tracks(path, container, content))
        except InputError:
            return 1
    if count > MAX_TRACKS:
        raise UnsupportedError(f"has more than the limit of {MAX_TRACKS} AAC tracks", path)
    return max(count, 1)


def late_tracks(path: Path, container: Any, content: FileBytes) -> list[tuple[int, int]]:
    """The identifier and first byte of each AAC track that joins a transport stream midway.

    PyAV gives only the tracks that FFmpeg has seen when the file is opened.
    """
    if container.format.name != "mpegts":
        return []
    known = {stream.id for stream in container.streams.audio}
    unknown = (track for track in transport.audio_starts(content).items() if track[0] not in known)
    found = []
    for identifier, start in islice(unknown, MAX_TRACKS + 1):
        with suppress(InputError), open_media(path, "mpegts", skip_initial_bytes=start) as later:
            if any(stream.id == identifier for stream in aac_streams(later)):
                found.append((identifier, start))
    return found


def pieces(path: Path, number: int = 0, whole: bool = False) -> Iterator[Piece]:
    """The `number`-th AAC track, from 0, in pieces of about a megabyte."""
    with naming(path), path.open("rb") as file:
        yield from _pieces(path, FileBytes(file), number, whole)


def _head(content: FileBytes) -> bytes:
    """The first bytes after any tags."""
    start = after_id3(content)
    return content[start : start + sniff.HEAD]


def _pieces(path: Path, content: FileBytes, number: int, whole: bool) -> Iterator[Piece]:
    if not len(content):
        raise InputError("the file is empty")
    head, suffix, size = _head(content), path.suffix.lower(), MAX_BYTES if whole else PIECE_BYTES
    if head.startswith(b"ADIF"):
        raise UnsupportedError("AAC in ADIF framing is not supported")
    if suffix in _BARE_NAMES and head.startswith(_RAW_LATM) and not sniff.framing_within(head):
        raise UnsupportedError("LATM without LOAS framing is not supported")
    if not (framing := sniff.framing_at_start(head)):
        found = _container(path, content, number, size)
        try:
            if isinstance(first := next(found), Piece):
                return chain([first], found)
            framing = sniff.framing_within(head) or first
        except InputError as error:
            framing = _framing_instead(error, head, suffix)
    if whole and len(content) > size:
        raise UnsupportedError(_TOO_LARGE)
    if framing == "loas":
        return latm.latm_pieces(content.blocks(0, len(content)), size, Gaps(content), framing)
    return adts_pieces(content, size)


def _framing_instead(error: InputError, head: bytes, suffix: str) -> str:
    """FFmpeg may miss, or mistake, a bare stream that starts with damage or inside a frame."""
    is_foreign = isinstance(error, WrongKindError)
    if head[4:8] not in sniff.BOXES and (is_foreign or not isinstance(error, UnsupportedError)):
        if framing := sniff.framing_within(head):
            return framing
        if suffix in _BARE_NAMES and not is_foreign:
            return _BARE_NAMES[suffix]
    if is_foreign and suffix in sniff.EXTENSIONS:
        raise UnsupportedError(error.cause) from None
    raise error


def _container(path: Path, content: FileBytes, number: int, size: int) -> Iterator[Any]:
    """The pieces, or else the name of the bare framing that FFmpeg finds."""
    encrypted = mp4.encrypted_media(content)
    if "audio" in encrypted:
        raise UnsupportedError(ENCRYPTED)
    require_plausible(content)
    cut_short = content[4:8] == b"ftyp" and mp4.is_cut_short(content)
    try:
        with open_media(path) as container:
            if container.format.name in _BARE_FORMATS:
                yield _BARE_FORMATS[container.format.name]
            else:
                yield from _track(path, container, content, number, size)
    except UnsupportedError:
        raise
    except InputError as error:
        if encrypted:
            raise UnsupportedError("has an encrypted video track and cannot be opened") from error
        may_be_aac = cut_short or path.suffix.lower() in sniff.CONTAINERS
        kind = InputError if may_be_aac else WrongKindError
        raise kind(CUT_SHORT if cut_short else error.cause) from error


def _track(
    path: Path, container: Any, content: FileBytes, number: int, size: int
) -> Iterator[Piece]:
    streams, name = aac_streams(container), container.format.name
    search = number == 0 and size < MAX_BYTES
    if number < len(streams):
        yield from container_pieces(container, streams[number], content, size, search)
    elif late := late_tracks(path, container, content):
        identifier, start = late[number - len(streams)]
        with open_media(path, name, skip_initial_bytes=start) as later:
            stream = next(stream for stream in aac_streams(later) if stream.id == identifier)
            yield from container_pieces(later, stream, content, size, search)
    elif name.endswith("flv") and any(flv.aac_packets(content)):
        yield from packet_pieces(flv.aac_packets(content), None, name, size)
    else:
        codecs = [codec_of(stream) for stream in container.streams.audio]
        raise WrongKindError(f"the audio is {codecs[0]}, not AAC" if codecs else "has no audio")
