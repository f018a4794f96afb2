"""Training a model with a head: first on single units, then the head on long stretches."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import keras
import numpy as np
from keras import ops

from keras_steg.architectures.record import AnyArchitecture, AudioArchitecture
from keras_steg.data.audio_batches import Batches, paired
from keras_steg.data.embedding import Example
from keras_steg.detect.runtime import Runtime
from keras_steg.features.columns import HeadColumns
from keras_steg.layers.device import has_gpu
from keras_steg.models.heads import evidence_model, head_model
from keras_steg.training import audio_export
from keras_steg.training.audio import AudioTask, Outputs
from keras_steg.training.predict import Predict, in_keras, in_tflite
from keras_steg.training.schedule import Epoch
from keras_steg.training.task import Split
from keras_steg.training.trainer import Trainer

# A sample's targets. The class is 0 for a cover and else 1 + its scheme's place.
CLASS, RATE, IS_SEVERAL_UNITS = range(3)
COVER, NO_RATE = (0.0, 0.0), -1.0
_COVER_WEIGHT = 8.0
_WINDOWS_A_BATCH = 512


def _classes(targets: Any, at: HeadColumns) -> Any:
    return ops.one_hot(ops.cast(targets[:, CLASS], "int32"), at.logits.stop)


def _rate_errors(targets: Any, outputs: Any, at: HeadColumns) -> Any:
    """Of each scheme's estimate, and zero where the rate is not known."""
    rates = targets[:, RATE, None]
    return ops.where(rates == NO_RATE, 0.0, outputs[:, at.rates] - rates)


def head_loss(targets: Any, outputs: Any) -> Any:
    """Cross-entropy over cover and the schemes, and squared error on the true scheme's rate."""
    at = HeadColumns.of_width(outputs.shape[-1])
    classes = _classes(targets, at)
    entropy = ops.categorical_crossentropy(classes, outputs[:, at.logits], from_logits=True)
    weights = classes[:, at.stego] + 0.2 * classes[:, at.cover]  # a cover's rates are all zero
    return entropy + 10 * ops.sum(weights * ops.square(_rate_errors(targets, outputs, at)), -1)


def accuracy(targets: Any, outputs: Any) -> Any:
    named = ops.argmax(outputs[:, HeadColumns.of_width(outputs.shape[-1]).logits], -1)
    return ops.cast(named == ops.cast(targets[:, CLASS], "int32"), "float32")


def tuning_loss(handicaps: Sequence[float], targets: Any, outputs: Any) -> Any:
    """`head_loss`, for few false alarms.

    Covers weigh more, and the logits are shifted so that the head still gives odds at even priors.
    """
    at = HeadColumns(len(handicaps))
    prior, handicap = np.zeros((2, at.width), "float32")
    prior[at.cover], handicap[at.stego] = np.log(_COVER_WEIGHT), handicaps
    shifted = outputs + prior + targets[:, IS_SEVERAL_UNITS, None] * handicap
    classes = _classes(targets, at)
    weights = ops.where(targets[:, CLASS] == 0, _COVER_WEIGHT, 1.0)
    misses = classes[:, at.stego] * ops.abs(_rate_errors(targets, outputs, at))
    return weights * head_loss(targets, shifted) + 5 * ops.sum(misses, -1)


