"""Audio speed: reading, embedding, training and scanning."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np

from keras_steg.containers.encode import Encoding, chords, decode, encode
from keras_steg.containers.qmdct import read_qmdct
from keras_steg.containers.source import open_stream
from keras_steg.stego.audio import embed_file, scheme_named

Row = dict[str, Any]
BATCH, STEPS = 8, 12


def _seconds(*jobs: Callable[[], object], repeats: int) -> list[float]:
    """Each job's median time, taking turns, after one run to warm up."""
    times = np.zeros((repeats + 1, len(jobs)))
    for round_, k in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[k]()
        times[round_, k] = time.perf_counter() - start
    return np.median(times[1:], axis=0).tolist()


def _row(job: str, unit: str, work: float, seconds: list[float], baseline: str) -> Row:
    ours, theirs = (work / taken for taken in seconds)
    return {"job": job, "unit": unit, "ours": ours, "baseline": theirs, "baseline_name": baseline}


@contextmanager
def sample_files(recording: Path | None) -> Iterator[dict[str, Path]]:
    """Ten seconds of the recording (or of noisy chords) at 128 kbit/s, and five minutes of that."""
    clip = encode(decode(recording, Encoding(), 0, 10) if recording else chords(10), Encoding())
    with TemporaryDirectory() as directory:
        files = {}
        for length, data in (("10 s", clip), ("5 min", clip * 30)):
            files[f"{length} ADTS"] = adts = Path(directory, f"{length}.aac")
            files[f"{length} MP4"] = mp4 = adts.with_suffix(".m4a")
            adts.write_bytes(data)
            embed_file(adts, mp4, scheme_named("hcm"), "key", message=b"")
        yield files


def _duration(path: Path) -> float:
    stream = open_stream(path)
    return len(stream) * 1024 / stream.sample_rate


def _decode(path: Path) -> None:
    with av.open(str(path)) as container:
        for _ in container.decode(audio=0):
            pass


def read(recording: Path | None) -> list[Row]:
    with sample_files(recording) as files:
        return [
            _row(
                f"read_qmdct, {name}",
                "× real time",
                _duration(path),
                _seconds(partial(read_qmdct, path), partial(_decode, path), repeats=15),
                "PyAV's full decode",
            )
            for name, path in files.items()
        ]


def embed(recording: Path | None) -> list[Row]:
    with sample_files(recording) as files:
        path = files["10 s MP4"]
        seconds = _seconds(
            lambda: embed_file(
                path, path.with_name("out.m4a"), scheme_named("hcm"), "key", rate=1, force=True
            ),
            lambda: encode(decode(path, Encoding(), 0, 10), Encoding()),
            repeats=5,
        )
        return [_row("embed HCM 1.0, 10 s MP4", "× real time", 10, seconds, "PyAV re-encoding")]


def _stock_larxnet() -> Any:
    """LARXNet as one would write it in stock layers."""
    import keras

    from keras_steg.layers.fixed_hpf import FixedHPF

    def convolve(x: Any, filters: int, size: int, strides: int = 1, groups: int = 1) -> Any:
        x = keras.layers.Conv2D(filters, size, strides, "same", groups=groups)(x)
        return keras.layers.BatchNormalization()(x)

    relu, inputs = keras.ops.relu, keras.Input((50, 1024, 1))
    x = relu(convolve(FixedHPF()(inputs), 64, 3))
    for width in (16, 32, 64):
        for strides in (2, 1, 1):
            y = relu(convolve(relu(convolve(x, width, 1)), width, 3, strides, groups=8))
            x = relu(
                convolve(y, 2 * width, 1) + (convolve(x, 2 * width, 1, 2) if strides > 1 else x)
            )
    pooled = keras.layers.GlobalAveragePooling2D()(x)
    return keras.Model(inputs, keras.layers.Dense(2, "softmax")(pooled))


def _step_seconds(model: Any, *data: Any) -> float:
    """The median time from one step's end to the next, which leaves out tracing."""
    import keras

    ends: list[float] = []
    clock = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: ends.append(time.perf_counter())
    )
    model.fit(*data, shuffle=False, verbose=0, callbacks=[clock])
    return float(np.median(np.diff(ends)))


def train(recording: Path | None) -> list[Row]:
    from keras_steg.architectures import LARXNET
    from keras_steg.data.audio_set import Pair
    from keras_steg.training.audio import AudioTask
    from keras_steg.training.feed import feed
    from keras_steg.training.precision import fastest_policy
    from keras_steg.training.schedule import Epoch, Phase, Schedule
    from keras_steg.training.trainer import Trainer

    fastest = Trainer[AudioTask](LARXNET, {}, Schedule([Phase(1, STEPS)]), 0).compiled
    plain, stock = LARXNET.build(), _stock_larxnet()
    for model in (plain, stock):
        model.compile("adam", Trainer.loss, metrics=["accuracy"])
    with sample_files(recording) as files:
        pairs = {"train": [Pair(files["10 s ADTS"], None, "", "hcm", 1.0)]}
        batches = AudioTask(LARXNET.view, pairs, 0, BATCH).batches("train", Epoch(steps=STEPS))
        x, y = map(np.concatenate, zip(*(batches[k] for k in range(STEPS)), strict=True))
        baseline = _step_seconds(stock, x[: 3 * BATCH], y[: 3 * BATCH], BATCH)
        jobs = {
            "plain fit": _step_seconds(plain, x, y, BATCH),
            f"as `train` runs it ({fastest_policy()})": _step_seconds(fastest, feed(batches)),
        }
    return [
        _row(f"LARXNet training, {job}", "units/s", BATCH, [taken, baseline], "stock layers")
        for job, taken in jobs.items()
    ]


def scan(recording: Path | None) -> list[Row]:
    from keras_steg.detect.scan import Scanner
    from keras_steg.features.units import active_units, qmdct_matrix

    rows, stock = [], _stock_larxnet()
    with sample_files(recording) as files:
        clip = files["10 s MP4"]

        def in_keras() -> None:
            units = [qmdct_matrix(unit) for _, unit in active_units(open_stream(clip).parse())]
            stock.predict_on_batch(np.stack(units))

        for model in ("carrier_net", "larxnet"):
            for name in ("10 s MP4", "5 min MP4"):
                job, length = partial(Scanner([model]).file, files[name]), _duration(files[name])
                ours, theirs = _seconds(job, in_keras, repeats=2)
                seconds = [ours, theirs * length / _duration(clip)]
                title = f"scan with {model}, {name}"
                rows.append(_row(title, "× real time", length, seconds, "stock LARXNet in Keras"))
    return rows


BENCHMARKS = {"read": read, "embed": embed, "train-audio": train, "scan-audio": scan}
