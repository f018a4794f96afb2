"""Opening a local media file with PyAV."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError

# Playlists and scripts, which make FFmpeg open further files or addresses, are not among these.
FORMATS = (
    "aac,aiff,amr,asf,avi,caf,dhav,flac,flv,g722,ifv,live_flv,loas,matroska,mov,mp3,mpeg,mpegts,"
    "mxf,nsv,nut,ogg,rm,w64,wav,wtv"
)
_OPTIONS = {
    "format_whitelist": FORMATS,
    "protocol_whitelist": "file",
    "enable_drefs": "0",  # an MP4 may name other files for its samples
    "advanced_editlist": "0",
}
# PyAV 19 warns of each option that belongs to another format than the file's.
warnings.filterwarnings("ignore", "The demuxer did not use these options", module=__name__)


def odd_tags() -> dict[str, Any]:
    """What `av.open` needs to accept tags that are not UTF-8. From 19 on it always does."""
    import av

    return {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_media(path: Path, form: str | None = None, **options: int) -> Iterator[Any]:
    """Yield a PyAV container that gives every packet, also those that an edit list hides."""
    import av

    chosen = _OPTIONS | {name: str(value) for name, value in options.items()}
    try:
        with av.open(
            f"file:{path.absolute()}", format=form, container_options=chosen, **odd_tags()
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"cannot be read as audio or video: {error.strerror}", path) from error


def packets_of(container: Any, *streams: Any) -> Iterator[Any]:
    """The packets that hold something."""
    # After the last packet, PyAV looks for tracks that began midway in its list, and fails.
    with suppress(IndexError):
        yield from (packet for packet in container.demux(*streams) if packet.size)


def codec_of(stream: Any) -> str:
    return stream.codec_context.codec.canonical_name if stream.codec_context else "unknown"


def aac_streams(container: Any) -> list[Any]:
    return [t for t in container.streams.audio if codec_of(t) in ("aac", "aac_latm")]
