"""Coded frames, with what their container said of them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac.config import require_supported
from keras_steg.aac.stream import Stream
from keras_steg.aac.track import Track, padded
from keras_steg.containers.adts_search import find_frames
from keras_steg.containers.unplayed import Unplayed
from keras_steg.errors import InputError, UnsupportedError

CUT_SHORT = "the file is cut short: its header promises more"
NO_ADTS = "is not AAC: it has no container and no ADTS frames"
MAX_FRAMES = 10_000_000  # 64 hours at 44.1 kHz


@dataclass(frozen=True)
class Piece(Track):
    """A whole track, or a piece of one, which may have no frames.

    Attributes:
        container: FFmpeg's name for the format, `adts`, or `latm` for that framing in any format.
        packets: For a container, each packet's position in the file and its size.
        unplayed: Bytes of the file that are no frame, tag or padding, and frames that are hidden.
        missing: How many frames the header promises beyond those of the file.
    """

    container: str = "adts"
    packets: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64))
    unplayed: tuple[Unplayed, ...] = ()
    cut_short: bool = False
    missing: int = 0


def limit_frames(count: float) -> None:
    if count > MAX_FRAMES:
        raise UnsupportedError(f"is longer than the limit of {MAX_FRAMES:,} frames")


def adts_profile(frames: np.ndarray) -> int:
    """The profile that most of the headers state, which must be one that the parser reads."""
    profile = int(np.bincount(frames[:, adts.PROFILE]).argmax())
    require_supported(profile)
    if np.median(frames[:, adts.BLOCKS]) > 1:
        raise UnsupportedError("ADTS frames of several raw data blocks are not supported")
    return profile


def from_adts(data: np.ndarray, **origin: Any) -> Piece:
    """The track in padded ADTS bytes."""
    if not len(frames := find_frames(data)):
        raise InputError(NO_ADTS)
    return Piece(data, frames, adts_profile(frames), **origin)


def from_payloads(payloads: list[bytes], profile: int, rates: Any, **origin: Any) -> Piece:
    """The track of bare raw data blocks, with one sample rate index or one for each."""
    sizes = np.fromiter(map(len, payloads), np.int64)
    ends = np.cumsum(sizes)
    frames = np.column_stack([ends - sizes, ends, np.broadcast_to(rates, ends.shape), ends - sizes])
    return Piece(padded(*payloads), frames.astype(np.int64), profile, **origin)


def stream_of(piece: Piece, path: Path | None = None) -> Stream[Piece]:
    try:
        return Stream(piece, path)
    except InputError as error:
        if piece.cut_short and len(piece.frames) and not isinstance(error, UnsupportedError):
            raise InputError(f"{CUT_SHORT}, and the frames that remain are damaged", path) from None
        raise
