"""Decoding recordings and encoding covers: PyAV, or `faac` and `fdkaac` where installed."""

import io
import re
import shutil
import subprocess
import wave
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from keras_steg.containers.media import open_media
from keras_steg.errors import InputError

ENCODERS = ("ffmpeg", "faac", "fdkaac")
LAYOUTS = {1: "mono", 2: "stereo"}


@dataclass(frozen=True)
class Encoding:
    """How to make a cover. `options` are further arguments, or `name=value` for FFmpeg."""

    encoder: str = "ffmpeg"
    kilobits: int = 128
    sample_rate: int = 44100
    channels: int = 2
    options: tuple[str, ...] = ()


def require_encoder(name: str) -> None:
    if name != "ffmpeg" and not shutil.which(name):
        raise InputError(f"the encoder {name} is not on PATH")


def encoder_version(name: str) -> str:
    """Versions of one encoder differ more than cover and stego do, so data sets record this."""
    if name == "ffmpeg":
        import av

        return f"FFmpeg {av.ffmpeg_version_info} (PyAV {av.__version__})"
    require_encoder(name)
    done = subprocess.run([name, "--help"], capture_output=True, text=True, errors="replace")
    found = re.search(rf"{name} v?\d[\d.]*", done.stdout + done.stderr, re.IGNORECASE)
    return found[0] if found else f"{name} of unknown version"


def _converted(frames: Iterator[Any], encoding: Encoding) -> Iterator[Any]:
    """A resampler takes one kind of frame, and a recording may change its rate or layout."""
    import av

    for _, run in groupby(frames, lambda one: (one.sample_rate, one.layout.name, one.format.name)):
        resampler = av.AudioResampler("s16", LAYOUTS[encoding.channels], encoding.sample_rate)
        yield from _resampled(run, resampler)


def _resampled(frames: Iterator[Any], resampler: Any) -> Iterator[Any]:
    for frame in frames:
        frame.pts = None
        yield from resampler.resample(frame)
    yield from resampler.resample(None)


def decode_blocks(
    path: Path, encoding: Encoding, size: int, start: float = 0
) -> Iterator[np.ndarray]:
    """A recording from near `start` seconds, as int16 (`size`, channels) and then the rest."""
    import av

    cutter = av.AudioResampler("s16", LAYOUTS[encoding.channels], encoding.sample_rate, size)
    with open_media(path) as container:
        if not container.streams.audio:
            raise InputError("has no audio", path)
        if start:
            container.seek(int(start * av.time_base))
        try:
            for block in _resampled(_converted(container.decode(audio=0), encoding), cutter):
                yield block.to_ndarray().reshape(-1, encoding.channels)
        except ValueError as error:
            raise InputError(f"cannot be decoded: {error}", path) from error


def decode(path: Path, encoding: Encoding, start: float, seconds: float) -> np.ndarray:
    """One stretch of a recording, or what there is of it."""
    blocks = decode_blocks(path, encoding, round(seconds * encoding.sample_rate), start)
    return next(blocks, np.empty((0, encoding.channels), np.int16))


def chords(seconds: float) -> np.ndarray:
    """Noisy stereo chords at 44.1 kHz, for where any sound will do."""
    rng, clock = np.random.default_rng(0), np.arange(round(44100 * seconds))[:, None, None] / 44100
    tones = np.sin(2 * np.pi * clock * rng.uniform(80, 3000, (2, 6))).sum(axis=-1)
    return (3000 * (tones + 0.05 * rng.normal(size=tones.shape))).astype(np.int16)


def write_wav(path: Path, samples: np.ndarray, sample_rate: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, sample_rate, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())


def encode(samples: np.ndarray, encoding: Encoding) -> bytes:
    """int16 (samples, channels) as ADTS."""
    if encoding.encoder == "ffmpeg":
        return _encode_with_pyav(samples, encoding)
    require_encoder(encoding.encoder)
    with TemporaryDirectory() as directory:
        source, target = Path(directory, "in.wav"), Path(directory, "out.aac")
        write_wav(source, samples, encoding.sample_rate)
        rate = ["-b", str(encoding.kilobits)] if encoding.kilobits else []
        framing = ["-f", "2", "-S"] if encoding.encoder == "fdkaac" else []
        command = [encoding.encoder, *rate, *framing, *encoding.options, "-o", str(target)]
        done = subprocess.run([*command, str(source)], capture_output=True, text=True, check=False)
        if done.returncode or not target.exists():
            raise InputError(f"{encoding.encoder} failed: {done.stderr.strip()[-200:]}")
        return target.read_bytes()


def _encode_with_pyav(samples: np.ndarray, encoding: Encoding) -> bytes:
    import av

    out, layout = io.BytesIO(), LAYOUTS[encoding.channels]
    options = {"b": str(1000 * encoding.kilobits)}
    options |= dict(option.split("=") for option in encoding.options)
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples).reshape(1, -1), "s16", layout)
    frame.sample_rate = encoding.sample_rate
    try:
        with av.open(out, "w", "adts") as container:
            stream = container.add_stream("aac", encoding.sample_rate, options, layout=layout)
            container.mux([*stream.encode(frame), *stream.encode(None)])
    except av.FFmpegError as error:
        raise InputError(f"FFmpeg cannot encode {encoding}: {error.strerror}") from error
    return out.getvalue()
