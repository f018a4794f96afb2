"""Training and testing one audio cell."""

import shutil
from inspect import signature
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.features.units import UNIT_FRAMES
from keras_steg.files import atomic_file
from keras_steg.models.registry import builder
from keras_steg.progress import console
from keras_steg.training.discriminants import solve, table
from keras_steg.training.metrics import summarise

from . import network
from .audio_data import Clips, Units, prepare_clips
from .cell import Cell
from .presets import Phase
from .sources import Origin


def audio_network(cell: Cell, origin: Origin) -> dict[str, Any]:
    clips = prepare_clips(cell.preset, origin)
    model, history = _train(cell, origin, clips)
    return _tested(model, Units(cell, clips), history) | {"parameters": model.count_params()}


def discriminants(cell: Cell, origin: Origin) -> dict[str, Any]:
    units, budget = Units(cell, prepare_clips(cell.preset, origin)), cell.preset.discriminants
    model = network.build(cell, learners=budget.learners)
    train, validation = table(units.batches("train", budget.pairs)), table(units.validation())
    return _tested(model, units, solve(model, train, validation, cell.seed, budget.subspaces))


def _tested(model: keras.Model, units: Units, history: list[dict[str, float]]) -> dict[str, Any]:
    scores = units.test(model.predict_on_batch)
    return summarise(scores) | {"history": history, "data": units.clips.facts}


def _weights(cell: Cell, origin: Origin) -> Path:
    return origin.folder / "weights" / f"{cell.key}.npz"


def _train(cell: Cell, origin: Origin, clips: Clips) -> tuple[keras.Model, list[dict[str, float]]]:
    budget, units, parent = cell.preset.audio, Units(cell, clips), cell.parent
    if parent and not _weights(parent, origin).exists():
        console.print(f"training {parent.key} again, for its weights")
        _train(parent, origin, clips)
        shutil.rmtree(origin.checkpoints(parent))

    takes_crops = "input_shape" in signature(builder(cell.variant.architecture)).parameters
    model = network.compiled(cell, **{"input_shape": (None, None, 1)} if takes_crops else {})
    for layer in model._flatten_layers():
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = budget.norm_momentum
    if parent:
        with np.load(_weights(parent, origin)) as saved:
            model.set_weights(list(saved.values()))

    def size(phase: Phase) -> tuple[int, int]:
        """An epoch's pairs, and their frames."""
        frames, steps = phase.crop or UNIT_FRAMES, phase.steps
        if not takes_crops:
            frames, steps = UNIT_FRAMES, -(-steps * frames // UNIT_FRAMES)
        return steps * budget.pairs_a_batch, frames

    def batches(epoch: int, phase: Phase) -> Any:
        pairs, frames = size(phase)
        return units.batches("train", pairs, epoch, frames)

    checkpoints = origin.checkpoints(cell)
    run = network.fit_phases(model, budget.phases, batches, units.validation(), checkpoints)
    if budget.curriculum:
        with atomic_file(_weights(cell, origin)) as scratch:
            np.savez(scratch, *model.get_weights())
    sizes = map(size, network.by_epoch(budget.phases))
    return model, network.curve(run.history, [2 * n * frames / UNIT_FRAMES for n, frames in sizes])
