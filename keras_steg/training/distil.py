"""MS-TL's first two stages: fine-tune a teacher, and distil it into the two students."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.data.text_batches import TokenRows
from keras_steg.detect.odds import clipped_log_odds
from keras_steg.files import atomic_file
from keras_steg.models.ms_tl import STUDENTS
from keras_steg.models.teacher import Teacher
from keras_steg.progress import console
from keras_steg.training.fit import fit
from keras_steg.training.predict import in_keras
from keras_steg.training.schedule import Epoch, Phase, Schedule
from keras_steg.training.task import Split
from keras_steg.training.text import TextTask, predict_rows
from keras_steg.training.text_trainers import WordTrainer

TEMPERATURE, SOFT_WEIGHT = 2.0, 0.95
FINE_TUNING_RATE = 5e-5
TEACHER_EPOCHS = 3
SPLITS: tuple[Split, Split] = ("train", "validation")


@dataclass(frozen=True)
class Lessons:
    """Who teaches, and how long each stage runs. An epoch is `steps` batches, or else one pass."""

    teacher: Callable[[], Teacher]
    teacher_epochs: int
    student_epochs: int
    steps: int | None = None
    teacher_rate: float = FINE_TUNING_RATE


def distillation_loss(targets: Any, log_odds: Any) -> Any:
    """Summed over students. `targets` holds the label and the teacher's log-odds of stego."""
    label, taught = (ops.broadcast_to(t, ops.shape(log_odds)) for t in ops.split(targets, 2, 1))
    soft = ops.binary_crossentropy(ops.sigmoid(taught / TEMPERATURE), log_odds / TEMPERATURE, True)
    hard = ops.binary_crossentropy(label, log_odds, True)
    return ops.sum(SOFT_WEIGHT * TEMPERATURE**2 * soft + (1 - SOFT_WEIGHT) * hard, axis=1)


class DistillingTrainer(WordTrainer):
    """For `build_ms_tl`. With `lessons`, the schedule is the fine-tuning that follows them."""

    fine_tuning_rate = FINE_TUNING_RATE
    lessons: Lessons | None = None
    teacher_accuracy: float | None = None  # on validation

    def start(self, task: TextTask, checkpoints: Path) -> None:
        if self.lessons:
            self.teacher_accuracy = distil(self.model, task, self.lessons, checkpoints)


def distil(model: keras.Model, task: TextTask, lessons: Lessons, checkpoints: Path) -> float:
    """Teach the students, or resume that. Returns the teacher's validation accuracy."""
    answers = checkpoints / "teacher.npz"
    if not answers.exists():
        console.print("fine-tuning the teacher")
        log_odds = _ask(lessons.teacher(), task, lessons, checkpoints / "teacher")
        with atomic_file(answers) as scratch:
            np.savez(scratch, train=log_odds["train"], validation=log_odds["validation"])
    with np.load(answers) as saved:
        targets = {s: np.column_stack([task.labels(s), saved[s]]).astype("float32") for s in SPLITS}

    console.print("teaching the students")
    heads = [keras.layers.Dense(1, dtype="float32") for _ in STUDENTS]
    outputs = [head(model.get_layer(s).output) for head, s in zip(heads, STUDENTS, strict=True)]
    students = keras.Model(model.input, ops.concatenate(outputs, axis=1))
    students.compile(keras.optimizers.Adam(), distillation_loss)
    rows = {split: task.rows(split) for split in SPLITS}
    phase = Phase(lessons.student_epochs, lessons.steps)
    _fit(students, task, rows, targets, phase, checkpoints / "students")

    # The joint output starts as the mean of the students' log-odds.
    kernels, biases = zip(*(head.get_weights() for head in heads), strict=True)
    halves = np.array([-0.5, 0.5]) / len(heads)
    model.get_layer("classes").set_weights([np.concatenate(kernels) * halves, sum(biases) * halves])
    labels, answered = targets["validation"].T
    return float(np.mean(labels == (answered > 0)))


def _ask(teacher: Teacher, task: TextTask, lessons: Lessons, folder: Path) -> dict[Split, Any]:
    """The fine-tuned teacher's log-odds of stego for each sentence."""
    rows = {split: TokenRows(teacher.encode(task.texts(split))) for split in SPLITS}
    labels = {split: task.labels(split) for split in SPLITS}
    teacher.model.compile(keras.optimizers.Adam(), WordTrainer.loss, metrics=["accuracy"])
    phase = Phase(lessons.teacher_epochs, lessons.steps, lessons.teacher_rate)
    _fit(teacher.model, task, rows, labels, phase, folder)
    found = {split: predict_rows(in_keras(teacher.model), rows[split]) for split in SPLITS}
    return {split: clipped_log_odds(found[split], np.inf) for split in SPLITS}


def _fit(
    model: keras.Model,
    task: TextTask,
    rows: dict[Split, TokenRows],
    targets: dict[Split, Any],
    phase: Phase,
    checkpoints: Path,
) -> None:
    def batches(split: Split, epoch: Epoch) -> keras.utils.PyDataset:
        return task.batches_of(rows[split], targets[split], split, epoch)

    validation = batches("validation", Epoch())
    fit(model, partial(batches, "train"), validation, checkpoints, Schedule([phase]))
