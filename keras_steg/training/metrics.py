"""Accuracy and its companions, with intervals that respect how samples are grouped."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import beta
from sklearn.metrics import roc_auc_score, roc_curve


@dataclass(frozen=True)
class Scores:
    """For each sample: its label (1 is stego), P(stego), and its recording or document."""

    labels: np.ndarray
    probabilities: np.ndarray
    groups: np.ndarray


def share(hits: ArrayLike, groups: ArrayLike | None = None) -> dict[str, Any]:
    """The share of true `hits`, with a 95% interval.

    The interval is Clopper and Pearson's at an effective sample size (Korn and Graubard 1998),
    which shrinks toward the number of groups as far as the samples of a group agree.
    """
    values = np.asarray(hits, float)
    index = np.unique(np.arange(len(values)) if groups is None else groups, return_inverse=True)[1]
    mean, count = float(values.mean()), int(index.max()) + 1
    residuals = np.bincount(index, values - mean)
    variance = float(residuals @ residuals) / len(values) ** 2 * count / max(count - 1, 1)
    size = min(mean * (1 - mean) / variance, len(values)) if variance > 1e-15 else count
    found, missed = mean * size, (1 - mean) * size
    low = float(beta.ppf(0.025, found, missed + 1)) if found else 0.0
    high = float(beta.ppf(0.975, found + 1, missed)) if missed else 1.0
    return {"value": mean, "interval": [low, high], "samples": len(values), "groups": count}


def summarise(scores: Scores) -> dict[str, Any]:
    """What `evaluate` reports. Detection at 1% false alarms is read off the ROC curve."""
    labels, flagged = scores.labels.astype(bool), scores.probabilities > 0.5
    accuracy = share(flagged == labels, scores.groups)
    false_alarms, detections, _ = roc_curve(labels, scores.probabilities, drop_intermediate=False)
    return {
        "accuracy": accuracy["value"],
        "accuracy_interval": accuracy["interval"],
        "precision": float(labels[flagged].mean()) if flagged.any() else None,
        "auc": float(roc_auc_score(labels, scores.probabilities)),
        "detection_at_1pct_false_alarms": float(detections[false_alarms <= 0.01].max()),
        "samples": accuracy["samples"],
        "groups": accuracy["groups"],
    }
