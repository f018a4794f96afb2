"""The papers' training loop, resumable after any epoch."""

import json
import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras

from keras_steg.errors import InputError
from keras_steg.files import atomic_file, write_json
from keras_steg.progress import bar, console
from keras_steg.training.feed import feed

STATE = "state.json"


@dataclass(frozen=True)
class Run:
    """`history` has a row an epoch. `best` lists weight files, the best on validation first."""

    history: list[dict[str, float]]
    best: list[Path]


def compile_model(model: keras.Model, learning_rate: Any = 1e-3) -> None:
    """Adam and cross-entropy on integer labels, as in both papers."""
    model.compile(
        keras.optimizers.Adam(learning_rate, epsilon=1e-7),
        loss="sparse_categorical_crossentropy",
        metrics=["accuracy"],
    )


def fit(
    model: keras.Model,
    batches: Callable[[int], Any],
    validation: Any,
    checkpoints: Path,
    epochs: int,
    *,
    seconds: float | None = None,
    keep: int = 1,
    patience: int = 5,
) -> Run:
    """Train a compiled model, continuing from whatever `checkpoints` holds.

    Args:
        model: Ends with the weights of its best epoch: the highest validation accuracy, then the
            lowest validation loss.
        batches: Gives the training data of an epoch, by its number from 0.
        validation: The validation data.
        checkpoints: A folder for this run alone.
        epochs: How many in all.
        seconds: No epoch starts after this much training time, earlier attempts included.
        keep: How many of the best checkpoints to keep.
        patience: Epochs without a lower validation loss before the rate falls by a tenth.
    """
    plateau = keras.callbacks.ReduceLROnPlateau(factor=0.9, patience=patience, mode="min")
    plateau.set_model(model)
    plateau.on_train_begin()
    scheduled = isinstance(model.optimizer.get_config()["learning_rate"], dict)
    if not model.optimizer.built:
        model.optimizer.build(model.trainable_variables)

    history: list[dict[str, float]] = []
    if (checkpoints / STATE).exists():
        state = json.loads((checkpoints / STATE).read_bytes())
        history, plateau.best, plateau.wait = state["history"], state["best"], state["wait"]
        model.load_weights(_weights(checkpoints, len(history)))
        console.print(f"resuming after epoch {len(history)}")

    while len(history) < epochs:
        if seconds is not None and sum(row["seconds"] for row in history) >= seconds:
            break
        row = _epoch(model, batches(len(history)), validation, f"epoch {len(history) + 1}/{epochs}")
        if not all(map(math.isfinite, row.values())):
            raise InputError(
                f"training diverged in epoch {len(history) + 1}: the loss is not finite"
            )
        if not scheduled:
            plateau.on_epoch_end(len(history), dict(row))
        history.append(row)
        with atomic_file(_weights(checkpoints, len(history))) as scratch:
            model.save_weights(scratch)
        best = None if plateau.best is None or scheduled else float(plateau.best)
        write_json(checkpoints / STATE, {"history": history, "best": best, "wait": plateau.wait})
        wanted = {*_best(checkpoints, history, keep), _weights(checkpoints, len(history))}
        for stale in set(checkpoints.glob("epoch-*.weights.h5")) - wanted:
            stale.unlink()

    run = Run(history, _best(checkpoints, history, keep))
    model.load_weights(run.best[0])
    return run


def _weights(checkpoints: Path, epoch: int) -> Path:
    return checkpoints / f"epoch-{epoch}.weights.h5"


def _best(checkpoints: Path, history: list[dict[str, float]], keep: int) -> list[Path]:
    def rank(index: int) -> tuple[float, float]:
        row = history[index]
        accuracy = sum(row[name] for name in row if re.fullmatch("val_.*accuracy", name))
        return -accuracy, row["val_loss"]

    return [_weights(checkpoints, i + 1) for i in sorted(range(len(history)), key=rank)[:keep]]


def _epoch(model: keras.Model, batches: Any, validation: Any, title: str) -> dict[str, float]:
    start = time.monotonic()
    with bar() as progress:
        task = progress.add_task(title, total=len(batches))
        steps = keras.callbacks.LambdaCallback(
            on_train_batch_end=lambda batch, logs: progress.update(task, completed=batch + 1)
        )
        callbacks = [steps] if console.is_terminal else []
        logs = model.fit(feed(batches), shuffle=False, verbose=0, callbacks=callbacks).history
        checked = model.evaluate(feed(validation), verbose=0, return_dict=True)
    row = {name: float(values[-1]) for name, values in logs.items()}
    row |= {f"val_{name}": float(value) for name, value in checked.items()}
    row["seconds"] = time.monotonic() - start
    console.print(title, *(f"{name} {value:.4g}" for name, value in row.items()), sep="  ")
    return row | {"learning_rate": float(model.optimizer.learning_rate.numpy())}
