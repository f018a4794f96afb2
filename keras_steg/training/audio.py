"""Audio data as a task."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.data.audio_batches import Batches, Collate, Example, Library, paired
from keras_steg.data.audio_set import Pair, own_pairs, set_pairs
from keras_steg.data.corpora import SPLITS
from keras_steg.data.embedding import AsLabelled, Embedding, Mix
from keras_steg.data.splits import split_groups
from keras_steg.errors import InputError, naming
from keras_steg.features.units import UNIT_FRAMES, View
from keras_steg.layers.device import has_gpu
from keras_steg.progress import track
from keras_steg.training.covers import Cover
from keras_steg.training.metrics import Scores
from keras_steg.training.predict import STEGO, Predict
from keras_steg.training.schedule import Epoch
from keras_steg.training.task import Source, Split

PAPER_BATCH = 32
CLIP_FRAMES = 430  # ten seconds at 44.1 kHz
_FEWEST_VALIDATION_PAIRS = 64
_EXAMPLES_AT_ONCE, _REMEMBERED_UNITS = 18, 4096


def read_pairs(source: Source, seed: int, test_only: bool = False) -> dict[str, list[Pair]]:
    """By split. Of a user's own files a fifth of the recordings validate, or else all test."""
    if source.data:
        return set_pairs(source.data, source.scheme, source.rate)
    if not source.cover or not source.stego:
        raise InputError("give either a data set, or cover and stego files")
    pairs, shares = own_pairs(source.cover, source.stego), {"train": 0.8, "validation": 0.2}
    if test_only:
        return {"test": pairs}
    with naming(source.cover):
        splits = split_groups((pair.recording for pair in pairs), seed, shares)
    return {name: [pair for pair in pairs if splits[pair.recording] == name] for name in shares}


@dataclass(frozen=True)
class Outputs:
    """A network's outputs for each unit of a pair, and how the pair was embedded."""

    cover: np.ndarray
    stego: np.ndarray
    recording: str
    scheme: str | None
    rate: float | None


@dataclass
class AudioTask:
    """Training embeds afresh where the `mix` knows how. The other splits read any stego files.

    Attributes:
        stage: Tells the stages of a curriculum apart, so that each trains on other units.
        validation_pairs: How many validate an epoch. By default one for every ten seconds.
    """

    view: View
    pairs: Mapping[str, Sequence[Pair]]
    seed: int
    batch_size: int = PAPER_BATCH
    mix: Mix = AsLabelled()
    stage: int = 0
    validation_pairs: int | None = None

    def __post_init__(self) -> None:
        self.library = Library()

    @property
    def schemes(self) -> list[str]:
        """The names of those that training meets."""
        return self.mix.schemes(self.pairs["train"])

    def _seed(self, split: Split, number: int) -> list[int]:
        """Every run validates and tests on the same units, whatever its seed."""
        run = [self.seed, self.stage] if split == "train" else [0, 0]
        return [*run, SPLITS.index(split), number]

    def _embedding(
        self, split: Split, pair: Pair, rng: np.random.Generator, progress: float = 1.0
    ) -> Embedding | None:
        return self.mix(pair, rng, progress) if split == "train" or not pair.stego else None

    def _draw(self, split: Split, pair: Pair, epoch: Epoch, rng: np.random.Generator) -> Example:
        embedding = self._embedding(split, pair, rng, epoch.progress)
        return self.library.example(pair, embedding, rng, epoch.crop or UNIT_FRAMES)

    def batches(self, split: Split, epoch: Epoch, collate: Collate | None = None) -> Batches:
        """Random units, spread evenly over the pairs. A pass has one for every ten seconds."""
        pairs, size, seed = self.pairs[split], self.batch_size // 2, self._seed(split, epoch.number)
        frames = np.array([len(self.library.open(pair.cover)) for pair in pairs])
        places = np.arange(len(pairs)).repeat(
            np.maximum(1, (frames / CLIP_FRAMES).round().astype(int))
        )
        if split == "train":
            count = epoch.steps * size if epoch.steps else len(places)
        else:
            fewest = min(_FEWEST_VALIDATION_PAIRS, frames.sum() // UNIT_FRAMES)
            count = self.validation_pairs or max(len(places), fewest)
        chosen = np.resize(np.random.default_rng(seed).permutation(places), count)
        draws = [partial(self._draw, split, pairs[k], epoch) for k in chosen]
        return Batches(draws, collate or paired(self.view), size, seed, 4 if has_gpu() else 1)

    def outputs(
        self, predict: Predict, split: Split, pairs: Sequence[Pair], title: str
    ) -> Iterator[Outputs]:
        """For each pair that is not silence. Neighbours with one cover run it only once."""
        known: dict[int, np.ndarray] = {}

        def run(units: list[Frames]) -> np.ndarray:
            if len(known) > _REMEMBERED_UNITS:
                known.clear()
            keys = [hash((u.values.tobytes(), u.bands.tobytes(), u.side.tobytes())) for u in units]
            if new := {key: u for key, u in zip(keys, units, strict=True) if key not in known}:
                found = predict(np.stack([self.view(unit) for unit in new.values()]))
                known.update(zip(new, found, strict=True))
            return np.stack([known[key] for key in keys])

        for number, pair in enumerate(track(pairs, title)):
            rng, found = np.random.default_rng(self._seed(split, number)), []
            examples = self.library.every_example(pair, self._embedding(split, pair, rng), rng)
            while some := list(islice(examples, _EXAMPLES_AT_ONCE)):
                found.append(run([unit for one in some for unit in (one.cover, one.stego)]))
                scheme, rate = some[0].scheme, some[0].rate
            if found:
                both = np.concatenate(found)
                yield Outputs(both[0::2], both[1::2], pair.recording, scheme, rate)

    def scores(self, predict: Predict, split: Split) -> Scores:
        """One sample for every unit of every cover and stego file."""
        found, groups = [], []
        for one in self.outputs(predict, split, self.pairs[split], "scoring"):
            found.append(np.column_stack([one.cover[:, STEGO], one.stego[:, STEGO]]).ravel())
            groups += [one.recording] * len(found[-1])
        if not found:
            raise InputError(f"the {split} files are silent")
        return Scores(np.tile([0, 1], len(groups) // 2), np.concatenate(found), np.array(groups))

    def covers(self, split: Split) -> list[Cover]:
        recordings = {pair.cover: pair.recording for pair in self.pairs[split]}
        return [Cover(path, recording) for path, recording in recordings.items()]
