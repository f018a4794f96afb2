"""Whole commands, from process start to exit: their time and their peak memory."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import numpy as np

from .audio import Row, sample_files
from .text import sample_sentences

# A child inherits its parent's peak memory, so a small process starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as child:
    child.stdout.read(1)
    first = time.perf_counter() - start
    while child.stdout.read(1 << 20):
        pass
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print([time.perf_counter() - start, first, peak * (1 if sys.platform == "darwin" else 1024) / 1e6])
sys.exit(child.returncode)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    first_output: float
    megabytes: float


def run(*arguments: object) -> Cost:
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "keras_steg"]
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"keras-steg {arguments[0]} failed: {done.stderr[-500:]}")
    return Cost(*json.loads(done.stdout))


def _row(job: str, unit: str, value: float, cost: Cost) -> Row:
    return {"job": job, "unit": unit, "ours": value, "baseline": None, "peak_mb": cost.megabytes}


def timed(job: str, *arguments: object, repeats: int = 1) -> Row:
    costs = [run(*arguments) for _ in range(repeats)]
    return _row(job, "s", median(cost.seconds for cost in costs), costs[-1])


def _repeat(clip: Path, out: Path, seconds: float) -> Path:
    """An MP4 file of the clip's frames over and over."""
    with av.open(str(clip)) as source, av.open(str(out), "w", "mp4") as target:
        track = target.add_stream_from_template(source.streams.audio[0])
        frames = [bytes(packet) for packet in source.demux(audio=0) if packet.size]
        for number, frame in enumerate(islice(cycle(frames), round(seconds * 44100 / 1024))):
            packet = av.Packet(frame)
            packet.stream, packet.time_base = track, Fraction(1, 44100)
            packet.pts = packet.dts = 1024 * number
            packet.duration = 1024
            target.mux(packet)
    return out


def start(recording: Path | None, full: bool) -> list[Row]:
    with sample_files(recording) as files:
        run("scan", clip := files["10 s MP4"])  # compiles the parser, if that is yet to do
        return [
            timed("--help", "--help", repeats=5),
            timed("scan, one 10 s clip", "scan", clip, repeats=5),
        ]


def folders(recording: Path | None, full: bool) -> list[Row]:
    rows = []
    with sample_files(recording) as files:
        for name, number, seconds in (("10 s MP4", 300, 10), ("5 min MP4", 10, 300)):
            (folder := files[name].with_suffix("")).mkdir()
            for k in range(number):
                os.link(files[name], folder / f"{k}.m4a")
            cost, job = run("scan", "--json", folder), f"scan, a folder of {number} × {name}"
            rows.append(_row(job, "× real time", number * seconds / cost.seconds, cost))
    return rows


def long_audio(recording: Path | None, full: bool) -> list[Row]:
    rows = []
    with sample_files(recording) as files:
        for hours in (1, 10) if full else (1,):
            book = _repeat(files["10 s MP4"], files["10 s MP4"].with_suffix(".m4b"), 3600 * hours)
            cost = run("scan", "--json", book)
            rows.append(
                _row(f"scan, {hours} h MP4", "× real time", 3600 * hours / cost.seconds, cost)
            )
    return rows


def long_text(corpus: Path | None, full: bool) -> list[Row]:
    """The corpus's sentences with their words shuffled, so that hardly any comes twice."""
    sentences, rows = [text.split() for text in sample_sentences(corpus)[0]], []
    with TemporaryDirectory() as directory:
        for megabytes in (10, 100) if full else (2,):
            rng, numbers = np.random.default_rng(0), count()
            with (path := Path(directory, "text.txt")).open("wb") as file:
                while file.tell() < megabytes * 1e6:
                    words = sentences[next(numbers) % len(sentences)]
                    file.write(
                        f"{' '.join(words[k] for k in rng.permutation(len(words)))}.\n".encode()
                    )
            cost, job = run("scan", "--json", path), f"scan, {megabytes} MB of text"
            rows.append(_row(job, "sentences/s", next(numbers) / cost.seconds, cost))
    return rows


def many_files(corpus: Path | None, full: bool) -> list[Row]:
    """Notes too short for a verdict, which leaves the cost of a file as such."""
    number = 100_000 if full else 10_000
    with TemporaryDirectory() as directory:
        for k, text in zip(range(number), cycle(sample_sentences(corpus)[0])):
            Path(directory, f"{k}.txt").write_text(text, encoding="utf-8")
        cost, job = run("scan", "--json", directory), f"scan, {number:,} files of one sentence"
    return [
        _row(job, "files/s", number / cost.seconds, cost),
        _row(f"{job}, to the first line", "s", cost.first_output, cost),
    ]


def others(recording: Path | None, full: bool) -> list[Row]:
    """The other commands that take audio, each on a small and a large input."""
    rows, how = [], ("--scheme", "hcm", "--key", "key")
    with sample_files(recording) as files:
        work, clip = files["10 s MP4"].parent, files["10 s MP4"]
        for name, cover in (("10 s", clip), ("30 min", _repeat(clip, work / "long.m4a", 1800))):
            rows.append(
                timed(
                    f"embed, {name}", "embed", cover, work / "out.m4a", *how, "--rate", 1, "--force"
                )
            )
            rows.append(timed(f"extract, {name}", "extract", work / "out.m4a", *how))
        rows.append(timed("export carrier_net", "export", "carrier_net", work / "out.tflite"))
        for number in (15, 150):
            (folder := work / f"covers-{number}").mkdir()
            for k in range(number):  # padding makes them different files
                (folder / f"{k}.aac").write_bytes(files["10 s ADTS"].read_bytes() + bytes(k))
            settings = "--false-alarm-rate", 0.2, "--out", work / f"model-{number}"
            rows.append(
                timed(f"calibrate, {number} clips", "calibrate", "carrier_net", folder, *settings)
            )
    return rows


AUDIO = {"start": start, "folders": folders, "long-audio": long_audio, "commands": others}
TEXT = {"long-text": long_text, "many-files": many_files}
