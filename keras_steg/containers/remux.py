"""Saving a rewritten track: in the cover's own bytes where that can be, or else by remuxing."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac.stream import Frames, Stream
from keras_steg.aac.track import padded
from keras_steg.aac.writer import rewrite
from keras_steg.containers import mp4
from keras_steg.containers.content import FileBytes
from keras_steg.containers.media import aac_streams, open_media, packets_of
from keras_steg.containers.mux import copy_with_frames
from keras_steg.containers.piece import Piece
from keras_steg.containers.source import late_tracks, read_track
from keras_steg.errors import InputError, UnsupportedError, naming
from keras_steg.files import atomic_file, refuse_overwrite

MUXERS = {
    ".aac": "adts",
    ".adts": "adts",
    ".flv": "flv",
    ".latm": "latm",
    ".loas": "latm",
    ".m4a": "mp4",
    ".m4b": "mp4",
    ".m4r": "mp4",
    ".m4v": "mp4",
    ".mka": "matroska",
    ".mkv": "matroska",
    ".mov": "mov",
    ".mp4": "mp4",
    ".ts": "mpegts",
}
_BARE = ("adts", "loas")


def muxer_for(out: Path) -> str:
    if out.suffix.lower() not in MUXERS:
        raise InputError(f"the extension must be one of {' '.join(MUXERS)}", out)
    return MUXERS[out.suffix.lower()]


def write_stream(
    stream: Stream[Piece],
    frames: Frames,
    wanted: Frames | np.ndarray,
    out: Path,
    numbers: np.ndarray | None = None,
) -> None:
    """Write the file that `stream` came from to `out`, with `wanted` in place of its `frames`.

    `wanted` and `numbers` are as for `rewrite`. `out`'s extension picks the container.
    """
    source, muxer = stream.path, muxer_for(out)
    if source is None:
        raise ValueError("the stream did not come from a file")
    refuse_overwrite(out, source)
    if muxer == "flv" and stream.channels > 2:
        raise InputError("FLV holds at most two channels; choose another container", out)
    data, growth = rewrite(stream, frames, wanted, numbers)
    table, shifts = stream.track.frames.copy(), np.cumsum(growth)
    table[:, [adts.HEAD, adts.START]] += (shifts - growth)[:, None]
    table[:, adts.END] += shifts
    track = replace(stream.track, data=padded(data), frames=table)
    with atomic_file(out) as scratch:
        if track.container == muxer == "adts":
            scratch.write_bytes(data)
        elif muxer in ("mp4", "mov") and (patched := _patched_mp4(stream.track, track, source)):
            scratch.write_bytes(patched)
        else:
            _require_movable(track, source)
            with naming(out):
                _remux(track, stream.sample_rate, source, scratch, muxer)
                _require_same_frames(track, scratch, muxer)


def _slices(track: Piece, first: int) -> list[bytes]:
    """Each frame from the column `first`, which is with its header or without."""
    return [track.data[a:b].tobytes() for a, b in track.frames[:, [first, adts.END]].tolist()]


def _patched_mp4(old: Piece, new: Piece, source: Path) -> bytes | None:
    positions, sizes = old.packets.T
    lengths = old.frames[:, adts.END] - old.frames[:, adts.HEAD]
    if "mp4" not in old.container or old.remarks or not np.array_equal(sizes, lengths):
        return None
    with open_media(source) as container:
        index = aac_streams(container)[0].index
    with naming(source):
        return mp4.replace_samples(
            source.read_bytes(), index, positions, sizes, _slices(new, adts.HEAD)
        )


def _require_movable(track: Piece, source: Path) -> None:
    """Refuse a cover of which FFmpeg's muxers would lose something."""
    if track.trimmed:
        raise UnsupportedError(
            f"its edit list hides {track.trimmed} frames, which the output would play; "
            "only an MP4 without fragments, written as MP4, keeps it",
            source,
        )
    if track.remarks:
        raise UnsupportedError(f"cannot be rewritten, since {track.remarks[0]}", source)
    if track.container not in _BARE:
        with source.open("rb") as file, open_media(source) as container:
            if late_tracks(source, container, FileBytes(file)) or not aac_streams(container):
                raise UnsupportedError(
                    "has a track that starts midway, which would be lost", source
                )


def _remux(track: Piece, sample_rate: int, source: Path, scratch: Path, muxer: str) -> None:
    is_bare = track.container in _BARE
    has_headers = bool(np.all(track.frames[:, adts.HEAD] < track.frames[:, adts.START]))
    frames = _slices(track, adts.HEAD)
    with ExitStack() as stack:

        def opened(path: Path) -> Any:
            return stack.enter_context(open_media(path))

        # FFmpeg reads the frames alone, so that its own search for them cannot differ from ours.
        alone = Path(stack.enter_context(TemporaryDirectory()), "frames.aac")
        alone.write_bytes(b"".join(frames if has_headers else []))
        cover = opened(alone if is_bare else source)
        template = aac_streams(opened(alone) if has_headers else cover)[0]
        if has_headers and not template.codec_context.channels:
            raise InputError("the cover's channel layout cannot be carried over")
        if has_headers and muxer == "latm":
            template.codec_context.extradata = adts.config_of(frames[0])
            frames = _slices(track, adts.START)
        try:
            described = opened(source)
        except InputError:  # a bare stream that starts with damage
            described = opened(alone)
        count = len(frames) if is_bare else _count_packets(source)
        bounds = np.linspace(0, len(frames), count + 1).round().astype(int).tolist()
        shares = [frames[a:b] for a, b in pairwise(bounds)]
        copy_with_frames(cover, described, template, shares, sample_rate, scratch, muxer)


def _count_packets(source: Path) -> int:
    with open_media(source) as container:
        return sum(1 for _ in packets_of(container, aac_streams(container)[0]))


def _require_same_frames(track: Piece, written: Path, muxer: str) -> None:
    """Some containers have one configuration only, and their muxers do not say so."""
    rates = read_track(written).frames[:, adts.RATE]
    if len(rates) != len(track.frames):
        raise InputError(f"as {muxer} it would hold {len(rates)} of {len(track.frames)} frames")
    if not np.array_equal(rates, track.frames[:, adts.RATE]):
        raise InputError(f"as {muxer} it cannot follow the cover's change of sample rate")
