"""The one way thresholds are set, from the scores of innocent material."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from keras_steg.detect.thresholds import MARGIN, TAIL_SIZE, Tail, Thresholds
from keras_steg.training.covers import Scored

RISK = 0.05  # that the true false-alarm rate is above the one asked for
_HARDEST_SHARE = 0.25


def files_needed(false_alarm_rate: float) -> int:
    """With so many, a rate above this one is at most `RISK` likely to go unseen."""
    return math.ceil(round(3 / false_alarm_rate, 6))


def recordings(covers: Sequence[Scored]) -> int:
    return len({one.cover.recording for one in covers})


def allowed_alarms(count: int, rate: float) -> int:
    """How many of `count` independent covers may lie above their thresholds.

    A model with a true rate of `rate` would show so few with a chance of at most `RISK`.
    """
    usual = np.arange(max(int(MARGIN * rate * (count + 1)), 1))
    return int(max(usual[bdtr(usual, count, rate) <= RISK], default=0))


def _hardest(covers: Sequence[Scored], length: int) -> np.ndarray:
    """The scores at one length of the families that look most like stego.

    A threshold over all families would keep its promise on average, and break it on those.
    """
    families: dict[str, list[float]] = defaultdict(list)
    for one in covers:
        families[one.cover.family] += one.stretches[length]
    ranked = sorted(families.values(), key=lambda scores: -np.quantile(scores, 0.95))
    sizes = np.cumsum([len(scores) for scores in ranked])
    return np.concatenate(ranked[: 1 + np.searchsorted(sizes, _HARDEST_SHARE * sizes[-1])])


def _raised(tail: Tail, rise: float) -> Tail:
    return replace(tail, scores=[score + max(rise, 0) for score in tail.scores])


def at_least(thresholds: Thresholds, floor: Thresholds | float, rate: float) -> Thresholds:
    """Raise each length's threshold to the floor's, at the false-alarm rate `rate`."""

    def shortfall(length: float) -> float:
        wanted = floor.at(length, rate) if isinstance(floor, Thresholds) else floor
        return wanted - thresholds.at(length, rate)

    rises = [shortfall(tail.length) for tail in thresholds.tails]
    if thresholds.rising:  # smoothing would take back part of a rise at one length
        rises = [max(rises)] * len(rises)
    return replace(thresholds, tails=list(map(_raised, thresholds.tails, rises)))


def thresholds_from(
    covers: Sequence[Scored], rate: float, old: Thresholds | None = None
) -> Thresholds:
    """Thresholds for the false-alarm rate `rate`. `old` ones serve where the covers end."""
    lengths = sorted({length for one in covers for length in one.stretches})
    reaching = {length: [one for one in covers if length in one.stretches] for length in lengths}
    scores = {length: _hardest(reaching[length], length) for length in lengths}
    needed = min(files_needed(rate), recordings(covers))
    shown = [length for length in lengths if recordings(reaching[length]) >= needed]
    new, longest = Thresholds.calibrate({length: scores[length] for length in shown}), max(shown)

    # Too few covers reach further, so there they may raise a threshold but never lower it.
    if old:
        rise = new.at(longest, rate) - old.at(longest, rate)
        further = [_raised(tail, rise) for tail in old.tails if tail.length > longest]
    else:
        further = [replace(new.tails[-1], length=float(n)) for n in lengths if n > longest]
    for tail in further:
        seen, rise = scores.get(int(tail.length), ()), 0.0
        if len(seen) >= TAIL_SIZE:
            own = Thresholds.calibrate({tail.length: seen})
            rise = own.at(tail.length, rate) - Thresholds([tail]).at(tail.length, rate)
        new = Thresholds([*new.tails, _raised(tail, rise)])

    new = replace(new, rising=covers[0].rising)

    # Whole covers lie between those lengths, and must keep the promise too.
    witnesses = {one.cover.recording: one for one in covers}.values()
    excesses = sorted((one.score - new.at(one.length, rate) for one in witnesses), reverse=True)
    excess = excesses[allowed_alarms(len(excesses), rate)] + 1e-4  # `scan` rounds to as much
    return replace(new, tails=[_raised(tail, excess) for tail in new.tails], files=len(excesses))
