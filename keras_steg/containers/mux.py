"""Copying a file's tracks, tags and pictures into another container, with new AAC frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from keras_steg.aac.syntax import FRAME
from keras_steg.containers import tags
from keras_steg.containers.media import aac_streams, codec_of, packets_of
from keras_steg.errors import InputError

_AUDIO_ALONE = ("adts", "latm")
_HOLDING_PICTURES = ("adts", "matroska", "mp4")
_PICTURE_TYPES = {"mjpeg": "jpeg"}


def _is_picture(stream: Any) -> bool:
    import av

    return av.stream.Disposition.attached_pic in stream.disposition


def pictures_of(container: Any) -> list[tuple[Any, bytes]]:
    """The attached pictures. FFmpeg gives them before any other packet."""
    streams = [stream for stream in container.streams.video if _is_picture(stream)]
    packets = packets_of(container, *streams)
    return [(one.stream, bytes(one)) for _, one in zip(streams, packets, strict=False)]


def _image_type(stream: Any) -> str:
    return _PICTURE_TYPES.get(codec_of(stream), codec_of(stream))


@contextmanager
def _output(scratch: Path, muxer: str) -> Iterator[Any]:
    import av

    options = {"write_id3v2": "1"} if muxer == "adts" else {}
    try:
        with av.open(f"file:{scratch}", "w", muxer, container_options=options) as container:
            yield container
    except (av.FFmpegError, ValueError) as error:
        cause = error.strerror if isinstance(error, av.FFmpegError) else error
        raise InputError(f"cannot take the cover's tracks as {muxer}: {cause}") from error


def _copy_of(target: Any, template: Any, described: Any) -> Any:
    copy = target.add_stream_from_template(template, opaque=True)
    copy.metadata.update(described.metadata)
    copy.disposition = described.disposition
    return copy


def _attach(target: Any, pictures: list[tuple[Any, bytes]], muxer: str) -> list[Any]:
    """Returns the packets that are still to be written."""
    import av

    packets = []
    for stream, image in pictures:
        if muxer == "matroska":
            name = stream.metadata.get("filename", f"cover.{_image_type(stream)}")
            target.add_attachment(name, f"image/{_image_type(stream)}", image)
        elif muxer == "mp4":
            packets.append(packet := av.Packet(image))
            packet.stream, packet.pts, packet.dts = _copy_of(target, stream, stream), 0, 0
            packet.time_base, packet.is_keyframe = Fraction(1, 90000), True
    return packets


def _replacements(old: Any, frames: list[bytes], stream: Any, spacing: Fraction) -> Iterator[Any]:
    """Packets for the frames that take the place of `old`, `spacing` seconds apart."""
    import av

    step = round(spacing / old.time_base)
    for k, frame in enumerate(frames):
        packet = av.Packet(frame)
        packet.stream, packet.time_base, packet.is_keyframe = stream, old.time_base, True
        if old.pts is not None:
            packet.pts = packet.dts = old.pts + k * step
        packet.duration = old.duration if len(frames) == 1 and old.duration else step
        for side_data in old.iter_sidedata() if k == 0 else ():
            packet.set_sidedata(side_data)
        yield packet


def copy_with_frames(
    source: Any,
    described: Any,
    template: Any,
    frames: list[list[bytes]],
    sample_rate: int,
    scratch: Path,
    muxer: str,
) -> None:
    """Write the container `source` to `scratch`.

    Args:
        source: Gives the tracks and their times.
        described: The cover, opened apart. It gives the tags, chapters and pictures.
        template: A stream that describes the new frames.
        frames: For each packet of the first AAC track, the frames that take its place.
        sample_rate: Of those frames' core.
        scratch: The file to write.
        muxer: FFmpeg's name for its format.
    """
    audio, pictures, replacements = aac_streams(source)[0], pictures_of(described), iter(frames)
    if pictures and muxer not in _HOLDING_PICTURES:
        raise InputError(
            "this container cannot hold the cover's attached picture; try .m4a or .mka"
        )
    # Data tracks (time codes, chapter titles) belong to one format, and muxers write their own.
    kept = [t for t in source.streams if t.type != "data" or source.format.name == muxer]
    with _output(scratch, muxer) as target:
        copies = {
            track.index: _copy_of(target, template if track is audio else track, track)
            for track in ([audio] if muxer in _AUDIO_ALONE else kept)
            if not _is_picture(track)
        }
        config = template.codec_context.extradata
        if muxer in ("adts", "mpegts") and config and len(config) == 2:
            # Some encoders set flags that mean nothing here, and that ADTS has no place for.
            copies[audio.index].codec_context.extradata = bytes([config[0], config[1] & 0xF8])
        elif muxer == "latm" and config:
            copies[audio.index].codec_context.extradata = config
        target.metadata.update(described.metadata)
        target.set_chapters(described.chapters())
        target.mux(_attach(target, pictures, muxer))
        for packet in packets_of(source):
            if packet.stream is audio:
                new, spacing = next(replacements, []), Fraction(FRAME, sample_rate)
                target.mux(list(_replacements(packet, new, copies[audio.index], spacing)))
            elif packet.stream.index in copies:
                packet.stream = copies[packet.stream.index]
                target.mux(packet)
    if pictures and muxer == "adts":
        images = [(f"image/{_image_type(stream)}", image) for stream, image in pictures]
        scratch.write_bytes(tags.with_pictures(scratch.read_bytes(), images))
