"""The last step of writing a model folder: thresholds, if validation shows that it works."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from keras_steg.detect.folder import ModelFolder, write_config
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE as RATE
from keras_steg.detect.thresholds import Thresholds
from keras_steg.errors import InputError
from keras_steg.progress import console
from keras_steg.training.calibration import at_least, files_needed, recordings, thresholds_from
from keras_steg.training.covers import Cover, score_covers
from keras_steg.training.metrics import Scores, summarise

LEAST_AUC, ENOUGH_AUC = 0.55, 0.9  # between these, it depends on the number of samples
_CHANCE_DEVIATIONS = 2.33  # a model that guesses gets that far one time in a hundred
_MOST_TRAINING_COVERS = 50


def merit(scores: Scores) -> tuple[float, float, float]:
    """Orders models: by AUC, then by accuracy, then by their confidence in the right answers."""
    found, right = summarise(scores), 1 - np.abs(scores.probabilities - scores.labels)
    return found["auc"], found["accuracy"], float(right.mean())


def unfitness(scores: Scores) -> str | None:
    """Why these validation scores could be a guessing model's, if they could."""
    covers, stego = np.bincount(scores.labels, minlength=2)
    deviation = math.sqrt((covers + stego + 1) / (12 * covers * stego))  # Mann and Whitney's
    needed = np.clip(0.5 + _CHANCE_DEVIATIONS * deviation, LEAST_AUC, ENOUGH_AUC)
    if (auc := roc_auc_score(scores.labels, scores.probabilities)) >= needed:
        return None
    return (
        f"it cannot tell its validation covers from stego (AUC {auc:.2f} on {covers + stego:,} "
        f"samples, where {needed:.2f} is needed); train it longer or on more data"
    )


def conclude(
    folder: ModelFolder,
    scores: Scores,
    covers: Sequence[Cover],
    training_covers: Sequence[Cover] = (),
    old: Thresholds | None = None,
    **config: Any,
) -> None:
    """Complete the configuration of a folder that `Detector.write` made.

    Args:
        folder: Its `config.json` is replaced.
        scores: Of the validation samples.
        covers: Held-out ones, which set the thresholds.
        training_covers: Where the held-out ones are too few, these may raise the thresholds.
        old: So may those of the model that it started from.
        config: More entries.
    """
    config = folder.description | config
    if cause := unfitness(scores):
        console.print(f"the model gets no thresholds, and `scan` will refuse it: {cause}")
        write_config(folder.path, **config, no_thresholds=cause)
        return
    if not (scored := list(score_covers(covers, folder))):
        raise InputError("the validation covers are too short or too quiet to set a threshold")
    thresholds = thresholds_from(scored, RATE, old)
    if recordings(scored) < files_needed(RATE):
        # So few say little of other covers. At the least, the odds must favour stego.
        floors: list[Thresholds | float] = [0.0, *filter(None, [old])]
        step = -(-len(training_covers) // _MOST_TRAINING_COVERS) or 1
        if seen := list(score_covers(training_covers[::step], folder)):
            floors.append(thresholds_from(seen, RATE))
        for floor in floors:
            thresholds = at_least(thresholds, floor, RATE)
    write_config(folder.path, **config, thresholds=thresholds.to_json())
