"""How hiding tools and innocent writers choose among the tokens that the reader expects.

A profile gives band b of the reader's ranks a probability in proportion to
exp(slopes[b] * log(the reader's probability of b) + offsets[b]), less `doubt` times the reader's
`certainty` in the exponent. `recipes/measure/rank_fit.py` fits one to each code and to each kind of
innocent writer, and sets the thresholds.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from keras_steg.detect.thresholds import Thresholds

if TYPE_CHECKING:
    from keras_steg.causal.ranks import Ranks

FILE = Path(__file__).with_suffix(".json")
# Another tool's model is not the one that a code's profile was fitted to, so this share of its
# tokens is taken to follow the reader's own probabilities.
_MISMATCH = 0.1
# Machine-written text that hides nothing may be flagged at this multiple of the check's rate.
MACHINE_ALLOWANCE = 4


@dataclass(frozen=True)
class Profile:
    """A code's profile has a `scheme`, and the `bits` that a token carries."""

    name: str
    slopes: list[float]
    offsets: list[float]
    doubt: float = 0.0
    scheme: str | None = None
    bits: float = 0.0


def certainty(log_masses: np.ndarray) -> np.ndarray:
    """By band: the log odds by which the likeliest token is past one half, and 0 elsewhere.

    A token that carries a bit is chosen at most half of the time, however sure the model is of it.
    Nothing else parts a Huffman code over many candidates from a sampler.
    """
    excess = np.zeros_like(log_masses)
    excess[:, 0] = np.maximum(log_masses[:, 0] - np.logaddexp.reduce(log_masses[:, 1:], axis=1), 0)
    return excess


class Profiles:
    """Evidence is a log likelihood for each profile, along the last axis. Tokens' add up."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.all = list(profiles)
        self._slopes = np.array([profile.slopes for profile in profiles], np.float32)
        self._offsets = np.array([profile.offsets for profile in profiles], np.float32)
        self._doubts = np.array([[profile.doubt] for profile in profiles], np.float32)
        self.is_code = np.array([profile.scheme is not None for profile in profiles])

    def evidence(self, ranks: "Ranks") -> np.ndarray:
        """For each token, relative to the reader's own probability of it."""
        doubted = certainty(ranks.log_masses)[:, None] * self._doubts
        odds = np.exp(ranks.log_masses[:, None] * self._slopes + self._offsets - doubted)
        tokens = np.arange(len(ranks.band))
        ratios = odds[tokens, :, ranks.band] / odds.sum(axis=2)
        ratios /= np.exp(ranks.log_masses[tokens, ranks.band, None])
        return np.log(np.where(self.is_code, (1 - _MISMATCH) * ratios + _MISMATCH, ratios))

    def score(self, evidence: np.ndarray) -> np.ndarray:
        """The log odds of the codes against the innocent writers."""
        codes, innocent = evidence[..., self.is_code], evidence[..., ~self.is_code]
        return np.logaddexp.reduce(codes, axis=-1) - np.logaddexp.reduce(innocent, axis=-1)

    def likeliest(self, evidence: np.ndarray, code: bool = True) -> int:
        """The index of the likeliest code, or else of the likeliest innocent writer."""
        return int(np.where(self.is_code == code, evidence, -np.inf).argmax())


@dataclass(frozen=True)
class Calibration:
    """The profiles, and thresholds by number of tokens, as they were fitted with `reader`."""

    reader: str
    profiles: Profiles
    human: Thresholds
    machine: Thresholds

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Calibration":
        profiles = Profiles([Profile(**profile) for profile in stored["profiles"]])
        human, machine = (Thresholds.from_json(stored[side]) for side in ("human", "machine"))
        return cls(stored["reader"], profiles, human, machine)

    def threshold(self, tokens: int, false_alarm_rate: float) -> float:
        """Never below 0, where an innocent writer is the likelier explanation."""
        machine = self.machine.at(tokens, min(MACHINE_ALLOWANCE * false_alarm_rate, 0.2))
        return max(self.human.at(tokens, false_alarm_rate), machine, 0.0)


@cache
def shipped_calibration() -> Calibration:
    return Calibration.from_json(json.loads(FILE.read_bytes())["result"])
