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
from keras_steg.training.schedule import Epoch, Schedule

STATE = "state.json"


@dataclass(frozen=True)
class Run:
    """`history` has a row an epoch. `best` lists weight files, the best on validation first."""

    history: list[dict[str, float]]
    best: list[Path]


def fit(
    model: keras.Model,
    batches: Callable[[Epoch], Any],
    validation: Any,
    checkpoints: Path,
    schedule: Schedule,
    patience: int = 5,
) -> Run:
    """Train a compiled model, continuing from whatever `checkpoints` holds.

    Args:
        model: Ends with the weights of its best epoch: the highest validation accuracy, then the
            lowest validation loss.
        batches: Gives the training data of an epoch.
        validation: The validation data.
        checkpoints: A folder for this run alone.
        schedule: If it decays, the model's optimiser must follow that by itself.
        patience: Epochs without a lower validation loss before the rate falls by a tenth.
    """
    plateau = keras.callbacks.ReduceLROnPlateau(factor=0.9, patience=patience, mode="min")
    plateau.set_model(model)
    plateau.on_train_begin()
    if not model.optimizer.built:
        model.optimizer.build(model.trainable_variables)

    history: list[dict[str, float]] = []
    if (checkpoints / STATE).exists():
        state = json.loads((checkpoints / STATE).read_bytes())
        history, plateau.best, plateau.wait = state["history"], state["best"], state["wait"]
        model.load_weights(_weights(checkpoints, len(history)))
        _skip_random_draws(model)
        console.print(f"resuming after epoch {len(history)}")

    plan, keep = schedule.epochs(), schedule.keep
    for phase, epoch in plan[len(history) :]:
        if schedule.seconds and sum(row["seconds"] for row in history) >= schedule.seconds:
            break
        is_new_phase = epoch.number == 0 or phase != plan[epoch.number - 1][0]
        if is_new_phase and not schedule.decay:
            model.optimizer.learning_rate.assign(phase.learning_rate)
        row = _epoch(model, batches(epoch), validation, f"epoch {epoch.number + 1}/{len(plan)}")
        if not all(map(math.isfinite, row.values())):
            cause = f"training diverged in epoch {epoch.number + 1}: the loss is not finite"
            if not history:
                raise InputError(f"{cause}; try a lower learning rate")
            console.print(f"{cause}. The best earlier epoch is kept")
            break
        if not schedule.decay:
            plateau.on_epoch_end(len(history), dict(row))
        history.append(row)
        with atomic_file(_weights(checkpoints, len(history))) as scratch:
            model.save_weights(scratch)
        best = None if plateau.best is None else float(plateau.best)
        write_json(checkpoints / STATE, {"history": history, "best": best, "wait": plateau.wait})
        wanted = {*_best(checkpoints, history, keep), _weights(checkpoints, len(history))}
        for stale in set(checkpoints.glob("epoch-*.weights.h5")) - wanted:
            stale.unlink()

    run = Run(history, _best(checkpoints, history, keep))
    model.load_weights(run.best[0])
    return run


def _skip_random_draws(model: keras.Model) -> None:
    """Weight files lack dropout's state, which is its seed and a count of the steps."""
    for variable in model.variables:
        if variable.name == "seed_generator_state":
            variable.assign([variable.numpy()[0], model.optimizer.iterations.numpy()])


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
