"""The commands that make data sets and models, each at two sizes."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from keras_steg.containers.encode import Encoding, chords, decode, write_wav

from .audio import Row
from .commands import timed
from .text import sample_sentences

SCALES = (1, 8)


def audio(recording: Path | None, full: bool) -> list[Row]:
    samples = decode(recording, Encoding(), 0, 10.1) if recording else chords(10.1)
    rows = []
    for clips in (5 * scale for scale in SCALES):
        with TemporaryDirectory() as directory:
            recordings, data, model = (Path(directory, name) for name in ("in", "set", "model"))
            recordings.mkdir()
            for k in range(clips):  # shifted, so that they are different recordings
                write_wav(
                    recordings / f"{k}.wav", np.roll(samples, 999 * k, 0), Encoding().sample_rate
                )
            jobs: dict[str, list[object]] = {
                "dataset audio": [recordings, data],
                "train carrier_net": ["--data", data, "--out", model, "--epochs", 1],
                "evaluate larxnet": ["--data", data],
            }
            rows += [
                timed(f"{job}, {clips} clips", *job.split(), *how) for job, how in jobs.items()
            ]
    return rows


def text(corpus: Path | None, full: bool) -> list[Row]:
    """The corpus's sentences with their words shuffled, so that there are as many as it takes."""
    sentences, rows = [text.split() for text in sample_sentences(corpus)[0]], []
    for count in (2500 * scale for scale in SCALES):
        rng = np.random.default_rng(0)
        lines = (" ".join(rng.permutation(sentences[k % len(sentences)])) for k in range(count))
        with TemporaryDirectory() as directory:
            file, writer, data, model = (
                Path(directory, n) for n in ("in.txt", "lm", "set", "model")
            )
            file.write_text(".\n".join(lines), encoding="utf-8")
            sizes = "--train", count // 5, "--validation", count // 50, "--test", count // 50
            jobs: dict[str, list[object]] = {
                "train-lm": [file, "--out", writer, "--epochs", 1],
                "dataset text": [
                    file,
                    "--model",
                    writer,
                    "--out",
                    data,
                    "--scheme",
                    "block",
                    *sizes,
                ],
                "train bilstm_sdc": ["--data", data, "--out", model, "--epochs", 1],
                "evaluate bilstm_sdc": ["--data", data],
            }
            title = f"a corpus of {count:,} sentences"
            rows += [timed(f"{job}, {title}", *job.split(), *how) for job, how in jobs.items()]
    return rows


def reproduce(recording: Path | None, full: bool) -> list[Row]:
    rows = []
    for seeds in SCALES:
        with TemporaryDirectory() as out:
            chosen = [word for seed in range(seeds) for word in ("--seed", seed)]
            command = "reproduce", "larxnet-table2", "--preset", "smoke", "--out", out, *chosen
            rows.append(timed(f"reproduce, {3 * seeds} smoke cells", *command))
    return rows


AUDIO = {"workflow-audio": audio, "workflow-reproduce": reproduce}
TEXT = {"workflow-text": text}
