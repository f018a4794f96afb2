"""The audio experiments' covers. Stego units are embedded in memory as they are needed."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.containers.encode import Encoding
from keras_steg.data.audio_batches import Batches, Example, Library, paired
from keras_steg.data.audio_set import HEADER, make_set
from keras_steg.features.units import UNIT_FRAMES, active_units
from keras_steg.features.views import View, view_of
from keras_steg.layers.device import has_gpu
from keras_steg.progress import track
from keras_steg.stego.audio import scheme_named
from keras_steg.training.metrics import Scores

from .cell import Cell, digest
from .presets import Preset
from .sources import Origin, claim
from .toy_data import write_recordings

REMEMBERED = 20_000  # covers whose features stay in memory
_SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Clips:
    """Each split's covers with their recordings, and what a result says of them."""

    splits: dict[str, list[tuple[Path, str]]]
    facts: dict[str, Any]
    library: Library


def prepare_clips(preset: Preset, origin: Origin) -> Clips:
    covers = preset.covers
    folder = origin.folder / f"covers-{digest([covers.encoder, covers.seconds, covers.clips])}"
    with claim(folder), TemporaryDirectory() as scratch:
        if not folder.exists():
            recordings = Path(scratch) if preset.toy else origin.require_path()
            if preset.toy:
                write_recordings(recordings, covers.seconds)
            encoding, seconds, clips = Encoding(covers.encoder), covers.seconds, covers.clips
            make_set(
                recordings, folder, schemes=(), encoding=encoding, seconds=seconds, clips=clips
            )
    return _open(folder)


@cache
def _open(folder: Path) -> Clips:
    rows = json.loads((folder / HEADER).read_bytes())["clips"]
    splits = {
        split: [
            (folder / split / "cover" / row["file"], row["recording"])
            for row in rows
            if row["split"] == split
        ]
        for split in _SPLITS
    }
    tested = hashlib.sha256()
    for path, _ in splits["test"]:
        tested.update(path.read_bytes())
    facts: dict[str, Any] = {"clips": {split: len(clips) for split, clips in splits.items()}}
    facts["recordings"] = {split: len({name for _, name in splits[split]}) for split in _SPLITS}
    return Clips(splits, facts | {"test_sha256": tested.hexdigest()}, Library())


@lru_cache(maxsize=1)
def _remembering(view: View) -> View:
    """For a view of the coefficients alone, whose cells all read the same covers."""
    known: dict[bytes, np.ndarray] = {}

    def remembered(unit: Frames) -> np.ndarray:
        key = hashlib.sha256(unit.qmdct().tobytes()).digest()
        if key in known:
            return known[key]
        return view(unit) if len(known) >= REMEMBERED else known.setdefault(key, view(unit))

    return remembered


class Units:
    """One cell's cover and stego units, in its architecture's view."""

    def __init__(self, cell: Cell, clips: Clips) -> None:
        self.cell, self.clips = cell, clips
        view, is_costly = view_of(cell.variant.architecture), cell.variant.method == "discriminants"
        self.collate = paired(view, _remembering(view) if is_costly else view)
        self.size = cell.preset.audio.pairs_a_batch

    def _seed(self, split: str, number: int) -> list[int]:
        """All cells validate and test on the same covers. A curriculum's stages train on others."""
        stage = round(100 * self.cell.data.rate) if self.cell.parent else 0
        run = [self.cell.seed, stage] if split == "train" else [0, 0]
        return [*run, _SPLITS.index(split), number]

    def _embed(self, cover: Frames, rng: np.random.Generator) -> Example:
        scheme, rate = self.cell.data.scheme, self.cell.data.rate
        stego = cover.with_values(scheme_named(scheme).simulate(cover, rate, rng.spawn(1)[0]))
        return Example(cover, stego, scheme, rate)

    def _draw(self, path: Path, frames: int, rng: np.random.Generator) -> Example:
        stream = self.clips.library.open(path)
        return self._embed(self.clips.library.random_unit(stream, len(stream), rng, frames)[0], rng)

    def batches(self, split: str, pairs: int, epoch: int = 0, frames: int = UNIT_FRAMES) -> Batches:
        """`pairs` random stretches, spread evenly over the clips and embedded anew each epoch."""
        clips, seed = self.clips.splits[split], self._seed(split, epoch)
        chosen = np.resize(np.random.default_rng(seed).permutation(len(clips)), pairs)
        draws = [partial(self._draw, clips[k][0], frames) for k in chosen]
        return Batches(draws, self.collate, self.size, seed, 3 if has_gpu() else 1)

    def validation(self) -> Batches:
        return self.batches("validation", self.cell.preset.covers.validation_pairs)

    def _test_examples(self) -> Iterator[tuple[Example, str]]:
        for number, (path, recording) in enumerate(track(self.clips.splits["test"], "testing")):
            rng = np.random.default_rng(self._seed("test", number))
            for _, unit in active_units(self.clips.library.open(path).parse()):
                yield self._embed(unit, rng), recording

    def test(self, predict: Callable[[np.ndarray], np.ndarray]) -> Scores:
        """Score every unit of every test clip, as a cover and as a stego unit."""
        remaining, found, groups = self._test_examples(), [], []
        while batch := list(islice(remaining, self.size)):
            examples = [batch[k % len(batch)][0] for k in range(self.size)]
            found.append(predict(self.collate(examples)[0])[: 2 * len(batch), 1])
            groups += [recording for _, recording in batch]
        return Scores(np.tile([0, 1], len(groups)), np.concatenate(found), np.repeat(groups, 2))
