"""MS-TL's first two stages: fine-tune a teacher, and distil it into the two students."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.data.steps import Passes, epochs_of
from keras_steg.data.text_batches import LengthBatches, TokenRows
from keras_steg.files import atomic_file
from keras_steg.models.ms_tl import STUDENTS
from keras_steg.models.teacher import Teacher
from keras_steg.progress import console
from keras_steg.training.fit import compile_model, fit
from keras_steg.training.task import Split
from keras_steg.training.text import TextTask, predict

TEMPERATURE, SOFT_WEIGHT = 2.0, 0.95
FINE_TUNING_RATE = 5e-5
TEACHER_EPOCHS = 3
SPLITS: tuple[Split, Split] = ("train", "validation")


@dataclass(frozen=True)
class Lessons:
    """How long each stage runs. An epoch is `steps` batches, or else one pass."""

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


def distil(
    model: keras.Model,
    task: TextTask,
    teacher: Callable[[], Teacher],
    lessons: Lessons,
    checkpoints: Path,
) -> float:
    """Teach a `build_ms_tl` model, and compile it for fine-tuning. Resumes from `checkpoints`.

    Returns the teacher's validation accuracy.
    """
    answers = checkpoints / "teacher.npz"
    if not answers.exists():
        console.print("fine-tuning the teacher")
        log_odds = _ask(teacher(), task, lessons, checkpoints / "teacher")
        with atomic_file(answers) as scratch:
            np.savez(scratch, train=log_odds["train"], validation=log_odds["validation"])
    with np.load(answers) as saved:
        targets = {s: np.column_stack([task.labels(s), saved[s]]).astype("float32") for s in SPLITS}

    console.print("teaching the students")
    heads = [keras.layers.Dense(1, dtype="float32") for _ in STUDENTS]
    outputs = [head(model.get_layer(s).output) for head, s in zip(heads, STUDENTS, strict=True)]
    students = keras.Model(model.input, ops.concatenate(outputs, axis=1))
    students.compile(keras.optimizers.Adam(1e-3), distillation_loss)
    rows = {split: task.rows(split) for split in SPLITS}
    data = _batches(task, rows, targets, lessons.steps)
    fit(students, *data, checkpoints / "students", lessons.student_epochs)

    # The joint output starts as the mean of the students' log-odds.
    kernels, biases = zip(*(head.get_weights() for head in heads), strict=True)
    halves = np.array([-0.5, 0.5]) / len(heads)
    model.get_layer("classes").set_weights([np.concatenate(kernels) * halves, sum(biases) * halves])
    compile_model(model, FINE_TUNING_RATE)
    labels, answered = targets["validation"].T
    return float(np.mean(labels == (answered > 0)))


def _ask(teacher: Teacher, task: TextTask, lessons: Lessons, folder: Path) -> dict[Split, Any]:
    """The fine-tuned teacher's log-odds of stego for each sentence."""
    rows = {split: TokenRows(teacher.encode(task.texts(split))) for split in SPLITS}
    labels = {split: task.labels(split) for split in SPLITS}
    compile_model(teacher.model, lessons.teacher_rate)
    fit(teacher.model, *_batches(task, rows, labels, lessons.steps), folder, lessons.teacher_epochs)
    logs = {s: np.log(np.maximum(predict(teacher.model, rows[s]), 1e-12)) for s in SPLITS}
    return {split: logs[split][:, 1] - logs[split][:, 0] for split in SPLITS}


def _batches(
    task: TextTask, rows: dict[Split, TokenRows], targets: dict[Split, Any], steps: int | None
) -> tuple[Passes, LengthBatches]:
    def one_pass(number: int) -> LengthBatches:
        return LengthBatches(rows["train"], targets["train"], task.batch_size, (task.seed, number))

    validation = LengthBatches(rows["validation"], targets["validation"], task.batch_size)
    return epochs_of(one_pass, steps), validation
