"""Building and training a cell's network."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.models.registry import builder
from keras_steg.training.fit import Run, compile_model, fit
from keras_steg.training.precision import dtype_policy, fastest_policy

from .cell import Cell
from .presets import Phase, Preset

_last: dict[str, tuple[keras.Model, list[tuple[keras.Variable, np.ndarray]]]] = {}


def policy_of(preset: Preset) -> str:
    return "float32" if preset.toy else fastest_policy()


def build(cell: Cell, **more: Any) -> keras.Model:
    """The cell's network with the initial weights of its seed."""
    keras.utils.set_random_seed(cell.seed)
    with dtype_policy(policy_of(cell.preset)):
        return builder(cell.variant.architecture)(**cell.arguments | more)


def compiled(cell: Cell, **more: Any) -> keras.Model:
    """`build`, compiled, and valid until the next call.

    Tracing a training step takes seconds, so consecutive cells share a model, reset for each.
    """
    key = json.dumps([cell.preset.name, cell.model, cell.arguments, more, cell.seed])
    if key not in _last:
        _last.clear()
        compile_model(model := build(cell, **more))
        model.optimizer.build(model.trainable_variables)
        variables = [*model.variables, *model.optimizer.variables]
        _last[key] = model, [(variable, np.array(variable.numpy())) for variable in variables]
    model, start = _last[key]
    for variable, value in start:
        variable.assign(value)
    return model


def by_epoch(phases: Sequence[Phase]) -> list[Phase]:
    return [phase for phase in phases for _ in range(phase.epochs)]


def fit_phases(
    model: keras.Model,
    phases: Sequence[Phase],
    batches: Callable[[int, Phase], Any],
    validation: Any,
    checkpoints: Path,
    keep: int = 1,
) -> Run:
    """`fit`, with the learning rate set at the start of each phase."""
    plan = by_epoch(phases)

    def epoch_data(epoch: int) -> Any:
        if epoch == 0 or plan[epoch] != plan[epoch - 1]:
            model.optimizer.learning_rate.assign(plan[epoch].learning_rate)
        return batches(epoch, plan[epoch])

    return fit(model, epoch_data, validation, checkpoints, len(plan), keep=keep)


def curve(history: Sequence[dict[str, float]], samples: Sequence[float]) -> list[dict[str, float]]:
    """The history, with the training samples seen so far in each row."""
    totals = np.cumsum(samples).round().astype(int).tolist()
    return [{"samples": total, **row} for total, row in zip(totals, history, strict=True)]