class HeadTrainer(Trainer[AudioTask]):
    """Teaches the scheme and the rate of each unit, then tunes the head on sums of units."""

    loss = staticmethod(head_loss)
    head_pairs: ClassVar[int] = 4000  # how many training pairs tune the head
    head_steps_a_pair: ClassVar[float] = 0.25
    handicaps: ClassVar[
        Mapping[str, float]
    ] = {}  # taken off a scheme's log-odds over several units

    @classmethod
    def prepare(cls, architecture: AnyArchitecture, task: AudioTask) -> dict[str, Any]:
        assert isinstance(architecture, AudioArchitecture) and architecture.head
        *named, general = architecture.head.schemes
        others = [name for name in task.schemes if name not in architecture.head.schemes]
        return {"schemes": [*named, *others, general]}

    @property
    def schemes(self) -> list[str]:
        return list(self.arguments["schemes"])

    def place(self, scheme: str | None) -> int:
        """Among the outputs. The last takes any scheme that has none of its own."""
        return self.schemes.index(scheme) if scheme in self.schemes else len(self.schemes) - 1

    def target(self, one: Example | Outputs) -> tuple[float, float]:
        return 1 + self.place(one.scheme), NO_RATE if one.rate is None else one.rate

    def judged(self) -> Any:
        """The head's outputs for the model's input."""
        return head_model(self.model)(self.model.get_layer("evidence").output)

    def compile(self, optimizer: keras.Optimizer) -> keras.Model:
        view = keras.Model(self.model.input, self.judged())
        view.compile(optimizer, type(self).loss, metrics=[accuracy])
        return view

    def batches(self, task: AudioTask, split: Split, epoch: Epoch) -> Batches:
        def collate(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
            targets = [target for one in examples for target in (COVER, self.target(one))]
            return paired(task.view)(examples)[0], np.array(targets, "float32")

        return task.batches(split, epoch, collate)

    def finish(self, task: AudioTask) -> keras.Model:
        model = super().finish(task)
        self.tune_head(model, task)
        return model

    def tune_head(self, model: keras.Model, task: AudioTask) -> None:
        """Teach the head, which has seen single units, how far to trust sums of many."""
        rng, pairs = np.random.default_rng(task.seed), task.pairs["train"]
        chosen = [pairs[k] for k in sorted(rng.permutation(len(pairs))[: self.head_pairs])]
        stretches = list(task.outputs(self._evidence(model), "train", chosen, "tuning the head"))
        steps = 100 + int(self.head_steps_a_pair * len(stretches))
        count = min(steps * _WINDOWS_A_BATCH, 100 * len(stretches), 500_000) // 2
        sums, targets = self._windows(stretches, count, rng)
        order = rng.integers(count, size=steps * _WINDOWS_A_BATCH // 2)

        tuned = keras.models.clone_model(head := head_model(model))
        tuned.set_weights(head.get_weights())
        rate = keras.optimizers.schedules.CosineDecay(3e-4 if self.fine_tuning else 3e-3, steps)
        loss = partial(tuning_loss, [self.handicaps.get(name, 0.0) for name in self.schemes])
        tuned.compile(keras.optimizers.AdamW(rate, 0.1), loss, steps_per_execution=20)
        x, y = (pairs[order].reshape(2 * len(order), -1) for pairs in (sums, targets))
        tuned.fit(x, y, _WINDOWS_A_BATCH, shuffle=False, verbose=0)
        head.set_weights(tuned.get_weights())

    def _evidence(self, model: keras.Model) -> Predict:
        """On a CPU, the TFLite file that `scan` will run is several times faster than Keras."""
        if has_gpu() or keras.backend.backend() != "tensorflow":
            return in_keras(evidence_model(model))
        assert isinstance(self.architecture, AudioArchitecture)
        with TemporaryDirectory() as directory:
            path = Path(directory, "evidence.tflite")
            path.write_bytes(
                audio_export.tflite(self.architecture, model, self.architecture.precision)
            )
            return in_tflite(Runtime(path))

    def _windows(
        self, stretches: Sequence[Outputs], count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sums of evidence over random runs of units and their targets, as (count, 2, columns)."""
        sums, targets = [], []
        for stretch in (stretches[k] for k in rng.integers(len(stretches), size=count)):
            length = min(len(stretch.cover), int(rng.choice([1, 2, 4, 8, 18, 18])))
            start = int(rng.integers(len(stretch.cover) - length + 1))
            sides = (stretch.cover, stretch.stego)
            sums.append([side[start : start + length].sum(axis=0) for side in sides])
            targets.append([(*target, length > 1) for target in (COVER, self.target(stretch))])
        return np.array(sums, "float32"), np.array(targets, "float32")
