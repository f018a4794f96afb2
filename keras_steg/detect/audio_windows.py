"""From a file's evidence to its score, and to where the message lies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from keras_steg.detect.folder import HEAD, ModelFolder
from keras_steg.features.columns import LOG_ODDS, UNITS, HeadColumns

SEGMENT_UNITS = 4
_HEAD_BATCH = 1024
_SWITCH_COST = 0.6  # of marking, in units of a segment that is wholly misjudged


@dataclass(frozen=True)
class Sample:
    """For each place of a long track: whether it has sound, and whether it is one of the evenly
    spaced places that the network saw whatever they held."""

    sounding: np.ndarray
    regular: np.ndarray


@dataclass(frozen=True)
class Scorer:
    """Scores sums of evidence.

    Attributes:
        windows: Lengths in units. The whole file is always a window too.
        head: The model's head. Without one, a sum's score is its mean log-odds.
        schemes: The head's, with None for those that it has not learnt.
        rate_ratios: For a scheme, two columns of the evidence whose ratio is its rate.
    """

    windows: Sequence[int]
    head: Callable[[np.ndarray], np.ndarray] | None = None
    schemes: Sequence[str | None] = ()
    rate_ratios: Mapping[str | None, Sequence[int]] = field(default_factory=dict)

    def outputs(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each sum, the log-odds of each scheme against cover, and each scheme's rate."""
        if self.head is None:
            return sums[:, [LOG_ODDS]] / sums[:, [UNITS]], np.empty((len(sums), 0))
        batches = (sums[at : at + _HEAD_BATCH] for at in range(0, len(sums), _HEAD_BATCH))
        found = np.concatenate(
            [self.head(batch.astype("float32")) for batch in batches], dtype=float
        )
        at = HeadColumns.of_width(found.shape[1])
        return found[:, at.stego] - found[:, at.cover], found[:, at.rates]

    def scores(self, sums: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(self.outputs(sums)[0], axis=1)

    def search(
        self, evidence: np.ndarray, sample: Sample | None = None
    ) -> tuple[float, np.ndarray]:
        """The file's score, and the summed evidence of the window that looks worst.

        For each window length the odds are averaged over the file, so one bad stretch shows
        through and many innocent ones do not add up. Half the weight lies on the first window,
        where tools that fill carriers in order put a short message.

        In a `sample`, the windows that the network has not seen count as innocent.
        """
        rows = evidence[evidence[:, UNITS] > 0]
        totals = np.cumsum(np.vstack([np.zeros_like(rows[:1]), rows]), axis=0, dtype=float)
        seen = len(rows) / sample.sounding.sum() if sample else 1.0
        sums, weights, lengths = [], [], []
        for length in sorted({min(length, len(rows)) for length in (*self.windows, len(rows))}):
            last = len(rows) - length
            starts = np.unique([*range(0, last, max(length // 6, 1)), last])
            sums.append((totals[starts + length] - totals[starts]).astype(rows.dtype))
            weights.append(0.5 * seen / len(starts) + 0.5 * (starts == 0))
            lengths.append(len(starts))
        if sample:  # closer looks were chosen for being suspicious, and would bias the whole
            sums[-1], weights[-1] = evidence[sample.regular].sum(axis=0, keepdims=True), np.ones(1)
        weighted = self.scores(every := np.concatenate(sums)) + np.log(np.concatenate(weights))
        by_length = np.logaddexp.reduceat(weighted, np.cumsum([0, *lengths[:-1]]))
        return float(by_length.max()), every[weighted.argmax()]


@lru_cache(maxsize=4)
def scorer_of(folder: ModelFolder) -> Scorer:
    config = folder.config
    if folder.audio_architecture.head is None:
        return Scorer(config["windows"])
    ratios = config.get("rate_ratios", {})
    return Scorer(config["windows"], folder.run(HEAD), config["schemes"], ratios)


def segment_starts(evidence: np.ndarray, sample: Sample | None = None) -> np.ndarray:
    """The first rows of segments of `SEGMENT_UNITS`. The last takes the remainder too.

    In a `sample`, a segment also takes the sound after it that the network has not seen.
    """
    starts = np.arange(max(len(evidence) // SEGMENT_UNITS, 1)) * SEGMENT_UNITS
    if sample is None:
        return starts
    sounding = np.logical_or.reduceat(sample.sounding, starts)
    unseen = sounding & (np.add.reduceat(evidence[:, UNITS], starts) == 0)
    return starts[~(unseen & np.append(False, sounding[:-1]))]


def mark(rates: np.ndarray, level: float) -> np.ndarray:
    """Which segments hold a message, given their noisy rates and the rate where there is one.

    This is the two-state path of least squared error, with a cost for each change of state. Low
    rates are measured less surely, so there the cost is higher.
    """
    errors = np.square(np.clip(rates / level, -0.25, 1.25)[:, None] - [0, 1])
    switch = _SWITCH_COST * max(1.0, (0.4 / level) ** 2)
    costs, came_from = np.zeros(2), np.zeros((len(rates), 2), int)
    for k, error in enumerate(errors):
        options = costs + switch * (1 - np.eye(2))
        came_from[k], costs = options.argmin(axis=1), options.min(axis=1) + error
    states = [int(costs.argmin())]
    for choices in came_from[:0:-1]:
        states.append(choices[states[-1]])
    marked = np.array(states[::-1], bool)
    return marked if marked.any() else rates >= min(level / 2, rates.max())


@dataclass(frozen=True)
class Payload:
    """What was hidden. `rate` holds within the `marked` segments."""

    scheme: str | None
    rate: float
    marked: np.ndarray


def locate(scorer: Scorer, evidence: np.ndarray, sample: Sample | None = None) -> Payload:
    """Name the scheme and mark its segments, for a scorer with a head."""
    odds, rates = scorer.outputs(scorer.search(evidence, sample)[1][None])
    scheme, sums = int(odds.argmax()), np.add.reduceat(evidence, segment_starts(evidence, sample))
    active = sums[:, UNITS] > 0
    marked = np.zeros(len(sums), bool)
    for _ in range(2):  # the worst window overstates the rate; the marked segments correct it
        level = float(np.clip(rates[0, scheme], 0.05, 1))
        marked[active] = mark(scorer.outputs(sums[active])[1][:, scheme], level)
        rates = scorer.outputs(total := sums[marked].sum(axis=0, keepdims=True))[1]
    rate = rates[0, scheme]
    if columns := scorer.rate_ratios.get(scorer.schemes[scheme]):
        # The ratio is the more exact, but falls far short under another pairing.
        moved, at_rate_1 = total[0, columns]
        rate = moved / at_rate_1 if moved > 0.65 * rate * at_rate_1 > 0 else rate
    return Payload(scorer.schemes[scheme], float(np.clip(rate, 0.01, 1)), marked)
