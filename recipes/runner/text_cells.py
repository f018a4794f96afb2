"""Training and testing one text cell."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from keras_steg.data.text_batches import compiled_per_shape
from keras_steg.detect.preprocess import VOCAB_SIZE
from keras_steg.models.teacher import Teacher, load_teacher
from keras_steg.models.text_encoder import build_text_encoder
from keras_steg.training.distil import FINE_TUNING_RATE, DistillingTrainer, Lessons
from keras_steg.training.metrics import Scores, share, summarise
from keras_steg.training.precision import dtype_policy
from keras_steg.training.predict import STEGO, in_keras
from keras_steg.training.schedule import Schedule
from keras_steg.training.text import TextTask

from .cell import Cell
from .sources import Origin
from .text_data import open_task
from .trainers import curve, policy_of, trainer_of

# What each baseline counts in a sentence.
BASELINE_FEATURES: dict[str, dict[str, Any]] = {
    "length": {"analyzer": lambda text: [str(len(text.split()))]},
    "ngrams": {"token_pattern": r"\S+", "ngram_range": (1, 2)},
}
PENALTIES = (1, 10, 100)  # scikit-learn's C, chosen on validation


def text_network(cell: Cell, origin: Origin) -> dict[str, Any]:
    task, facts = open_task(cell, origin)
    budget = cell.preset.text
    whole = schedule = Schedule(budget.phases, keep=budget.keep)
    if cell.variant.has_teacher:  # the first two thirds of the epochs go to distillation
        left = max(len(whole.epochs()) // 3, budget.keep)
        tuning = replace(budget.phases[-1], epochs=left, learning_rate=FINE_TUNING_RATE)
        schedule = replace(whole, phases=[tuning])
    # Unused rows change nothing, and let data sets share a compilation.
    same_size = {"vocab_size": VOCAB_SIZE} if compiled_per_shape() else {}
    trainer = trainer_of(cell, task, schedule, **same_size)
    taught = len(whole.epochs()) - len(schedule.epochs())
    if isinstance(trainer, DistillingTrainer):
        trainer.lessons = _lessons(cell, task, taught)
    run, scores = trainer.fit(task, origin.checkpoints(cell)), []
    for weights in run.best:
        trainer.model.load_weights(weights)
        scores.append(task.scores(in_keras(trainer.model), "test"))
    seen = [budget.batch_size * (phase.steps or 0) for phase, _ in whole.epochs()]
    history = curve(run.history, [sum(seen[: taught + 1]), *seen[taught + 1 :]])
    result = _mean_of(scores) | {"history": history, "data": facts}
    if isinstance(trainer, DistillingTrainer):
        result["teacher_validation_accuracy"] = trainer.teacher_accuracy
    return result


def _lessons(cell: Cell, task: TextTask, epochs: int) -> Lessons:
    budget = cell.preset.teacher

    def teacher() -> Teacher:
        if budget.preset:
            with dtype_policy(policy_of(cell.preset)):
                return load_teacher(budget.preset)
        tiny = build_text_encoder(len(task.vocabulary), width=8, depth=1, heads=1)
        return Teacher(tiny, lambda texts: [task.vocabulary.encode(t.split()) for t in texts])

    steps = cell.preset.text.phases[0].steps
    return Lessons(teacher, budget.epochs, epochs, steps, budget.learning_rate)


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
    vectoriser = TfidfVectorizer(**BASELINE_FEATURES[cell.variant.architecture])
    train = vectoriser.fit_transform(task.texts("train")), task.labels("train")
    validation = vectoriser.transform(task.texts("validation")), task.labels("validation")
    models = [LogisticRegression(C=c, solver="liblinear").fit(*train) for c in PENALTIES]
    history = [
        {"C": model.C, "accuracy": model.score(*train), "val_accuracy": model.score(*validation)}
        for model in models
    ]
    best = models[int(np.argmax([row["val_accuracy"] for row in history]))]
    found = best.predict_proba(vectoriser.transform(task.texts("test")))[:, STEGO]
    scores = Scores(task.labels("test"), found, task.groups("test"))
    return summarise(scores) | {"history": history, "data": facts}
