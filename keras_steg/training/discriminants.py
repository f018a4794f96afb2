"""Solving the discriminant ensembles of MDI2 and JPBC, with scikit-learn."""

from collections.abc import Iterable, Sequence
from itertools import islice

import keras
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from keras_steg.progress import console, track
from keras_steg.training.task import Task

SUBSPACES = (256, 512, 1024)
MOST_BATCHES = 600  # about the paper's 9,000 pairs, in batches of 16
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


def solve_task(model: keras.Model, task: Task, epochs: int, seed: int) -> list[dict[str, float]]:
    """`solve` on the units of `epochs` passes, as far as `MOST_BATCHES` allows."""
    passes = (batch for epoch in range(epochs) for batch in task.batches("train", epoch))
    validation = table(task.batches("validation"), MOST_BATCHES)
    return solve(model, table(passes, MOST_BATCHES), validation, seed)


def _accuracy(model: keras.Model, samples: Table) -> float:
    features, labels = samples
    return float(np.mean(keras.ops.convert_to_numpy(model(features)).argmax(axis=1) == labels))
