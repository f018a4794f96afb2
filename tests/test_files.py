"""Nothing is overwritten, and no finished work is lost."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from keras_steg import InputError
from keras_steg.files import atomic_file, atomic_folder


def fill(path, **options):
    with atomic_folder(path, **options) as work:
        (work / "weights").mkdir()
        (work / "config.json").write_text("new")


def names(folder):
    return sorted(entry.name for entry in folder.iterdir())


def test_the_working_directory_and_a_link_to_an_empty_folder_are_filled(tmp_path, monkeypatch):
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to("there")
    monkeypatch.chdir(tmp_path / "here")
    for path in (Path(), tmp_path / "link"):
        fill(path)
        assert names(path) == ["config.json", "weights"]
    assert (tmp_path / "link").is_symlink() and names(tmp_path) == ["here", "link", "there"]


KILLED = """
import os, pathlib, sys
from keras_steg.files import atomic_folder
with atomic_folder(pathlib.Path(sys.argv[1])) as work:
    (work / "half").write_text("x")
    os._exit(9)
"""


@pytest.mark.parametrize("exists", [True, False])
def test_a_rerun_clears_what_a_killed_run_left(tmp_path, exists):
    out = tmp_path / "out"
    if exists:
        out.mkdir()
    assert subprocess.run([sys.executable, "-c", KILLED, out]).returncode == 9
    assert list(tmp_path.rglob("half"))
    fill(out)
    assert names(tmp_path) == ["out"] and names(out) == ["config.json", "weights"]


def test_a_running_job_keeps_its_scratch_folder(tmp_path):
    with atomic_folder(tmp_path / "out") as work:
        (work / "first").touch()
        with pytest.raises(InputError, match="another run"):
            fill(tmp_path / "out")
    assert names(tmp_path / "out") == ["first"]


def test_finished_work_is_kept_when_its_place_is_taken(tmp_path):
    with pytest.raises(InputError, match="the result is in"), atomic_folder(tmp_path / "a") as work:
        (work / "result").touch()
        (tmp_path / "a" / "other").mkdir(parents=True)
    assert names(tmp_path / "a") == ["other"] and len(list(tmp_path.glob("a.*/result"))) == 1


def test_force_replaces_only_what_is_written_anew(tmp_path):
    (tmp_path / "config.json").write_text("old")
    (tmp_path / "notes").touch()
    with pytest.raises(InputError, match="already exists"):
        fill(tmp_path)
    fill(tmp_path, force=True)
    assert names(tmp_path) == ["config.json", "notes", "weights"]
    assert (tmp_path / "config.json").read_text() == "new"


def test_a_name_of_the_greatest_length_can_be_written(tmp_path):
    with atomic_file(path := tmp_path / ("я" * 125 + ".aac")) as scratch:
        scratch.write_text("x")
    assert names(tmp_path) == [path.name]


def test_embed_replaces_a_file_only_when_forced_and_never_an_input_or_a_pipe(tmp_path, cli, cover):
    def embed(out, *more, status):
        return cli("embed", cover, out, "--scheme=min", "--key=k", "--rate=1", *more, status=status)

    (out := tmp_path / "a.aac").write_text("evidence")
    assert "--force" in embed(out, status=1).output and out.read_text() == "evidence"
    embed(out, "--force", status=0)
    assert out.stat().st_size > 10_000

    (tmp_path / "soft.aac").symlink_to(cover)
    (tmp_path / "hard.aac").hardlink_to(cover)
    os.mkfifo(tmp_path / "pipe.aac")
    for name, cause in (("soft", "an input"), ("hard", "an input"), ("pipe", "a pipe")):
        assert cause in embed(tmp_path / f"{name}.aac", "--force", status=1).output
    assert (tmp_path / "pipe.aac").is_fifo()
