"""Opening a local media file with PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError

# Playlists and scripts, which make FFmpeg open further files or addresses, are not among these.
FORMATS = "aac,aiff,asf,avi,caf,flac,flv,g722,loas,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav"


def odd_tags() -> dict[str, Any]:
    """What `av.open` needs to accept tags that are not UTF-8. From 19 on it always does."""
    import av

    return {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_media(path: Path) -> Iterator[Any]:
    """Yield a PyAV container that gives every packet, also those that an edit list hides."""
    import av

    options = {"format_whitelist": FORMATS, "protocol_whitelist": "file", "advanced_editlist": "0"}
    try:
        with av.open(
            f"file:{path.absolute()}", container_options=options, **odd_tags()
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"cannot be read as audio or video: {error.strerror}", path) from error


def codec_of(stream: Any) -> str:
    return stream.codec_context.codec.canonical_name if stream.codec_context else "unknown"


def aac_streams(container: Any) -> list[Any]:
    return [t for t in container.streams.audio if codec_of(t) in ("aac", "aac_latm")]
