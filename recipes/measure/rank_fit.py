"""Fit the rank check's profiles and thresholds, on the validation documents alone.

Thresholds come from scores under profiles that were fitted to the other half of the documents.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from keras_steg.causal.ranks import BANDS, Ranks
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.text import DEFAULT_MODEL
from keras_steg.detect.text_profiles import FILE, Profile, Profiles, certainty
from keras_steg.detect.text_reader import Reader
from keras_steg.detect.text_reading import Reading
from keras_steg.detect.text_scores import word_lists
from keras_steg.detect.text_stretches import telling
from keras_steg.detect.thresholds import Thresholds
from keras_steg.text.document import Document

from ..provenance import record
from . import text_documents
from .rank_cache import CachedReader

SHORTEST_SAMPLE, LONGEST_SAMPLE = 160, 192
HUMAN_SAMPLES, LEARNER_SAMPLES, MACHINE_SAMPLES = 25, 120, 90
SCHEMES = ("block", "flc", "vlc")
# Shorter texts are the starts of samples, and longer ones several samples of one writer.
STARTS, JOINED = (32, 64, 96, LONGEST_SAMPLE), (2, 4, 8)
# Offsets and slopes are piecewise linear over the bands, and the likeliest token has its own.
OFFSET_KNOTS, SLOPE_KNOTS, DECAY = 6, 3, 0.05


@dataclass(frozen=True)
class Sample:
    """The tokens that count, of the start of a document. `places` are theirs in the text."""

    ranks: Ranks
    places: np.ndarray


Samples = dict[str, list[Sample]]


def samples_of(texts: Sequence[str], reader: Reader) -> Iterator[Sample]:
    common = word_lists(ModelFolder.open(DEFAULT_MODEL).path)[1]
    for text in texts:
        reading, tokens, encoded = Reading(common), list[int](), []
        for sentence in reading.sentences(Document.of(text)):
            if sentence.distinct and len(tokens) < SHORTEST_SAMPLE:
                encoded.append(reader.encode(sentence.text))
                tokens += encoded[-1]
        if not reading.reason:
            read = zip(*reader.ranks(tokens[:LONGEST_SAMPLE]), strict=True)
            band, log_masses = map(np.concatenate, read)
            places = np.flatnonzero(telling(encoded)[:LONGEST_SAMPLE])
            yield Sample(Ranks(band[places], log_masses[places]), places)


def sampled(groups: text_documents.Groups, reader: Reader, most: int | None = None) -> Samples:
    return {name: list(islice(samples_of(texts, reader), most)) for name, texts in groups.items()}


def pooled(samples: Samples) -> Samples:
    """The samples of each setting, whichever model wrote them."""
    pools: Samples = defaultdict(list)
    for name, group in samples.items():
        pools[_setting(name)] += group
    return pools


def _setting(name: str) -> str:
    return text_documents.as_written(name).rpartition("/")[2]


def _basis(knots: int) -> np.ndarray:
    bands, places = np.linspace(0, 1, len(BANDS)), np.linspace(0, 1, knots)
    return np.column_stack(
        [bands == 0, *(np.interp(bands, places, unit) for unit in np.eye(knots))]
    )


def fit(samples: Sequence[Sample], usual: np.ndarray) -> tuple[list[float], list[float], float]:
    """The slopes, offsets and doubt of greatest likelihood. `usual` are the mean log masses."""
    band, log_masses = map(np.concatenate, zip(*(s.ranks for s in samples), strict=True))
    came, centred, sure = np.eye(len(BANDS))[band], log_masses - usual, certainty(log_masses)
    offsets, slopes = _basis(OFFSET_KNOTS), _basis(SLOPE_KNOTS)

    def parts(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        offset, slope, doubt = np.split(weights, [offsets.shape[1], -1])
        return offsets @ offset, slopes @ slope, doubt.item()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        offset, slope, doubt = parts(weights)
        logs = log_softmax(log_masses + offset + centred * slope - sure * doubt, axis=1)
        errors = np.exp(logs) - came
        by_band = errors.sum(axis=0) @ offsets, (errors * centred).sum(axis=0) @ slopes
        gradient = np.hstack([*by_band, -(errors * sure).sum()])
        return DECAY * weights @ weights - (logs * came).sum(), gradient + 2 * DECAY * weights

    start = np.zeros(offsets.shape[1] + slopes.shape[1] + 1)
    offset, slope, doubt = parts(minimize(loss, start, jac=True, method="L-BFGS-B").x)
    offset -= slope * usual
    return (1 + slope).round(4).tolist(), offset.round(4).tolist(), round(doubt, 4)


def fitted(samples: Samples, bits: dict[str, float], part: slice) -> Profiles:
    """A profile for each group, from that part of its samples. Codes are those with `bits`."""
    everything = [sample.ranks.log_masses for group in samples.values() for sample in group[part]]
    usual = np.concatenate(everything).mean(axis=0)
    profiles = [Profile("the reader itself", [1.0] * len(BANDS), [0.0] * len(BANDS))]
    for name, group in samples.items():
        scheme = text_documents.scheme_of(text_documents.as_written(name)) if name in bits else None
        profiles.append(Profile(name, *fit(group[part], usual), scheme, bits.get(name, 0.0)))
    return Profiles(profiles)


def held_out_scores(
    groups: Samples, halves: Sequence[Profiles], rng: np.random.Generator
) -> dict[int, list[float]]:
    """By about how many tokens. `halves[k]` was fitted without the samples `k::2`."""
    scores: dict[int, list[float]] = defaultdict(list)
    for group in groups.values():
        for half, profiles in enumerate(halves):
            evidence = [(s.places, profiles.evidence(s.ranks)) for s in group[half::2]]
            for size in STARTS:
                sums = np.array([rows[places < size].sum(axis=0) for places, rows in evidence])
                scores[min(size, SHORTEST_SAMPLE)] += profiles.score(sums).tolist()
            for count in (count for count in JOINED if count <= len(sums)):
                joined = np.array([rng.permutation(sums)[:count].sum(axis=0) for _ in sums])
                scores[count * SHORTEST_SAMPLE] += profiles.score(joined).tolist()
    return scores


def bits_a_token(work: Path) -> dict[str, float]:
    bits = defaultdict(list)
    for name, written in text_documents.generated_records(work, "validation", "*codes", 150):
        if text_documents.scheme_of(name) in SCHEMES:
            for group in (name, _setting(name)):
                bits[group].append(written["bits"] / 150)
    return {name: round(float(np.mean(values)), 2) for name, values in bits.items()}


@click.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
def main(work: Path) -> None:
    """Rewrite the package's `text_profiles.json`. `text_documents.py` says what WORK holds."""
    reader, bits, rng = CachedReader(work), bits_a_token(work), np.random.default_rng(0)
    genres = text_documents.human(work, "validation")
    human = sampled({"learners": genres.pop("learners")}, reader, LEARNER_SAMPLES)
    human |= sampled(genres, reader, HUMAN_SAMPLES)
    machine = sampled(text_documents.machine(work, "validation"), reader, MACHINE_SAMPLES)
    samplers = sampled(text_documents.generated(work, "validation", "samplers", 150), reader)
    texts = text_documents.generated(work, "validation", "*codes", 150)
    codes = sampled({name: group for name, group in texts.items() if name in bits}, reader)
    samples = codes | pooled(codes) | human | machine | samplers | pooled(samplers)
    halves = [fitted(samples, bits, slice(1 - half, None, 2)) for half in (0, 1)]
    result = {
        "reader": reader.name,
        "profiles": [asdict(profile) for profile in fitted(samples, bits, slice(None)).all],
        "human": Thresholds.calibrate(held_out_scores(human, halves, rng)).to_json(),
        "machine": Thresholds.calibrate(held_out_scores(machine, halves, rng)).to_json(),
        "documents": {name: len(group) for name, group in samples.items()},
    }
    command = "python -m keras_steg.recipes.measure.rank_fit WORK"
    record(FILE, result, command=command, data="validation documents of text_documents.py", seed=0)


if __name__ == "__main__":
    main()
