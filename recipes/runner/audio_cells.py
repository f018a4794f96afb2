"""Training and testing one audio cell."""

import shutil
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.features.units import UNIT_FRAMES
from keras_steg.files import atomic_file
from keras_steg.progress import console
from keras_steg.training.audio import AudioTask
from keras_steg.training.discriminants import DiscriminantTrainer
from keras_steg.training.head import HeadTrainer
from keras_steg.training.metrics import summarise
from keras_steg.training.predict import in_keras
from keras_steg.training.schedule import Phase, Schedule
from keras_steg.training.trainer import Trainer

from .audio_data import Clips, prepare_clips, task_of
from .cell import Cell
from .sources import Origin
from .trainers import curve, trainer_of

History = list[dict[str, float]]


def audio_network(cell: Cell, origin: Origin) -> dict[str, Any]:
    clips = prepare_clips(cell, origin)
    trainer, history = _train(cell, origin, clips)
    task = task_of(cell, clips)
    model = trainer.finish(task) if isinstance(trainer, HeadTrainer) else trainer.model
    return _tested(model, task, clips, history) | {"parameters": model.count_params()}


def discriminants(cell: Cell, origin: Origin) -> dict[str, Any]:
    clips, budget = prepare_clips(cell, origin), cell.preset.discriminants
    steps, task = -(-budget.pairs // cell.preset.audio.pairs_a_batch), task_of(cell, clips)
    trainer = trainer_of(cell, task, Schedule([Phase(1, steps)]), learners=budget.learners)
    assert isinstance(trainer, DiscriminantTrainer)
    trainer.subspaces = budget.subspaces
    return _tested(trainer.model, task, clips, trainer.fit(task, origin.checkpoints(cell)).history)


def _tested(model: keras.Model, task: AudioTask, clips: Clips, history: History) -> dict[str, Any]:
    scores = task.scores(in_keras(model), "test")
    return summarise(scores) | {"history": history, "data": clips.facts}


def _weights(cell: Cell, origin: Origin) -> Path:
    return origin.folder / "weights" / f"{cell.key}.npz"


def _train(cell: Cell, origin: Origin, clips: Clips) -> tuple[Trainer[Any], History]:
    budget, start = cell.preset.audio, []
    if parent := cell.parent:
        if not _weights(parent, origin).exists():
            console.print(f"training {parent.key} again, for its weights")
            _train(parent, origin, clips)
            shutil.rmtree(origin.checkpoints(parent))
        with np.load(_weights(parent, origin)) as saved:
            start = list(saved.values())
    task = task_of(cell, clips)
    trainer = trainer_of(cell, task, Schedule(budget.phases, norm_momentum=budget.norm_momentum))
    run = trainer.fit(task, origin.checkpoints(cell), start)
    if budget.curriculum:
        with atomic_file(_weights(cell, origin)) as scratch:
            np.savez(scratch, *trainer.model.get_weights())
    units = [
        2 * budget.pairs_a_batch * (phase.steps or 0) * (phase.crop or UNIT_FRAMES) / UNIT_FRAMES
        for phase, _ in trainer.schedule.epochs()
    ]
    return trainer, curve([_plainly(row) for row in run.history], units)


def _plainly(row: dict[str, float]) -> dict[str, float]:
    """A model with several outputs names its accuracy after the head."""
    return {name.replace("head_accuracy", "accuracy"): value for name, value in row.items()}
