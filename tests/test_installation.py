"""What differs from one user's machine to the next."""

import subprocess
import sys
from pathlib import Path

import av
import pytest

from keras_steg import InputError, scan
from keras_steg.containers.encode import write_wav
from keras_steg.data.audio_set import make_audio_set
from keras_steg.data.text_vectors import read_vectors, train_vectors

ROOT = Path(__file__).parent.parent


def test_without_gensim_the_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "gensim", None)
    for use in (lambda: train_vectors([], None, 8, 0), lambda: read_vectors(tmp_path, None, 8)):
        with pytest.raises(InputError, match=r"keras-steg\[vectors\]"):
            use()


def test_an_audio_set_records_its_encoders_version(tmp_path, music):
    (tmp_path / "in").mkdir()
    for seed in range(3):
        write_wav(tmp_path / "in" / f"{seed}.wav", music(seed, 1.1), 44100)
    header = make_audio_set(
        tmp_path / "in", tmp_path / "out", schemes=["sign"], rates=[1], seconds=1
    )
    assert av.ffmpeg_version_info in header["encoder_version"]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a clone")
def test_git_for_windows_leaves_the_models_bytes_alone():
    def git(*arguments):
        return subprocess.run(
            ["git", "-C", ROOT, *arguments], capture_output=True, check=True
        ).stdout

    for name in git("ls-files", "pretrained/*.txt", "pretrained/*.json").decode().splitlines():
        checked_out = git("-c", "core.autocrlf=true", "cat-file", "--filters", f":{name}")
        assert checked_out == git("cat-file", "blob", f":{name}"), name


SCAN = """
import sys, keras_steg
keras_steg.scan(sys.argv[1])
assert "numba.np.linalg" not in sys.modules
"""


def test_cached_kernels_load_without_numbas_compiler_libraries(cover):
    scan(cover)  # fills the cache
    subprocess.run([sys.executable, "-c", SCAN, cover], check=True)
