import struct

import pytest

from keras_steg.aac import adts
from keras_steg.containers.encode import Encoding, encode
from keras_steg.containers.source import open_stream
from keras_steg.detect.audio_track import AudioTrack


@pytest.fixture(scope="session")
def blocks():
    """The frames of a file, without their headers or with."""

    def of(path, first=adts.START):
        track = open_stream(path).track
        return [track.data[a:b].tobytes() for a, b in track.frames[:, [first, adts.END]]]

    return of


@pytest.fixture(scope="session")
def slow_cover(tmp_path_factory, music):
    """Two seconds of stereo ADTS at 22.05 kHz."""
    path = tmp_path_factory.mktemp("slow") / "slow.aac"
    path.write_bytes(encode(music(1, 2, 2, 22050), Encoding("ffmpeg", 64, 22050)))
    return path


@pytest.fixture
def survey_of(tmp_path):
    def read(content, name="surveyed"):
        (tmp_path / name).write_bytes(content)
        return AudioTrack(tmp_path / name).survey

    return read


def _box(kind, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), kind) + body


@pytest.fixture(scope="session")
def box():
    return _box


@pytest.fixture(scope="session")
def plain_mp4():
    """An MP4 of runs of samples, each run a chunk with its own two-byte configuration."""

    def table(kind, *numbers):
        return _box(kind, struct.pack(f">{1 + len(numbers)}I", 0, *numbers))

    def description(config):
        decoder = b"\x04\x11\x40\x15" + bytes(11) + b"\x05\x02" + config
        stream = _box(b"esds", bytes(4), b"\x03\x19\0\0\0", decoder, b"\x06\x01\x02")
        return _box(b"mp4a", struct.pack(">6xH8xHH4xI", 1, 2, 16, 44100 << 16), stream)

    def build(*runs, before=b"", after=b"", promised=None, size=1):
        samples = [sample for _, run in runs for sample in run]
        start = _box(b"ftyp", b"M4A \0\0\0\0isom")
        offsets, chunks = [len(start) + 8 + len(before)], []
        for number, (_, run) in enumerate(runs, 1):
            offsets.append(offsets[-1] + sum(map(len, run)))
            chunks += [number, promised or len(run), number]
        count = promised or len(samples)
        tables = _box(
            b"stbl",
            _box(b"stsd", struct.pack(">II", 0, len(runs)), *(description(c) for c, _ in runs)),
            table(b"stts", 1, count, 1024),
            table(b"stsc", len(runs), *chunks),
            table(b"stsz", size, count)
            if promised
            else table(b"stsz", 0, count, *map(len, samples)),
            table(b"stco", len(runs), *offsets[:-1]),
        )
        media = _box(
            b"mdia",
            table(b"mdhd", 0, 0, 44100, 1024 * len(samples), 0),
            _box(b"hdlr", bytes(8), b"soun", bytes(13)),
            _box(b"minf", tables),
        )
        track = _box(b"trak", table(b"tkhd", 0, 0, 1, *[0] * 17), media)
        movie = _box(b"moov", table(b"mvhd", 0, 0, 1000, *[0] * 21), track)
        return start + _box(b"mdat", before, *samples, after) + movie

    return build
