"""`scan` as a process among others."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from keras_steg import jit
from keras_steg.detect.scan import Scanner

COMMAND = [sys.executable, "-m", "keras_steg"]


@pytest.fixture
def running(tmp_path, cover):
    """A scan of many files, whose first line has come."""
    (folder := tmp_path / "files").mkdir()
    for number in range(5000):
        (folder / f"{number}.aac").symlink_to(cover)
    command = [*COMMAND, "scan", "--json", folder, "--report", tmp_path / "a.html"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert json.loads(process.stdout.readline())["path"].endswith("/0.aac")
        yield process
        process.kill()


def test_a_closed_pipe_ends_the_scan_quietly(running):
    running.stdout.close()
    assert running.stderr.read() == b"" and running.wait() != 0


def test_ctrl_c_stops_the_scan_and_keeps_what_was_found(running, tmp_path):
    running.send_signal(signal.SIGINT)
    out, errors = running.communicate()
    assert (running.returncode, errors) == (130, b"interrupted\n") and out.count(b"\n") < 4000
    assert "stopped early" in (tmp_path / "a.html").read_text()


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True
    )
    loaded = {line.split(b"|")[-1].strip() for line in done.stderr.splitlines()}
    assert b"click" in loaded and not {b"numpy", b"numba", b"av", b"keras", b"rich"} & loaded


def test_link_loops_and_odd_names(tmp_path, cli, cover):
    (tmp_path / "a").symlink_to("b")
    (tmp_path / "b").symlink_to("a")
    (tmp_path / "nowhere").symlink_to("gone")
    names = ["-x", "line\nbreak", os.fsdecode(b"\xff.m4a"), "file:a?b#c%d.m4a", "n" * 255]
    for name in names:
        shutil.copy(cover, tmp_path / name)
    done = cli("scan", "--json", tmp_path)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [r["path"] for r in results] == sorted(str(tmp_path / name) for name in names)
    assert len({r["score"] for r in results}) == 1 and "3 skipped" in done.stderr
    assert cli("scan", tmp_path).stdout.count("\\n") == 1


def test_a_file_that_breaks_a_library_is_one_error(tmp_path, cover):
    (tmp_path / "a.jsonl").write_text('{"text": ' + "1" * 5000 + "}")
    shutil.copy(cover, tmp_path / "b.aac")
    first, second = Scanner().paths([str(tmp_path)])
    assert first.verdict == "error" and "digits" in first.reason and second.score is not None


def test_a_container_with_a_name_that_is_not_unicode(tmp_path, examples):
    path = shutil.copy(examples / "audio" / "stego.m4a", tmp_path / os.fsdecode(b"\xff%d.m4a"))
    assert Scanner().file(path).verdict == "stego"


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read everything")
def test_unreadable_files_and_folders_are_errors(tmp_path, cover):
    (tmp_path / "closed").mkdir(mode=0)
    (tmp_path / "a.aac").touch(mode=0)
    shutil.copy(cover, tmp_path / "b.aac")
    reasons = [result.reason for result in Scanner().paths([str(tmp_path)])]
    assert reasons == ["Permission denied", None, "Permission denied"]


def test_kernels_compile_where_nothing_can_be_cached():
    assert jit.kernel(eval("lambda x: x + 1"))(1) == 2  # it has no file, so no cache folder
