"""A cell's trainer, and its learning curve."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.training.precision import fastest_policy
from keras_steg.training.schedule import Schedule
from keras_steg.training.task import Task
from keras_steg.training.trainer import Trainer, trainer_class

from .cell import Cell
from .presets import Preset

_last: dict[str, Trainer[Any]] = {}


def policy_of(preset: Preset) -> str:
    return "float32" if preset.toy else fastest_policy()


def trainer_of(cell: Cell, task: Task, schedule: Schedule, **more: Any) -> Trainer[Any]:
    """With the initial weights of the cell's seed, and valid until the next call.

    Tracing a training step takes seconds, so consecutive cells share a trainer, reset for each.
    """
    architecture = ARCHITECTURES[cell.variant.architecture]
    make = trainer_class(architecture)
    arguments = make.prepare(architecture, task) | cell.arguments | more
    key = json.dumps([cell.preset.name, cell.model, arguments, cell.seed, repr(schedule)])
    if key not in _last:
        _last.clear()
        _last[key] = make(
            architecture, arguments, schedule, cell.seed, policy=policy_of(cell.preset)
        )
    _last[key].reset()
    return _last[key]


def curve(history: Sequence[dict[str, float]], samples: Sequence[float]) -> list[dict[str, float]]:
    """The history, with the training samples seen so far in each row."""
    totals = np.cumsum(samples).round().astype(int).tolist()
    return [{"samples": total, **row} for total, row in zip(totals, history, strict=True)]
