"""Training and testing one text cell."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from keras_steg.data.steps import steps_of
from keras_steg.data.text_batches import LengthBatches, compiled_per_shape
from keras_steg.models.teacher import Teacher, load_teacher
from keras_steg.models.text_encoder import build_text_encoder
from keras_steg.training.distil import FINE_TUNING_RATE, Lessons, distil
from keras_steg.training.metrics import Scores, share, summarise
from keras_steg.training.precision import dtype_policy
from keras_steg.training.text import VOCAB_SIZE, TextTask, start_word_vectors

from . import network
from .cell import Cell
from .presets import Phase
from .sources import Origin
from .text_data import open_task

PENALTIES = (1, 10, 100)  # scikit-learn's C, chosen on validation


def text_network(cell: Cell, origin: Origin) -> dict[str, Any]:
    task, facts = open_task(cell, origin)
    budget, checkpoints = cell.preset.text, origin.checkpoints(cell)
    # Unused rows change nothing, and let data sets share a compilation.
    vocab_size = VOCAB_SIZE if compiled_per_shape() else len(task.vocabulary)
    phases = budget.phases
    taught: dict[str, float] = {}
    if cell.variant.architecture == "ms_tl":
        model = network.build(cell, vocab_size=vocab_size)
        phases, taught = _teach(model, cell, task, checkpoints)
    else:
        model = network.compiled(cell, vocab_size=vocab_size)
        texts = task.texts("train")
        start_word_vectors(model, texts, task.vocabulary, cell.seed, task.source.vectors)
    steps = [phase.steps for phase in network.by_epoch(budget.phases)]
    skipped = len(steps) - len(network.by_epoch(phases))

    def batches(epoch: int, phase: Phase) -> LengthBatches:
        first = sum(steps[: skipped + epoch])
        return steps_of(lambda number: task.batches("train", number), first, phase.steps)

    validation = task.batches("validation")
    run = network.fit_phases(model, phases, batches, validation, checkpoints, budget.keep)
    scores = []
    for weights in run.best:
        model.load_weights(weights)
        scores.append(task.scores(model, "test"))
    seen = budget.batch_size * np.array([sum(steps[: skipped + 1]), *steps[skipped + 1 :]])
    return _mean_of(scores) | taught | {"history": network.curve(run.history, seen), "data": facts}


def _teach(
    model: keras.Model, cell: Cell, task: TextTask, checkpoints: Path
) -> tuple[tuple[Phase], dict[str, float]]:
    """Spend two thirds of the epochs on distillation. Returns the rest, for fine-tuning."""
    budget, plan = cell.preset.teacher, network.by_epoch(cell.preset.text.phases)
    left = max(len(plan) // 3, cell.preset.text.keep)

    def teacher() -> Teacher:
        if budget.preset:
            with dtype_policy(network.policy_of(cell.preset)):
                return load_teacher(budget.preset)
        tiny = build_text_encoder(len(task.vocabulary), width=8, depth=1, heads=1)
        return Teacher(tiny, lambda texts: [task.vocabulary.encode(t.split()) for t in texts])

    lessons = Lessons(budget.epochs, len(plan) - left, plan[0].steps, budget.learning_rate)
    accuracy = distil(model, task, teacher, lessons, checkpoints)
    tuning = replace(plan[-1], epochs=left, learning_rate=FINE_TUNING_RATE)
    return (tuning,), {"teacher_validation_accuracy": accuracy}


def _mean_of(checkpoints: Sequence[Scores]) -> dict[str, Any]:
    """The checkpoints' mean metrics. The interval is over sentences, which they all share."""
    each = [summarise(scores) for scores in checkpoints]
    hits = np.mean([(s.probabilities > 0.5) == s.labels for s in checkpoints], axis=0)
    mean = each[0] | {"accuracy_interval": share(hits, checkpoints[0].groups)["interval"]}
    for name in ("accuracy", "precision", "auc", "detection_at_1pct_false_alarms"):
        values = [one[name] for one in each]
        mean[name] = None if None in values else float(np.mean(values))
    return mean | {"checkpoint_accuracies": [one["accuracy"] for one in each]}


def baseline(cell: Cell, origin: Origin) -> dict[str, Any]:
    """Logistic regression on a sentence's length alone, or on its words and pairs of words."""
    task, facts = open_task(cell, origin)
    if cell.variant.architecture == "length":
        vectoriser = TfidfVectorizer(analyzer=lambda text: [str(len(text.split()))])
    else:
        vectoriser = TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2))
    train = vectoriser.fit_transform(task.texts("train")), task.labels("train")
    validation = vectoriser.transform(task.texts("validation")), task.labels("validation")
    models = [LogisticRegression(C=c, solver="liblinear").fit(*train) for c in PENALTIES]
    history = [
        {"C": model.C, "accuracy": model.score(*train), "val_accuracy": model.score(*validation)}
        for model in models
    ]
    best = models[int(np.argmax([row["val_accuracy"] for row in history]))]
    found = best.predict_proba(vectoriser.transform(task.texts("test")))[:, 1]
    covers, stego = task.splits["test"]
    groups = [*covers.documents, *(-1 - document for document in stego.documents)]
    scores = Scores(task.labels("test"), found, np.array(groups))
    return summarise(scores) | {"history": history, "data": facts}
