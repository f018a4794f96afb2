"""Solving the discriminant ensembles of MDI2 and JPBC, with scikit-learn."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import keras
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from keras_steg.aac.stream import Frames
from keras_steg.data.audio_batches import Batches, paired
from keras_steg.features.units import View
from keras_steg.progress import console, track
from keras_steg.training.audio import AudioTask
from keras_steg.training.fit import Run
from keras_steg.training.schedule import Epoch
from keras_steg.training.task import Split
from keras_steg.training.trainer import Trainer

SUBSPACES = (256, 512, 1024)
MOST_BATCHES = 600  # about the paper's 9,000 pairs, in batches of 16
REMEMBERED = 20_000  # covers whose features stay in memory
SHRINKAGE = 1e-3  # rows of a Markov matrix sum to one, so the scatter is singular without it

Table = tuple[np.ndarray, np.ndarray]


def table(batches: Iterable[Table], most: int | None = None) -> Table:
    """The features and labels of the first `most` batches."""
    features, labels = zip(*track(islice(batches, most), "features"), strict=True)
    return np.concatenate(features), np.concatenate(labels)


def ensemble(learners: int, subspace: int, seed: int) -> Pipeline:
    """Fisher discriminants, each on its own random choice of standardised features."""
    learner = LinearDiscriminantAnalysis("lsqr", SHRINKAGE)
    bagging = BaggingClassifier(
        learner, learners, max_features=subspace, bootstrap=False, random_state=seed
    )
    return make_pipeline(StandardScaler(), bagging)


def weights_of(fitted: Pipeline) -> list[np.ndarray]:
    """The kernel and bias with which `discriminant_ensemble` gives the same probabilities."""
    scaler, bagging = fitted
    kernel = np.zeros((len(scaler.scale_), len(bagging)))
    for k, chosen in enumerate(bagging.estimators_features_):
        kernel[chosen, k] = bagging[k].coef_[0] / scaler.scale_[chosen]
    return [kernel, np.array([one.intercept_[0] for one in bagging]) - scaler.mean_ @ kernel]


def solve(
    model: keras.Model,
    train: Table,
    validation: Table,
    seed: int,
    subspaces: Sequence[int] = SUBSPACES,
) -> list[dict[str, float]]:
    """Give `model` the ensemble whose subspace size validates best. Returns a row for each size.

    Sizes are cut to a quarter of the number of samples, beyond which a discriminant overfits.
    """
    history, found = [], []
    for size in sorted({max(min(size, len(train[1]) // 4), 1) for size in subspaces}):
        found.append(
            weights_of(ensemble(model.get_layer("learners").units, size, seed).fit(*train))
        )
        model.set_weights(found[-1])
        row = {"accuracy": _accuracy(model, train), "val_accuracy": _accuracy(model, validation)}
        console.print(f"subspace {size}", *(f"{k} {v:.4g}" for k, v in row.items()), sep="  ")
        history.append({"subspace": size, **row})
    model.set_weights(found[int(np.argmax([row["val_accuracy"] for row in history]))])
    return history


class DiscriminantTrainer(Trainer[AudioTask]):
    """Solves the ensemble on the schedule's batches, as far as `MOST_BATCHES` allows."""

    on_all_devices = False
    subspaces: Sequence[int] = SUBSPACES

    def batches(self, task: AudioTask, split: Split, epoch: Epoch) -> Batches:
        return task.batches(split, epoch, paired(task.view, _remembering(task.view)))

    def descend(self, task: AudioTask, checkpoints: Path) -> Run:
        epochs = (self.batches(task, "train", epoch) for _, epoch in self.schedule.epochs())
        train = table(chain.from_iterable(epochs), MOST_BATCHES)
        validation = table(self.batches(task, "validation", Epoch()), MOST_BATCHES)
        return Run(solve(self.model, train, validation, task.seed, self.subspaces), [])


@lru_cache(maxsize=1)
def _remembering(view: View) -> View:
    """For a view of the coefficients alone. The cells of a table all read the same covers."""
    known: dict[bytes, np.ndarray] = {}

    def remembered(unit: Frames) -> np.ndarray:
        key = hashlib.sha256(unit.qmdct().tobytes()).digest()
        if key in known:
            return known[key]
        return view(unit) if len(known) >= REMEMBERED else known.setdefault(key, view(unit))

    return remembered


def _accuracy(model: keras.Model, samples: Table) -> float:
    features, labels = samples
    return float(np.mean(keras.ops.convert_to_numpy(model(features)).argmax(axis=1) == labels))
