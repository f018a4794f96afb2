"""The audio side of `train` and `evaluate`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.data.audio_batches import CLIP_FRAMES, Batches, Example, Library, paired
from keras_steg.data.audio_set import Pair, own_pairs, set_pairs
from keras_steg.data.splits import split_groups
from keras_steg.detect.audio_track import AudioTrack
from keras_steg.detect.folder import TFLITE, ModelFolder
from keras_steg.detect.runtime import Runtime
from keras_steg.errors import InputError
from keras_steg.features.grid import SCHEMES
from keras_steg.features.views import view_of
from keras_steg.layers.device import has_gpu
from keras_steg.progress import track
from keras_steg.training import carrier
from keras_steg.training.audio_folder import calibrate, write_model
from keras_steg.training.fit import compile_model
from keras_steg.training.metrics import Scores
from keras_steg.training.task import Source, Split

PAPER_BATCH = 32
HEAD_PAIRS = 4000  # how many training pairs tune a carrier network's head
_PREDICTED_PAIRS = 6


def _pairs(source: Source, seed: int, test_only: bool) -> dict[str, list[Pair]]:
    if source.data:
        return set_pairs(source.data, source.scheme, source.rate)
    if not source.cover or not source.stego:
        raise InputError("give either a data set, or cover and stego files")
    pairs = own_pairs(source.cover, source.stego)
    if test_only:
        return {"test": pairs}
    try:
        splits = split_groups((p.recording for p in pairs), seed, {"train": 0.8, "validation": 0.2})
    except InputError as error:
        raise InputError(error.cause, source.cover) from None
    return {
        name: [p for p in pairs if splits[p.recording] == name] for name in set(splits.values())
    }


class AudioTask:
    """Training embeds afresh in each epoch where the scheme is known; the rest reads the files."""

    def __init__(
        self,
        architecture: str,
        source: Source,
        seed: int,
        batch_size: int | None = None,
        folder: ModelFolder | None = None,
        test_only: bool = False,
    ) -> None:
        self.pairs, self.seed = _pairs(source, seed, test_only), seed
        self.view, self.library = view_of(architecture), Library()
        self.pairs_a_batch = (batch_size or PAPER_BATCH) // 2
        self.has_head = architecture == "carrier_net"

    def arguments(self) -> dict[str, Any]:
        return {}

    def prepare(self, model: keras.Model, fresh: bool) -> keras.Model:
        if self.has_head:
            return carrier.trainer(model)
        compile_model(model)
        return model

    def batches(self, split: Split, epoch: int = 0) -> Batches:
        draws = self.library.epoch(self.pairs[split], fresh=split == "train")
        collate = carrier.collate if self.has_head else paired(self.view)
        return Batches(
            draws, collate, self.pairs_a_batch, [self.seed, epoch], 4 if has_gpu() else 1
        )

    def _predict(self, model: keras.Model, pair: Pair) -> Iterator[np.ndarray]:
        """Outputs for each unit of a pair, as (units, cover and stego, outputs)."""
        examples, collate = self.library.every_example(pair), paired(self.view)
        while batch := list(islice(examples, _PREDICTED_PAIRS)):
            filled: list[Example] = batch + batch[:1] * (_PREDICTED_PAIRS - len(batch))
            outputs = model.predict_on_batch(collate(filled)[0])
            yield outputs.reshape(_PREDICTED_PAIRS, 2, -1)[: len(batch)]

    def scores(self, model: keras.Model, split: Split) -> Scores:
        """One sample for every unit of every cover and stego file."""
        found, groups = [], []
        for pair in track(self.pairs[split], "scoring"):
            for outputs in self._predict(model, pair):
                found.append(outputs[..., 1].ravel())
                groups += [pair.recording] * len(found[-1])
        if not found:
            raise InputError(f"the {split} files are silent")
        return Scores(np.tile([0, 1], len(groups) // 2), np.concatenate(found), np.array(groups))

    def save(self, model: keras.Model, directory: Path) -> dict[str, Any]:
        if self.has_head:
            self._tune_head(model)
        learnt = {pair.scheme for pair in self.pairs["train"]}
        config, scorer = write_model(
            model, directory, [s if s in learnt else None for s in SCHEMES]
        )
        network = Runtime(directory / TFLITE).map
        covers = track(sorted({pair.cover for pair in self.pairs["validation"]}), "calibrating")
        evidence = (AudioTrack(c).evidence(self.view, network)[0] for c in covers)
        return config | {"thresholds": calibrate(scorer, evidence).to_json()}

    def _tune_head(self, model: keras.Model) -> None:
        covers = sorted({pair.cover for pair in self.pairs["train"]})[:HEAD_PAIRS]
        carrier.fit_census(model, (self.library.open(c).parse(0, CLIP_FRAMES) for c in covers))
        pairs, network, stretches = self.pairs["train"], carrier.evidence_model(model), []
        order = np.random.default_rng(self.seed).permutation(len(pairs))[:HEAD_PAIRS]
        for pair in track([pairs[k] for k in order], "tuning the head"):
            if outputs := list(self._predict(network, pair)):
                cover, stego = np.concatenate(outputs).swapaxes(0, 1)
                stretches.append(
                    carrier.Stretch(cover, stego, carrier.head_target(pair.scheme, pair.rate))
                )
        carrier.tune_head(model, stretches, 100 + len(stretches) // 4, self.seed)
