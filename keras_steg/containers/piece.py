"""Coded frames, with what their container said of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac.config import Config, require_supported
from keras_steg.aac.stream import Stream
from keras_steg.aac.syntax import LC
from keras_steg.aac.track import Track, padded
from keras_steg.containers.adts_blocks import one_block_a_frame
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
        container: FFmpeg's name for the format, or `adts` or `loas` for a bare stream.
        packets: For a container, each packet's position in the file and its size.
        unplayed: Bytes of the file that are no frame, tag, padding or structure.
        missing: How many frames the file lacks, or holds in a form that cannot be read.
        trimmed: How many frames an edit list hides.
        remarks: What else a reader of the verdict should know.
    """

    container: str = "adts"
    packets: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64))
    unplayed: tuple[Unplayed, ...] = ()
    cut_short: bool = False
    missing: int = 0
    trimmed: int = 0
    remarks: Sequence[str] = ()

    @property
    def notes(self) -> list[str]:
        if not self.trimmed:
            return list(self.remarks)
        return [*self.remarks, f"an edit list hides {self.trimmed} frames, which were examined too"]


def limit_frames(count: float) -> None:
    if count > MAX_FRAMES:
        raise UnsupportedError(f"is longer than the limit of {MAX_FRAMES:,} frames")


def adts_profile(frames: np.ndarray) -> int:
    """The profile that most of the headers state, which must be one that the parser reads."""
    profile = int(np.bincount(frames[:, adts.PROFILE]).argmax())
    require_supported(profile)
    return profile


def from_adts(data: np.ndarray, **origin: Any) -> Piece:
    """The track in padded ADTS bytes."""
    if not len(frames := find_frames(data)):
        raise InputError(NO_ADTS)
    profile = adts_profile(frames)
    return Piece(*one_block_a_frame(data, frames, profile), profile, **origin)


def from_payloads(
    payloads: list[bytes], configs: list[Config], header: int = 0, **origin: Any
) -> Piece:
    """The track of raw data blocks, each with its configuration and behind `header` bytes."""
    sizes = np.fromiter(map(len, payloads), np.int64)
    ends, rates = np.cumsum(sizes), np.fromiter((config.rate for config in configs), np.int64)
    frames = np.column_stack([ends - sizes + header, ends, rates, ends - sizes])
    # The parser for Main or LTP reads LC too.
    profile = next((config.profile for config in set(configs) if config.profile != LC), LC)
    return Piece(padded(*payloads), frames, profile, **origin)


def stream_of(piece: Piece, path: Path | None = None) -> Stream[Piece]:
    try:
        return Stream(piece, path)
    except InputError as error:
        if piece.cut_short and len(piece.frames) and not isinstance(error, UnsupportedError):
            raise InputError(f"{CUT_SHORT}, and the frames that remain are damaged", path) from None
        raise
