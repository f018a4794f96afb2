"""MDI2 (Ren, Xiong and Wang 2017): statistics of differences within and between frames."""

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.features.cooccurrence import cooccurrences, joint_density, transitions

LIMIT = 4
SIZE = 4 * 2 * 2 * (2 * LIMIT + 1) ** 2


def mdi2_features(unit: Frames) -> np.ndarray:
    """float32 (1296,): Markov transitions and joint density of four differences, on both axes.

    Each channel is differenced by itself, and their counts are pooled.
    """
    channels, parts = unit.qmdct().swapaxes(0, 1), []
    for axis in (1, 0):
        for order in (1, 2):
            counts = np.sum([cooccurrences(np.diff(q, order, axis), LIMIT) for q in channels], 0)
            parts += [transitions(counts), joint_density(counts)]
    return np.array(parts, np.float32).ravel()
