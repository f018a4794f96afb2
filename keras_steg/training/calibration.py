"""Thresholds from files that are known to be clean."""

import math
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from keras_steg.detect import text_scores as text
from keras_steg.detect.audio_windows import Scorer
from keras_steg.detect.checks import audio_network as audio
from keras_steg.detect.folder import TFLITE, WEIGHTS, ModelFolder, write_config
from keras_steg.detect.scan import walk
from keras_steg.detect.text_reading import Reading
from keras_steg.detect.thresholds import Tail, Thresholds, require_rate
from keras_steg.errors import InputError, WrongKindError
from keras_steg.features.units import UNIT_FRAMES
from keras_steg.features.views import view_of
from keras_steg.files import atomic_folder, require_vacant, sha256_of
from keras_steg.progress import console, track
from keras_steg.readers.formats import longest_text, medium_of
from keras_steg.report.words import printable

AUDIO_UNITS = (audio.FEWEST_UNITS, 4, 9, 18, 50, 104, 260)  # 1 s to 2.5 minutes at 44.1 kHz
TEXT_SENTENCES = (3, 5, 10, 20, 50, 100)
_STRETCHES = 4
ByLength = dict[int, list[float]]


def files_needed(false_alarm_rate: float) -> int:
    """With so many, a rate above this one is at most 5% likely to go unseen."""
    return math.ceil(round(3 / false_alarm_rate, 6))


def _stretches(count: int, length: int) -> list[slice]:
    """A cover gives only a few stretches of a length, so that long ones do not drown the rest."""
    starts = np.linspace(0, max(count - length, 0), min(count // length, _STRETCHES)).astype(int)
    return [slice(start, start + length) for start in starts]


def audio_scores(scorer: Scorer, evidence: np.ndarray) -> ByLength:
    """One cover's scores at every length that it reaches, in frames."""
    rows = evidence[evidence[:, 0] > 0]
    return {
        UNIT_FRAMES * units: [scorer.search(rows[part])[0] for part in _stretches(len(rows), units)]
        for units in AUDIO_UNITS
        if units <= len(rows)
    }


class _Cover(NamedTuple):
    """A file's length and score as `scan` sees them, and the scores of its stretches."""

    length: int
    score: float
    stretches: ByLength


def _audio_cover(path: Path, folder: ModelFolder) -> _Cover:
    scorer, view = audio.scorer_of(folder), view_of(folder.architecture)
    evidence = audio.AudioTrack(path).evidence(view, folder.runtime.map)[0]
    if not (stretches := audio_scores(scorer, evidence)):
        raise InputError("has too little sound")
    return _Cover(audio.sounding_frames(evidence), scorer.search(evidence)[0], stretches)


def _text_cover(path: Path, folder: ModelFolder, column: str | None) -> _Cover:
    reading = Reading(text.word_lists(folder.path)[1])
    with longest_text(path, column) as document:
        found = text.scored(document, folder, reading)
        rows = np.array([(score, len(s.words)) for s, score in found if s.distinct])
    if reading.reason:
        raise InputError(reading.reason)
    stretches = {
        size: [text.document_score(*rows[part].T) for part in _stretches(len(rows), size)]
        for size in TEXT_SENTENCES
        if size <= len(rows)
    }
    return _Cover(len(rows), text.document_score(*rows.T), stretches)


def _covers(paths: list[Path], folder: ModelFolder, column: str | None) -> Iterator[_Cover]:
    """Copies count once. Files that get no verdict are named and left out."""
    seen = set()
    for path in track(paths, "scoring"):
        try:
            if (digest := sha256_of(path)) in seen:
                raise InputError("is a copy of another file")
            seen.add(digest)
            is_audio = folder.kind == "audio"
            yield _audio_cover(path, folder) if is_audio else _text_cover(path, folder, column)
        except WrongKindError:
            continue
        except (InputError, OSError) as error:
            console.print(printable(f"left out {path}: {getattr(error, 'cause', error)}"))


def _of_medium(paths: Iterable[str], kind: str) -> Iterator[Path]:
    for name, _ in walk(paths):
        try:
            if medium_of(Path(name)) == kind:
                yield Path(name)
        except WrongKindError:
            continue
        except OSError as error:
            console.print(printable(f"left out {name}: {error.strerror}"))


def _require_enough(count: int, kind: str, rate: float) -> None:
    if count < files_needed(rate):
        enough_for = (
            f"; these are enough for {math.ceil(3000 / count) / 1000:g}" if count >= 15 else ""
        )
        raise InputError(
            f"{count} usable {kind} files are too few: a false-alarm rate of {rate:g} takes "
            f"{files_needed(rate)}{enough_for}"
        )


def _raised(tails: Iterable[Tail], rise: float) -> list[Tail]:
    return [replace(tail, scores=[x + max(rise, 0) for x in tail.scores]) for tail in tails]


def _thresholds(covers: list[_Cover], old: Thresholds, rate: float) -> Thresholds:
    by_length = defaultdict(list)
    for cover in covers:
        for length, scores in cover.stretches.items():
            by_length[length].append(scores)
    enough = {k: np.concatenate(v) for k, v in by_length.items() if len(v) >= files_needed(rate)}
    new, longest = Thresholds.calibrate(enough), max(enough)
    # Where too few files reach, the old thresholds rise by as much as the longest new one did.
    rise = new.at(longest, rate) - old.at(longest, rate)
    new = Thresholds(new.tails + _raised((t for t in old.tails if t.length > longest), rise))
    # Whole files lie between those lengths, and must keep the promise too.
    excess = Thresholds.calibrate({1: [c.score - new.at(c.length, rate) for c in covers]})
    return Thresholds(_raised(new.tails, excess.at(1, rate)), len(covers))


def calibrate(
    model: str | Path,
    covers: Iterable[str],
    out: Path,
    false_alarm_rate: float,
    column: str | None = None,
) -> ModelFolder:
    """Write a copy of `model` to `out`, with thresholds from clean files and folders.

    Each file must come from a recording or document of its own.
    """
    require_rate(false_alarm_rate)
    require_vacant(out)
    folder = ModelFolder.open(model)
    paths = list(_of_medium(covers, folder.kind))
    _require_enough(len(paths), folder.kind, false_alarm_rate)
    scored = list(_covers(paths, folder, column))
    _require_enough(len(scored), folder.kind, false_alarm_rate)
    config = folder.config | {
        "name": out.resolve().name,
        "thresholds": _thresholds(scored, folder.thresholds, false_alarm_rate).to_json(),
        "calibration": {"from": folder.identity, "false_alarm_rate": false_alarm_rate},
    }
    with atomic_folder(out) as directory:
        weights = [WEIGHTS] * (folder.path / WEIGHTS).exists()
        for name in (TFLITE, *weights, *config.get("assets", ())):
            shutil.copyfile(folder.file(name), directory / name)
        write_config(directory, **config)
    return ModelFolder.open(out)
