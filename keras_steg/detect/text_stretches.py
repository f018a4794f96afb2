"""Reading a document with the rank check's reader, a stretch of sentences at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from keras_steg.detect.text_profiles import Calibration, Profile, Profiles
from keras_steg.detect.text_reader import Reader
from keras_steg.parallel import ordered_map

STRETCH_WORDS, LONGEST_TOKENS = 130, 384
# Reading stops once a stretch's score has fallen below this, as most innocent text's soon does.
_HOPELESS = -7.0


def stretches_of(words: np.ndarray) -> list[range]:
    """Cut sentences with these numbers of words into runs of about `STRETCH_WORDS` words."""
    ends = np.cumsum(words)
    count = max(round(ends[-1] / STRETCH_WORDS), 1)
    cuts = np.unique(np.searchsorted(ends, np.linspace(0, ends[-1], count + 1)[1:-1]) + 1)
    bounds = [0, *cuts[cuts < len(words)].tolist(), len(words)]
    return [range(start, stop) for start, stop in zip(bounds, bounds[1:], strict=False)]


@dataclass(frozen=True)
class Read:
    """For each sentence its evidence and its number of tokens read. `whole` unless given up."""

    evidence: np.ndarray
    tokens: np.ndarray
    whole: bool


def telling(encoded: Sequence[Sequence[int]]) -> np.ndarray:
    """For the tokens of sentences in a row, whether each gives evidence.

    A sentence's first does not, since it may have followed a line break. Nor does one after a pair
    of tokens that has come before: text from a template picks its words there as evenly as a code.
    """
    tells, seen, pair = [], set(), (-1, -1)
    for sentence in encoded:
        for index, token in enumerate(sentence):
            tells.append(index > 0 and pair not in seen)
            seen.add(pair)
            pair = pair[1], token
    return np.array(tells, bool)


def read_stretch(
    sentences: Sequence[str], reader: Reader, profiles: Profiles, may_stop: bool
) -> Read:
    """Sentences are joined by spaces, so that it does not matter how the lines were broken."""
    encoded = [reader.encode(sentence) for sentence in sentences]
    tokens = list(chain.from_iterable(encoded))[: min(LONGEST_TOKENS, reader.context)]
    owners = np.repeat(np.arange(len(encoded)), list(map(len, encoded)))
    tells = telling(encoded)
    evidence, done = np.zeros((len(encoded), len(profiles.all))), 0
    for ranks in reader.ranks(tokens):
        part = slice(done, done + len(ranks.band))
        np.add.at(evidence, owners[part], profiles.evidence(ranks) * tells[part, None])
        done = part.stop
        if may_stop and profiles.score(evidence.sum(axis=0)) < _HOPELESS:
            break
    return Read(evidence, np.bincount(owners[:done], minlength=len(encoded)), done == len(tokens))


@dataclass(frozen=True)
class Run:
    """Neighbouring stretches, by index, and how they score together."""

    stretches: range
    score: float
    threshold: float


@dataclass(frozen=True)
class Coded:
    """Sentences, by row, that look chosen by the code of `profile`."""

    rows: range
    profile: Profile
    tokens: int


class Readings:
    """What has been read of a document's stretches, given the text of each that may be read."""

    def __init__(
        self,
        stretches: Sequence[range],
        texts: Mapping[int, Sequence[str]],
        reader: Reader,
        calibration: Calibration,
    ) -> None:
        self._stretches, self._texts, self._reader = stretches, texts, reader
        self._calibration, self._profiles = calibration, calibration.profiles
        self.read: dict[int, Read] = {}

    def add(self, indices: Sequence[int], may_stop: bool) -> None:
        def one(index: int) -> Read:
            return read_stretch(self._texts[index], self._reader, self._profiles, may_stop)

        self.read |= zip(indices, ordered_map(one, indices), strict=True)

    def unread_beside_suspects(self) -> list[int]:
        """The neighbours of stretches that a code explains best, those of the strongest first."""
        suspects = sorted((k for k in self.read if self._score(k) > 0), key=self._score)[::-1]
        beside = dict.fromkeys(k + step for k in suspects for step in (-1, 1))
        return [k for k in beside if k in self._texts and not self._is_whole(k)]

    def runs(self, false_alarm_rate: float) -> list[Run]:
        """Runs that do not overlap, from the furthest above its threshold down."""
        taken: set[int] = set()
        found = []
        for run in sorted(self._runs(false_alarm_rate), key=lambda r: r.threshold - r.score):
            if taken.isdisjoint(run.stretches):
                taken.update(run.stretches)
                found.append(run)
        return found

    def _runs(self, false_alarm_rate: float) -> Iterator[Run]:
        rate = false_alarm_rate / len(self.read)
        for first in self.read:
            evidence, tokens, last = np.zeros(len(self._profiles.all)), 0, first
            while last == first or (self._is_whole(last - 1) and self._is_whole(last)):
                evidence = evidence + self.read[last].evidence.sum(axis=0)
                tokens, last = tokens + int(self.read[last].tokens.sum()), last + 1
                score = float(self._profiles.score(evidence))
                threshold = self._calibration.threshold(max(tokens, 1), rate)
                yield Run(range(first, last), score, threshold)

    def coded(self, runs: Sequence[Run]) -> list[Coded]:
        """The passages that these runs lie in, in the text's order."""
        merged: list[range] = []
        for rows in sorted(map(self._located, runs), key=lambda rows: rows.start):
            if merged and rows.start <= merged[-1].stop:
                rows = range(merged[-1].start, max(rows.stop, merged.pop().stop))
            merged.append(rows)
        return list(map(self._described, merged))

    def _located(self, run: Run) -> range:
        """The sentences in and beside a run that a code explains best.

        It is held against the writer of the text around the run, or else against the reader.
        """
        around = [k for k in range(run.stretches[0] - 1, run.stretches.stop + 1) if k in self.read]
        evidence = np.concatenate([self.read[k].evidence for k in around])
        gains = evidence[:, self._profiles.is_code]
        if others := [r.evidence for k, r in self.read.items() if self._score(k) < 0]:
            writer = self._profiles.likeliest(np.concatenate(others).sum(axis=0), code=False)
            gains = gains - evidence[:, writer, None]
        walks = np.vstack([np.zeros(gains.shape[1]), gains.cumsum(axis=0)])
        first, inside = (
            self._stretches[around[0]].start,
            [self._stretches[k] for k in run.stretches],
        )
        # It may not end before the run starts, nor start after the run ends.
        earliest_stop, start_limit = inside[0].start - first + 1, inside[-1].stop - first
        lows = np.minimum.accumulate(walks)[np.minimum(np.arange(len(walks)), start_limit - 1)]
        rises = (walks - lows)[earliest_stop:]
        offset, code = map(int, np.unravel_index(rises.argmax(), rises.shape))
        stop = earliest_stop + offset
        return range(first + int(walks[: min(stop, start_limit), code].argmin()), first + stop)

    def _described(self, rows: range) -> Coded:
        evidence, tokens = np.zeros(len(self._profiles.all)), 0
        for index, read in self.read.items():
            inside = np.isin(self._stretches[index], rows)
            evidence += read.evidence[inside].sum(axis=0)
            tokens += int(read.tokens[inside].sum())
        return Coded(rows, self._profiles.all[self._profiles.likeliest(evidence)], tokens)

    def _score(self, index: int) -> float:
        return float(self._profiles.score(self.read[index].evidence.sum(axis=0)))

    def _is_whole(self, index: int) -> bool:
        return index in self.read and self.read[index].whole
