"""Saving a rewritten track in a container, with the other tracks and the tags."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac.stream import Frames, Stream
from keras_steg.aac.track import padded
from keras_steg.aac.writer import rewrite
from keras_steg.containers import mp4
from keras_steg.containers.media import aac_streams, open_media
from keras_steg.containers.piece import Piece, from_adts
from keras_steg.errors import InputError, UnsupportedError
from keras_steg.files import atomic_file, refuse_overwrite

MUXERS = {
    ".aac": "adts",
    ".adts": "adts",
    ".flv": "flv",
    ".m4a": "mp4",
    ".m4b": "mp4",
    ".m4v": "mp4",
    ".mka": "matroska",
    ".mkv": "matroska",
    ".mov": "mov",
    ".mp4": "mp4",
    ".ts": "mpegts",
}


def muxer_for(out: Path) -> str:
    if out.suffix.lower() not in MUXERS:
        raise InputError(f"the extension must be one of {' '.join(MUXERS)}", out)
    return MUXERS[out.suffix.lower()]


def write_stream(stream: Stream[Piece], frames: Frames, values: np.ndarray, out: Path) -> None:
    """Write the file that `stream` came from to `out`, with `values` as its coefficients.

    `out`'s extension picks the container. ADTS holds one track, so it takes the AAC track alone.
    """
    track, source, muxer = stream.track, stream.path, muxer_for(out)
    if source is None:
        raise ValueError("the stream did not come from a file")
    refuse_overwrite(out, source)
    if track.container == "latm":
        raise UnsupportedError("AAC in LATM framing can be read, but not rewritten", source)
    if muxer == "flv" and stream.channels > 2:
        raise InputError("FLV holds at most two channels; choose another container", out)
    data, growth = rewrite(stream, frames, values)
    with atomic_file(out) as scratch:
        if track.container == muxer == "adts":
            scratch.write_bytes(data)
        elif track.container == "adts":
            _from_adts(data, source, scratch, muxer, out)
        else:
            bounds = np.cumsum([0, *track.packets[:, 1]])
            shifts = np.cumsum([0, *growth])
            bounds += shifts[np.searchsorted(track.frames[:, adts.END], bounds, "right")]
            packets = [data[a:b] for a, b in zip(bounds[:-1], bounds[1:], strict=True)]
            with open_media(source) as container:
                patched = None
                if muxer in ("mp4", "mov") and "mp4" in track.container:
                    index, (positions, sizes) = aac_streams(container)[0].index, track.packets.T
                    patched = mp4.replace_samples(
                        source.read_bytes(), index, positions, sizes, packets
                    )
                if patched is None:
                    _remux(container, container, iter(packets), scratch, muxer, out)
                else:
                    scratch.write_bytes(patched)


def _from_adts(data: bytes, source: Path, scratch: Path, muxer: str, out: Path) -> None:
    """Remux the frames alone, so that FFmpeg's own search for them cannot differ from ours."""
    frames = from_adts(padded(data)).frames
    with TemporaryDirectory() as directory:
        bare = Path(directory, "frames.aac")
        bare.write_bytes(b"".join(data[a:b] for a, b in frames[:, [adts.HEAD, adts.END]]))
        with open_media(bare) as container, open_media(source) as tagged:
            _remux(container, tagged, iter(()), scratch, muxer, out)


@contextmanager
def _output(scratch: Path, muxer: str, out: Path) -> Iterator[Any]:
    import av

    options = {"write_id3v2": "1"} if muxer == "adts" else {}
    try:
        with av.open(f"file:{scratch}", "w", muxer, container_options=options) as container:
            yield container
    except (av.FFmpegError, ValueError) as error:
        cause = error.strerror if isinstance(error, av.FFmpegError) else error
        raise InputError(f"cannot take the cover's tracks as {muxer}: {cause}", out) from error


def _remux(
    source: Any, tagged: Any, payloads: Iterator[bytes], scratch: Path, muxer: str, out: Path
) -> None:
    """Copy `source`, taking the AAC packets from `payloads` while they last."""
    import av

    audio = aac_streams(source)[0]
    # Data tracks (time codes, chapter titles) belong to one format, and muxers write their own.
    kept = [t for t in source.streams if t.type != "data" or source.format.name == muxer]
    with _output(scratch, muxer, out) as target:
        copies = {}
        for track in [audio] if muxer == "adts" else kept:
            copy = copies[track.index] = target.add_stream_from_template(track, opaque=True)
            copy.metadata.update(track.metadata)
            copy.disposition = track.disposition
        config = audio.codec_context.extradata
        if muxer in ("adts", "mpegts") and config and len(config) == 2:
            # Some encoders set flags that mean nothing here, and that ADTS has no place for.
            copies[audio.index].codec_context.extradata = bytes([config[0], config[1] & 0xF8])
        target.metadata.update(tagged.metadata)
        target.set_chapters(tagged.chapters())
        for packet in source.demux():
            if not packet.size or packet.stream.index not in copies:
                continue
            stream = copies[packet.stream.index]
            if packet.stream is audio and (payload := next(payloads, None)) is not None:
                old, packet = packet, av.Packet(payload)
                for name in ("time_base", "pts", "dts", "duration", "is_keyframe"):
                    if getattr(old, name) is not None:
                        setattr(packet, name, getattr(old, name))
                for side_data in old.iter_sidedata():
                    packet.set_sidedata(side_data)
            packet.stream = stream
            target.mux(packet)
