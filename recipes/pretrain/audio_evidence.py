"""Run both trained networks over the corpus, under every condition.

    python -m keras_steg.recipes.pretrain.audio_evidence CORPUS WORK [SHARD SHARDS]

The later steps read this evidence, so they take minutes on a CPU.
"""

import sys
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import keras
import numpy as np

from keras_steg.aac.stream import Frames, Stream
from keras_steg.detect.audio_evidence import gather
from keras_steg.detect.folder import WEIGHTS
from keras_steg.features.grid import SCHEMES
from keras_steg.features.views import view_of
from keras_steg.files import atomic_file
from keras_steg.models.registry import builder
from keras_steg.training.carrier import evidence_model

from .audio_conditions import CELLS, conditions, random_rate, song_conditions, training_example
from .audio_corpus import SEED, Clip, read_index

ARCHITECTURES = ("larxnet", "carrier_net")
BATCH = 18
SONG_SECONDS = 170
SOME = ["cover", *(cell for cell in CELLS if cell.endswith((" 0.1", " 0.3", " 1.0")))]
Table = dict[tuple[str, str], np.ndarray]


def is_first(clip: Clip) -> bool:
    """Each recording has one such standard clip, from an encoder drawn at random."""
    return clip.file.endswith("-0-standard.aac")


def _versions(clip: Clip, stream: Stream) -> Iterator[tuple[str, Frames]]:
    """The conditions that a clip's split and role call for."""
    rng = np.random.default_rng([SEED, zlib.crc32(clip.file.encode())])
    cover = stream.parse()
    if clip.role == "long":
        yield "cover", cover
        if clip.split == "test" and len(stream) * 1024 / stream.sample_rate >= SONG_SECONDS:
            for name, condition in song_conditions(stream.sample_rate).items():
                yield name, condition(cover, rng)
        return
    if clip.split == "train":
        yield "cover", cover
        for name in (*SCHEMES, *SCHEMES[:3], "sign"):
            rate = round(random_rate(rng, 0.05), 4)
            yield f"{name} {rate}", training_example(cover, rng, name, rate, 0.3).stego
        return
    names = SOME if clip.split == "test" else ["cover"]
    if clip.split == "test" and is_first(clip):
        names = list(conditions())
    elif is_first(clip) or (clip.split == "validation" and clip.role == "standard"):
        names = ["cover", *CELLS]
    for name in names:
        yield name, conditions()[name](cover, rng)


def _predict(model: keras.Model, units: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Batches of one size, so that the model compiles once."""
    waiting = list(units)
    for start in range(0, len(waiting), BATCH):
        batch = waiting[start : start + BATCH]
        padded = np.concatenate(batch + batch[:1] * (BATCH - len(batch)))
        yield model.predict_on_batch(padded)[: len(batch)]


def write_shard(corpus: Path, work: Path, shard: int, shards: int) -> None:
    models = {name: builder(name)() for name in ARCHITECTURES}
    for name, model in models.items():
        model.load_weights(work / name / WEIGHTS)
    models["carrier_net"] = evidence_model(models["carrier_net"])
    found: dict[str, Table] = {name: {} for name in models}
    for clip in read_index(corpus)[shard::shards]:
        for condition, frames in _versions(clip, Stream.open(corpus / clip.file)):
            cells = CELLS if is_first(clip) else [cell for cell in CELLS if cell.endswith("1.0")]
            wanted = clip.split != "train" and condition in ("cover", *cells)
            for name in ARCHITECTURES if wanted else ARCHITECTURES[1:]:
                evidence = gather([(0, frames)], view_of(name), partial(_predict, models[name]))
                if evidence[:, 0].any():
                    found[name][clip.file, condition] = evidence.astype("float16")
    for name, table in found.items():
        with atomic_file(work / name / f"evidence-{shard}.npz") as scratch:
            sizes, rows = [len(e) for e in table.values()], np.concatenate(list(table.values()))
            np.savez_compressed(scratch, keys=list(table), sizes=sizes, rows=rows)


def read_evidence(work: Path, architecture: str) -> Table:
    """The evidence by clip file and condition. Silent clips are not in it."""

    def rows(path: Path) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
        with np.load(path) as shard:
            parts = np.split(shard["rows"].astype("float32"), np.cumsum(shard["sizes"])[:-1])
            yield from zip(map(tuple, shard["keys"].tolist()), parts, strict=True)

    return dict(
        chain.from_iterable(map(rows, sorted((work / architecture).glob("evidence-*.npz"))))
    )


if __name__ == "__main__":
    shard, shards = map(int, sys.argv[3:] or (0, 1))
    write_shard(Path(sys.argv[1]), Path(sys.argv[2]), shard, shards)
