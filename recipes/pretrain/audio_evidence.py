"""Run a trained network over the corpus, under every condition. Run it again to resume.

    python -m keras_steg.recipes.pretrain.audio_evidence larxnet|carrier_net CORPUS WORK SHARE

Stego conditions and whole songs cost far more than short covers, so they take a SHARE of the
recordings, from 0 to 1. Two more arguments, K and N, make this the K-th of N processes, from 0.
The later steps read this evidence, so they take minutes.
"""

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from keras_steg.aac.stream import Frames, Stream
from keras_steg.detect.audio_evidence import gather
from keras_steg.detect.folder import TFLITE, WEIGHTS
from keras_steg.detect.runtime import Runtime
from keras_steg.features.grid import SCHEMES
from keras_steg.features.views import view_of
from keras_steg.files import atomic_file
from keras_steg.layers.device import has_gpu
from keras_steg.models.registry import builder
from keras_steg.training.audio_folder import write_model
from keras_steg.training.carrier import evidence_model

from .audio_conditions import CELLS, conditions, random_rate, song_conditions, training_example
from .audio_corpus import SEED, Clip, read_index

SHARDS, GPU_BATCH, SONG_SECONDS = 32, 18, 170
SOME = [cell for cell in CELLS if cell.endswith((" 0.3", " 1.0"))]
Table = dict[tuple[str, str], np.ndarray]
Predict = Callable[[list[np.ndarray]], Iterable[np.ndarray]]


def is_first(clip: Clip) -> bool:
    """Each recording has one such standard clip, from an encoder drawn at random."""
    return clip.file.endswith("-0-standard.aac")


def _conditions(clip: Clip, share: float, full: bool) -> list[str]:
    """The test conditions for a held-out clip. Only a `full` run goes beyond the paper's cells."""
    rank = zlib.crc32(clip.recording.encode()) / 2**32
    if not is_first(clip):
        wanted = full and clip.split == "test" and clip.role != "standard" and rank < share / 2
        return SOME if wanted else []
    if clip.split != "test":
        return CELLS if rank < share / 3 else []
    return list(conditions())[1:] if full and rank < share / 2 else CELLS if rank < share else []


def _is_scanned(clip: Clip, in_share: bool, full: bool) -> bool:
    if clip.split in ("train", "validation"):
        return full and clip.tunes_head
    if clip.role == "long":
        return in_share
    return full or clip.split == "calibration" or clip.role == "standard"


def _versions(clip: Clip, stream: Stream, share: float, full: bool) -> Iterator[tuple[str, Frames]]:
    rng = np.random.default_rng([SEED, zlib.crc32(clip.file.encode())])
    if not _is_scanned(clip, rng.random() < share, full):
        return
    yield "cover", (cover := stream.parse())
    if clip.split == "train":
        for name in rng.choice(
            [*SCHEMES, *SCHEMES[:3] * 2], 3 + round(5 * share**2), False
        ).tolist():
            rate = round(random_rate(rng, 0.08), 4)
            yield f"{name} {rate}", training_example(cover, rng, name, rate, 0.3).stego
    elif clip.role != "long":
        for name in _conditions(clip, share, full):
            yield name, conditions()[name](cover, rng)
    elif full and clip.split == "test" and len(stream) * 1024 >= SONG_SECONDS * stream.sample_rate:
        for name, condition in song_conditions(stream.sample_rate).items():
            yield name, condition(cover, rng)


def _predictor(architecture: str, folder: Path) -> Predict:
    """The network in Keras on a GPU, and else as the TFLite file that `scan` will run."""
    model = builder(architecture)()
    model.load_weights(folder / WEIGHTS)
    if not has_gpu():
        (folder / "converted").mkdir(exist_ok=True)
        write_model(model, folder / "converted")
        runtime = Runtime(folder / "converted" / TFLITE)
        return lambda units: map(runtime, units)
    network = evidence_model(model) if architecture == "carrier_net" else model

    def predict(units: list[np.ndarray]) -> Iterator[np.ndarray]:
        for start in range(0, len(units), GPU_BATCH):
            batch = units[start : start + GPU_BATCH]
            filled = np.concatenate(batch + batch[:1] * (GPU_BATCH - len(batch)))
            yield from network.predict_on_batch(filled)[: len(batch), None]

    return predict


def _clip_evidence(
    clip: Clip, corpus: Path, architecture: str, predict: Predict, share: float
) -> Table:
    known: dict[int, np.ndarray] = {}

    def network(units: Iterable[np.ndarray]) -> list[np.ndarray]:
        """Units that embedding left alone are not run again."""
        keyed = [(hash(unit.tobytes()), unit) for unit in units]
        new = {key: unit for key, unit in keyed if key not in known}
        known.update(zip(new, predict(list(new.values())), strict=True))
        return [known[key] for key, _ in keyed]

    versions = _versions(clip, Stream.open(corpus / clip.file), share, architecture != "larxnet")
    found = {how: gather([(0, frames)], view_of(architecture), network) for how, frames in versions}
    return {(clip.file, how): evidence for how, evidence in found.items() if evidence[:, 0].any()}


def write_evidence(
    architecture: str, corpus: Path, work: Path, share: float, first: int = 0, step: int = 1
) -> None:
    predict, index = _predictor(architecture, work / architecture), read_index(corpus)
    for shard in range(first, SHARDS, step):
        if (path := work / architecture / f"evidence-{shard}.npz").exists():
            continue
        table: Table = {}
        for clip in index[shard::SHARDS]:
            table |= _clip_evidence(clip, corpus, architecture, predict, share)
        sizes, rows = [len(e) for e in table.values()], np.concatenate(list(table.values()))
        with atomic_file(path) as scratch:
            np.savez_compressed(scratch, keys=list(table), sizes=sizes, rows=rows.astype("float16"))


def read_evidence(work: Path, architecture: str) -> Table:
    """The evidence by clip file and condition. Silent clips are not in it."""
    table: Table = {}
    for path in sorted((work / architecture).glob("evidence-*.npz")):
        with np.load(path) as shard:
            parts = np.split(shard["rows"].astype("float32"), np.cumsum(shard["sizes"])[:-1])
            table.update(zip(map(tuple, shard["keys"].tolist()), parts, strict=True))
    return table


if __name__ == "__main__":
    name, corpus, work, share, *part = sys.argv[1:]
    write_evidence(name, Path(corpus), Path(work), float(share), *map(int, part))
