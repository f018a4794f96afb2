"""Getting a file's first AAC track out of its container, or saying why not."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from keras_steg.aac import adts, mp4
from keras_steg.aac.bits import PADDING
from keras_steg.aac.config import read_config, require_supported
from keras_steg.aac.media import aac_stream, open_media
from keras_steg.aac.sniff import CONTAINERS, EXTENSIONS
from keras_steg.errors import InputError, UnsupportedError, WrongKindError

MAX_BYTES = 1 << 30
LATM = "AAC in LATM or LOAS framing is not supported"
RAW_LATM = b"\x20\x00"  # how a first AudioMuxElement of one stream starts
CUT_SHORT = "the file is cut short: its header promises more"
ENCRYPTED = "the audio track is encrypted"


@dataclass(frozen=True)
class Track:
    """Coded frames, not yet parsed.

    Attributes:
        data: An ADTS file whole, or a container's packets joined; then `PADDING` zeros.
        frames: A row a frame, with the columns of `adts`. HEAD is START where there is no header.
        profile: The audio object type.
        container: FFmpeg's name for the format, or `adts`.
        packets: For a container, each packet's position in the file and its size.
        stray: Bytes in no frame or tag.
    """

    data: np.ndarray
    frames: np.ndarray
    profile: int
    container: str = "adts"
    packets: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64))
    stray: int = 0
    cut_short: bool = False


def read_track(path: Path) -> Track:
    try:
        return _read(path)
    except InputError as error:
        raise type(error)(error.cause, path) from None


def padded(*pieces: Any) -> np.ndarray:
    return np.frombuffer(bytearray().join([*pieces, bytes(PADDING)]), np.uint8)


def _read(path: Path) -> Track:
    if not path.stat().st_size:
        raise InputError("the file is empty")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = 0
        while length := adts.id3_length(padded(content[start : start + 10]), 0):
            start += length
        head = content[start : start + 4]
        if head == b"ADIF":
            raise UnsupportedError("AAC in ADIF framing is not supported")
        if int.from_bytes(head[:2], "big") & 0xFFF6 == 0xFFF0:
            return _adts_file(content)
        named_adts = path.suffix.lower() in (".aac", ".adts", ".latm")
        if named_adts and head[:2] == RAW_LATM:
            raise UnsupportedError(LATM)
        try:
            return _container(path, content) or _adts_file(content)
        except WrongKindError as error:
            if path.suffix.lower() in EXTENSIONS:
                raise UnsupportedError(error.cause) from None
            raise
        except UnsupportedError:
            raise
        except InputError:
            if not named_adts:
                raise
            return _adts_file(content)  # it may start with damage


def _container(path: Path, content: mmap.mmap) -> Track | None:
    """The track, or None if FFmpeg finds bare ADTS."""
    encrypted = mp4.encrypted_media(content)
    if "audio" in encrypted:
        raise UnsupportedError(ENCRYPTED)
    cut_short = content[4:8] == b"ftyp" and mp4.is_cut_short(content)
    try:
        with open_media(path) as container:
            return None if container.format.name == "aac" else _demux(container, content, cut_short)
    except UnsupportedError:
        raise
    except InputError as error:
        if encrypted:
            raise UnsupportedError("has an encrypted video track and cannot be opened") from error
        may_be_aac = cut_short or path.suffix.lower() in CONTAINERS
        kind = InputError if may_be_aac else WrongKindError
        raise kind(CUT_SHORT if cut_short else error.cause) from error


def _adts_file(content: mmap.mmap) -> Track:
    _limit(len(content))
    return from_adts(padded(content))


def from_adts(data: np.ndarray, **origin: Any) -> Track:
    """The track in padded ADTS bytes."""
    frames, stray = adts.find_frames(data)
    if not len(frames):
        raise InputError("is not AAC: it has no container and no ADTS frames")
    profile = int(np.bincount(frames[:, adts.PROFILE]).argmax())
    require_supported(profile)
    if np.median(frames[:, adts.BLOCKS]) > 1:
        raise UnsupportedError("ADTS frames of several raw data blocks are not supported")
    return Track(data, frames, profile, stray=stray, **origin)


def _limit(size: int) -> None:
    if size > MAX_BYTES:
        raise UnsupportedError(f"the audio is larger than the limit of {MAX_BYTES >> 30} GiB")


def _demuxed(stream: Any) -> Iterator[tuple[int, bytes]]:
    return ((packet.pos or -1, bytes(packet)) for packet in stream.container.demux(stream))


def _indexed(stream: Any, content: mmap.mmap) -> Iterator[tuple[int, bytes]]:
    """The same packets by FFmpeg's index of them, which takes half the time."""
    return ((at := e.pos, content[at : at + e.size]) for e in stream.index_entries)


def _demux(container: Any, content: mmap.mmap, cut_short: bool) -> Track:
    import av

    stream = aac_stream(container)
    if stream is None:
        contexts = [track.codec_context for track in container.streams.audio]
        codecs = [context.codec.canonical_name if context else "unknown" for context in contexts]
        if "aac_latm" in codecs:
            raise UnsupportedError(LATM)
        raise WrongKindError(f"the audio is {codecs[0]}, not AAC" if codecs else "has no audio")
    if "enc_key_id" in stream.metadata:
        raise UnsupportedError(ENCRYPTED)
    config = stream.codec_context.extradata
    profile, rate = read_config(config) if config else (0, 0)

    indexed = "mp4" in container.format.name and not mp4.is_fragmented(content)
    payloads, positions, total = [], [], 0
    try:
        for position, payload in _indexed(stream, content) if indexed else _demuxed(stream):
            if payload:
                payloads.append(payload)
                positions.append(position)
                if (total := total + len(payload)) > MAX_BYTES:
                    break
    except av.FFmpegError:
        cut_short = True
    _limit(total)
    cut_short = cut_short or len(payloads) < stream.frames
    if not payloads:
        raise InputError(CUT_SHORT if cut_short else "the AAC track has no frames")
    sizes = np.fromiter(map(len, payloads), np.int64)
    data, packets = padded(*payloads), np.column_stack([positions, sizes])
    origin = {"container": container.format.name, "packets": packets, "cut_short": cut_short}
    if not config or (payloads[0][0] == 0xFF and container.format.name == "mpegts"):
        return from_adts(data, **origin)
    ends = np.cumsum(sizes)
    frames = np.column_stack([ends - sizes, ends, np.full_like(ends, rate), ends - sizes])
    return Track(data, frames, profile, **origin)
