"""Run a trained network over the corpus, under every condition. Run it again to resume.

    python -m keras_steg.recipes.pretrain.audio_evidence larxnet|carrier_net CORPUS WORK SPLIT...

SPLIT is `train`, which tunes CarrierNet's head, `calibration` or `test`. Several processes may run
at once. The later steps read this evidence, so they take minutes.
"""

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np
from filelock import FileLock, Timeout

from keras_steg.aac.stream import Frames, Stream
from keras_steg.containers.source import open_stream
from keras_steg.detect.audio_evidence import gather
from keras_steg.detect.folder import TFLITE, WEIGHTS
from keras_steg.detect.runtime import Runtime
from keras_steg.features.grid import SCHEMES
from keras_steg.features.views import view_of
from keras_steg.files import atomic_file
from keras_steg.layers.device import has_gpu
from keras_steg.models.registry import builder
from keras_steg.training.audio_export import unit_network
from keras_steg.training.audio_folder import write_model

from .audio_conditions import CELLS, conditions, random_rate, song_conditions, training_example
from .audio_corpus import SEED, Clip, read_index
from .audio_train import ARGUMENTS

SHARDS, GPU_BATCH, SONG_SECONDS = 32, 18, 170
SOME = [cell for cell in CELLS if cell.endswith((" 0.3", " 1.0"))]
Table = dict[tuple[str, str], np.ndarray]
Predict = Callable[[list[np.ndarray]], Iterable[np.ndarray]]


def is_first(clip: Clip) -> bool:
    """Each recording has one such standard clip, from an encoder drawn at random."""
    return clip.file.endswith("-0-standard.aac")


def _rank(clip: Clip) -> float:
    """From 0 to 1, for taking a share of the recordings."""
    return zlib.crc32(clip.recording.encode()) / 2**32


def in_unit_test(clip: Clip) -> bool:
    """The clips on whose units both networks are compared."""
    return is_first(clip) and _rank(clip) < (0.5 if clip.split == "test" else 0.2)


def _conditions(clip: Clip, full: bool) -> list[str]:
    """The stego conditions of a held-out clip. Only a `full` run goes beyond the paper's cells."""
    if not full:
        return CELLS if in_unit_test(clip) else []
    if clip.split == "calibration":
        return CELLS if is_first(clip) and _rank(clip) < 0.4 else []
    if is_first(clip):
        return list(conditions())[1:]
    return SOME if clip.role != "standard" and _rank(clip) < 0.5 else []


def _versions(clip: Clip, stream: Stream, full: bool) -> Iterator[tuple[str, Frames]]:
    rng = np.random.default_rng([SEED, zlib.crc32(clip.file.encode())])
    if not full and clip.role != "standard" and _rank(clip) > 0.25:
        return
    yield "cover", (cover := stream.parse())
    if clip.split == "train":
        for name in rng.choice([*SCHEMES, *SCHEMES[:3] * 3], 4, False).tolist():
            rate = round(random_rate(rng, 0.06), 4)
            yield f"{name} {rate}", training_example(cover, rng, name, rate, 0.35).stego
    elif clip.role != "long":
        for name in _conditions(clip, full):
            yield name, conditions()[name](cover, rng)
    elif full and clip.split == "test" and len(stream) * 1024 >= SONG_SECONDS * stream.sample_rate:
        for name, condition in song_conditions(stream.sample_rate).items():
            yield name, condition(cover, rng)


def trained(architecture: str, work: Path) -> keras.Model:
    model = builder(architecture)(**ARGUMENTS[architecture])
    model.load_weights(work / architecture / WEIGHTS)
    return model


def _predictor(model: keras.Model) -> Predict:
    """The network in Keras on a GPU, and else as the TFLite file that `scan` will run."""
    if not has_gpu():
        with TemporaryDirectory() as folder:
            write_model(model, Path(folder))
            runtime = Runtime(Path(folder, TFLITE))
        return lambda units: map(runtime, units)
    network = unit_network(model)

    def predict(units: list[np.ndarray]) -> Iterator[np.ndarray]:
        for start in range(0, len(units), GPU_BATCH):
            batch = units[start : start + GPU_BATCH]
            filled = np.concatenate(batch + batch[:1] * (GPU_BATCH - len(batch)))
            yield from network.predict_on_batch(filled)[: len(batch), None]

    return predict


def _clip_evidence(clip: Clip, corpus: Path, architecture: str, predict: Predict) -> Table:
    known: dict[int, np.ndarray] = {}

    def network(units: Iterable[np.ndarray]) -> list[np.ndarray]:
        """Units that embedding left alone are not run again."""
        keyed = [(hash(unit.tobytes()), unit) for unit in units]
        new = {key: unit for key, unit in keyed if key not in known}
        known.update(zip(new, predict(list(new.values())), strict=True))
        return [known[key] for key, _ in keyed]

    versions = _versions(clip, open_stream(corpus / clip.file), architecture != "larxnet")
    found = {how: gather([frames], view_of(architecture), network) for how, frames in versions}
    return {(clip.file, how): evidence for how, evidence in found.items() if evidence[:, 0].any()}


def write_evidence(architecture: str, corpus: Path, work: Path, splits: list[str]) -> None:
    predict, index = _predictor(trained(architecture, work)), read_index(corpus)
    for split, shard in product(splits, range(SHARDS)):
        path = work / architecture / f"evidence-{split}-{shard}.npz"
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), blocking=False):
            if path.exists():
                continue
            table: Table = {}
            for clip in [clip for clip in index if clip.split == split][shard::SHARDS]:
                table |= _clip_evidence(clip, corpus, architecture, predict)
            sizes, rows = [len(e) for e in table.values()], np.concatenate(list(table.values()))
            with atomic_file(path) as scratch:
                np.savez_compressed(scratch, keys=list(table), sizes=sizes, rows=rows.astype("f2"))


def read_evidence(work: Path, architecture: str) -> Table:
    """The evidence by clip file and condition. Silent clips are not in it."""
    table: Table = {}
    for path in sorted((work / architecture).glob("evidence-*.npz")):
        with np.load(path) as shard:
            parts = np.split(shard["rows"].astype("float32"), np.cumsum(shard["sizes"])[:-1])
            table.update(zip(map(tuple, shard["keys"].tolist()), parts, strict=True))
    return table


if __name__ == "__main__":
    write_evidence(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
