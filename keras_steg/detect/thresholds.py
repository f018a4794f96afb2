"""Thresholds for any false-alarm rate and input length, from held-out covers."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from keras_steg.errors import InputError

DEFAULT_FALSE_ALARM_RATE = 0.01
MAX_FALSE_ALARM_RATE = 0.2
# Thresholds aim below the promised rate, which leaves room for sampling error and unseen material.
MARGIN = 0.5
TAIL_SIZE = 20
SMOOTHING = 0.7  # the width, in log length, over which rising thresholds are averaged


def require_rate(false_alarm_rate: float) -> None:
    if not 0 < false_alarm_rate <= MAX_FALSE_ALARM_RATE:
        raise InputError(f"the false-alarm rate must be in (0, {MAX_FALSE_ALARM_RATE}]")


@dataclass(frozen=True)
class Tail:
    """The highest scores, in falling order, among `covers` innocent inputs of one length."""

    length: float
    covers: int
    scores: list[float]

    def threshold(self, rate: float) -> float:
        """The score that a share `rate` of new covers is expected to exceed."""
        rank = rate * (self.covers + 1)
        if rank >= 1:
            return self.scores[min(int(rank), len(self.scores)) - 1]
        # Too few covers to see that far: continue with an exponential tail.
        top = self.scores[: TAIL_SIZE + 1]
        scale = float(np.mean(top[:-1])) - top[-1] if len(top) > 1 else 1.0
        return top[0] - scale * math.log(rank)


@dataclass(frozen=True)
class Thresholds:
    """One tail for each calibrated length, which counts frames for audio, sentences for text.

    `files` is how many independent covers the tails came from, where that is known.

    `rising` is for scores that take the worst part of an input, and so grow with its length. Few
    covers are long, so each tail's threshold is averaged with its neighbours', by their numbers
    of covers, and none lies below that of a shorter length.
    """

    tails: list[Tail]
    files: int | None = None
    rising: bool = False

    @classmethod
    def calibrate(cls, cover_scores: Mapping[Any, ArrayLike], rising: bool = False) -> "Thresholds":
        """From the file scores of held-out covers, by length."""
        tails = []
        for length in sorted(cover_scores):
            scores = np.sort(np.asarray(cover_scores[length], float))[::-1]
            kept = max(math.ceil(MARGIN * MAX_FALSE_ALARM_RATE * len(scores)), TAIL_SIZE) + 1
            if len(scores):
                rounded_up = np.ceil(scores[:kept] * 1e4) / 1e4
                tails.append(Tail(float(length), len(scores), rounded_up.tolist()))
        return cls(tails, rising=rising)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Thresholds":
        tails = [Tail(**tail) for tail in stored["tails"]]
        return cls(tails, stored.get("files"), bool(stored.get("rising")))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def at(self, length: float, false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE) -> float:
        """The threshold, interpolated in log length and constant beyond the calibrated lengths."""
        lengths = np.log([tail.length for tail in self.tails])
        values = np.array([tail.threshold(MARGIN * false_alarm_rate) for tail in self.tails])
        if self.rising:
            closeness = np.exp(-0.5 * np.square((lengths[:, None] - lengths) / SMOOTHING))
            weights = closeness * [tail.covers for tail in self.tails]
            values = np.maximum.accumulate(weights @ values / weights.sum(axis=1))
        return float(np.interp(math.log(length), lengths, values))

    def notes(self, length: float, false_alarm_rate: float) -> tuple[str, ...]:
        """A note for the result if no covers showed this rate, with its margin, at this length."""
        shorter = [tail for tail in self.tails if tail.length <= length]
        longer = [tail for tail in self.tails if tail.length >= length]
        covers = min(tail.covers for tail in (*shorter[-1:], *longer[:1]))
        covers = min(covers, self.files or covers)
        if not shorter or not longer:
            others = "shorter" if shorter else "longer"
            return (f"the threshold is extrapolated from {covers} {others} held-out covers",)
        if MARGIN * false_alarm_rate * (covers + 1) < 1:
            return (f"the threshold is extrapolated from {covers} held-out covers",)
        return ()
