"""Searching a document's sentence scores for passages.

A model folder holds thresholds for whole documents only. A passage is judged as a document of its
length, at a false-alarm rate that is divided by the number of places where it could have been.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from keras_steg.detect.text_reading import MIN_WORDS
from keras_steg.detect.text_scores import FULL_WEIGHT_WORDS
from keras_steg.detect.thresholds import MAX_FALSE_ALARM_RATE, Thresholds

WINDOWS = (5, 10, 20, 50)
# Windows that overlap are not independent: text of one window's length counts as so many tries.
_TRIES_A_LENGTH = 3
# Stretches that stand out are few, so they get most of the rate and need the least evidence.
_STRETCH_SHARE, _SHORTEST_STRETCH = 0.8, 10
# The rest must be clearly easier, or a stretch would be a hard document less its lowest scores.
_CONTRAST = 15
# How many sentences a passage may reach beyond what was flagged.
_REACH = 50


class Try(NamedTuple):
    """A score, and the threshold that it was held against."""

    score: float
    threshold: float


class Search:
    """Over the scores of a document's distinct sentences, and their numbers of words."""

    def __init__(self, scores: np.ndarray, words: np.ndarray, thresholds: Thresholds) -> None:
        self._scores, self._weights = scores, np.minimum(words, FULL_WEIGHT_WORDS)
        self._count, self._thresholds = len(scores), thresholds
        self._score_sums, self._weight_sums, self._word_sums = (
            np.append(0, np.cumsum(values))
            for values in (scores * self._weights, self._weights, words)
        )

    def passages(self, false_alarm_rate: float) -> tuple[list[range], Try | None]:
        """Where passages were found, and the try that went furthest or came nearest."""
        flagged, tries = np.zeros(self._count, bool), []
        candidates = [
            *self._windows(false_alarm_rate * (1 - _STRETCH_SHARE)),
            *self._stretches(false_alarm_rate * _STRETCH_SHARE),
        ]
        for starts, size, threshold in candidates:
            scores = self._mean(starts, starts + size)
            tries.append(Try(float(scores.max()), threshold))
            # A longer window adds nothing where a shorter one has been flagged.
            for start in [s for s in starts[scores > threshold] if not flagged[s : s + size].any()]:
                flagged[start : start + size] = True
        strongest = max(tries, key=lambda one: one.score - one.threshold, default=None)
        return self._located(flagged) if flagged.any() else [], strongest

    def _mean(self, start: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
        weights = self._weight_sums[stop] - self._weight_sums[start]
        return (self._score_sums[stop] - self._score_sums[start]) / weights

    def _gains(self, level: float, part: slice = slice(None)) -> np.ndarray:
        """A walk that rises over sentences that score above `level`, and falls over the others."""
        return self._score_sums[part] - level * self._weight_sums[part]

    def _windows(self, rate: float) -> Iterator[tuple[np.ndarray, int, float]]:
        """The starts, the size and the threshold of each size of window."""
        sizes = [size for size in WINDOWS if size < self._count]
        for size in sizes:
            starts = np.flatnonzero(self._word_sums[size:] - self._word_sums[:-size] >= MIN_WORDS)
            if tries := min(len(starts), _TRIES_A_LENGTH * self._count / size):
                yield starts, size, self._thresholds.at(size, rate / len(sizes) / tries)

    def _stretches(self, rate: float) -> Iterator[tuple[np.ndarray, int, float]]:
        """Likewise for each part that scores as high as the hardest innocent genres do."""
        usual, rare = (self._thresholds.at(20, MAX_FALSE_ALARM_RATE / n) for n in (1, 20))
        gains = self._gains(usual - 1.5 * (rare - usual))
        lows = np.append(np.flatnonzero(gains <= np.minimum.accumulate(gains)), len(gains))
        long = np.flatnonzero(np.diff(lows) > _SHORTEST_STRETCH)
        rises = [(lows[k], int(gains[lows[k] : lows[k + 1]].argmax())) for k in long]
        rises = [(start, size) for start, size in rises if size >= _SHORTEST_STRETCH]
        for start, size in rises:
            fall_elsewhere = gains[start + size] - gains[start] - gains[-1]
            if fall_elsewhere > _CONTRAST * FULL_WEIGHT_WORDS * (rare - usual):
                yield np.array([start]), size, self._thresholds.at(size, rate / len(rises))

    def _located(self, flagged: np.ndarray) -> list[range]:
        """Move the ends of each flagged run to where the scores change."""
        if flagged.all():
            return [range(self._count)]
        elsewhere = np.average(self._scores[~flagged], weights=self._weights[~flagged])
        runs = np.flatnonzero(np.diff(flagged, prepend=False, append=False)).reshape(-1, 2)
        found: list[range] = []
        for start, stop in runs.tolist():
            level, middle = float(self._mean(start, stop) + elsewhere) / 2, (start + stop) // 2
            before = slice(max(start - _REACH, 0), middle + 1)
            after = slice(middle + 1, stop + _REACH + 1)
            first = before.start + int(self._gains(level, before).argmin())
            last = after.start + int(self._gains(level, after).argmax())
            while found and first <= found[-1].stop:
                first, last = min(first, found[-1].start), max(last, found.pop().stop)
            found.append(range(first, last))
        return found
