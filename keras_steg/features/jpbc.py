"""JPBC (Wang, Yi and Zhao 2020): joint point-wise and block-wise correlations."""

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.features.cooccurrence import cooccurrences, transitions
from keras_steg.features.units import qmdct_matrix

LIMIT = 5
STEPS = (1, 2, 4)
SIZE = 5 * len(STEPS) * 2 * (2 * LIMIT + 1) ** 2


def jpbc_features(unit: Frames) -> np.ndarray:
    """float32 (3630,): Markov matrices of five residuals, at three scales and on both axes."""
    q = qmdct_matrix(unit)[..., 0]
    size = np.abs(q)
    residuals = q, np.diff(q, 1, 0), np.diff(size, 1, 1), np.diff(size, 2, 0), np.diff(size, 2, 1)
    parts = [
        transitions(cooccurrences(residual, LIMIT, step)).mean(axis=1)
        for residual in residuals
        for step in STEPS
    ]
    return np.array(parts, np.float32).ravel()
