import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner

import keras_steg
from keras_steg.cli.main import main
from keras_steg.containers.encode import Encoding, encode, write_wav
from keras_steg.containers.media import odd_tags
from keras_steg.detect import audio, text

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def no_reader():
    """Scans leave out the rank check, whose reader is a download, unless a test names one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERAS_STEG_READER", "none")
        yield


@pytest.fixture(scope="session")
def shared():
    """The project's outside test material, which lies beside a developer's checkout."""
    if not (ROOT.parent / "shared" / "README.md").exists():
        pytest.skip("needs ../shared")
    return ROOT.parent / "shared"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def cli():
    """Run `keras-steg`, and check its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def _music(seed, seconds=3.0, channels=2, sample_rate=44100):
    """Chords, noise and clicks: enough to bring out every codebook and short windows."""
    rng = np.random.default_rng(seed)
    time = np.arange(int(seconds * sample_rate))[:, None] / sample_rate
    tones = sum(np.sin(2 * np.pi * time * rng.uniform(80, 3000, channels)) for _ in range(5))
    noise = rng.normal(size=tones.shape) * (0.05 + 2 * (time % 0.7 < 0.01))
    return np.clip(3000 * (tones + noise), -32768, 32767).astype(np.int16)


@pytest.fixture(scope="session")
def music():
    return _music


@pytest.fixture(scope="session")
def cover(tmp_path_factory):
    """Three seconds of stereo ADTS."""
    path = tmp_path_factory.mktemp("cover") / "cover.aac"
    path.write_bytes(encode(_music(0), Encoding()))
    return path


@pytest.fixture(scope="session")
def mux():
    """Copy the first track of each source into one file, by FFmpeg."""

    def copy(out, *sources, form=None, **options):
        with ExitStack() as stack:
            files = [stack.enter_context(av.open(str(source))) for source in sources]
            target = stack.enter_context(av.open(str(out), "w", form, options=options))
            tracks = [target.add_stream_from_template(file.streams.audio[0]) for file in files]
            for file, track in zip(files, tracks, strict=True):
                for packet in file.demux(audio=0):
                    if packet.size:
                        packet.stream = track
                        target.mux(packet)
        return out

    return copy


@pytest.fixture(scope="session")
def play():
    """Decode a file with FFmpeg, which must find no fault, and with FAAD2 if it is installed."""

    def decode(path):
        if shutil.which("faad") and path.suffix in (".aac", ".m4a"):
            command = ["faad", "-q", "-o", os.devnull, str(path)]
            done = subprocess.run(command, capture_output=True, check=True)
            assert b"rror" not in done.stderr
        with av.open(str(path), **odd_tags()) as container:
            container.streams.audio[0].codec_context.options = {"err_detect": "explode"}
            return np.concatenate([frame.to_ndarray() for frame in container.decode(audio=0)], 1)

    return decode


@pytest.fixture(scope="session")
def wavs(tmp_path_factory):
    """Ten short recordings."""
    folder = tmp_path_factory.mktemp("wavs")
    for seed in range(10):
        write_wav(folder / f"{seed}.wav", _music(seed, 2.4), 44100)
    return folder


@pytest.fixture(scope="session")
def audio_set(wavs, tmp_path_factory):
    """Those with MIN at rate 1, at a bit rate that leaves it many carriers."""
    out = tmp_path_factory.mktemp("audio_set") / "set"
    keras_steg.make_audio_set(wavs, out, schemes=["min"], rates=[1], kilobits=64)
    return out


@pytest.fixture
def network_alone(monkeypatch):
    """`scan` runs no other check, so the network has the whole false-alarm rate."""
    for medium in (audio, text):
        monkeypatch.setattr(medium, "CHECKS", [check for check in medium.CHECKS if check.clears])
