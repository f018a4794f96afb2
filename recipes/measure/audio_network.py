"""Measure an audio model's network alone on the test recordings, with `scan`'s own scoring.

python -m keras_steg.recipes.measure.audio_network MODEL WORK/clips
"""

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from keras_steg.aac.stream import Frames, Stream
from keras_steg.containers.source import open_stream
from keras_steg.detect.audio_evidence import gather, network_of
from keras_steg.detect.audio_windows import Scorer, locate, scorer_of
from keras_steg.detect.checks.audio_network import FEWEST_UNITS, sounding_frames
from keras_steg.detect.folder import ModelFolder
from keras_steg.features.columns import UNITS
from keras_steg.features.units import UNIT_FRAMES
from keras_steg.progress import track
from keras_steg.training.metrics import share

from ..pretrain.audio_corpus import DESCRIPTION, SEED, Clip, read_index
from ..provenance import RESULTS, record
from .audio_conditions import CELLS, conditions, song_conditions

SONG_SECONDS = 170
SOME = [cell for cell in CELLS if cell.endswith((" 0.3", " 1.0"))]
Table = dict[tuple[str, str], np.ndarray]  # the evidence, by clip file and condition
Tally = dict[str, dict[str, list[tuple[bool, str]]]]


def is_first(clip: Clip) -> bool:
    """Each recording has one such standard clip, from an encoder drawn at random."""
    return clip.file.endswith("-0-standard.aac")


def _rank(clip: Clip) -> float:
    """From 0 to 1, for taking a share of the recordings."""
    return zlib.crc32(clip.recording.encode()) / 2**32


def in_unit_test(clip: Clip) -> bool:
    """The clips on whose units the networks are compared."""
    return is_first(clip) and _rank(clip) < (0.5 if clip.split == "test" else 0.2)


def _versions(clip: Clip, stream: Stream) -> Iterator[tuple[str, Frames]]:
    rng, chosen = np.random.default_rng([SEED, zlib.crc32(clip.file.encode())]), {}
    if clip.split == "calibration":
        chosen = {name: conditions()[name] for name in CELLS}
    elif clip.role == "long":
        if len(stream) * 1024 >= SONG_SECONDS * stream.sample_rate:
            chosen = song_conditions(stream.sample_rate)
    elif is_first(clip):
        chosen = conditions()
    elif clip.role != "standard" and _rank(clip) < 0.5:
        chosen = {name: conditions()[name] for name in SOME}
    cover = stream.parse()
    for name, condition in ({"cover": conditions()["cover"]} | chosen).items():
        yield name, condition(cover, rng)


def evidence_of(folder: ModelFolder, corpus: Path, clips: Iterable[Clip]) -> Table:
    """Of the test clips, and of the calibration clips that set the units' cut-offs."""
    table, view = {}, folder.audio_architecture.view
    for clip in track(clips, "clips"):
        if clip.split == "test" or (clip.split == "calibration" and in_unit_test(clip)):
            for name, frames in _versions(clip, open_stream(corpus / clip.file)):
                if (evidence := gather([frames], view, network_of(folder)))[:, UNITS].any():
                    table[clip.file, name] = evidence
    return table


def _cases(
    clip: Clip, condition: str, evidence: np.ndarray
) -> Iterator[tuple[list[str], np.ndarray]]:
    """The stretches of a clip to scan, each with the rows of the result that it counts in."""
    if clip.role == "long":
        yield ["whole songs"], evidence
        if condition == "cover":
            yield ["1 min"], evidence[:104]
        return
    groups = [f"10 s, {clip.role}", *["10 s, speech"] * clip.speech]
    yield groups + [f"10 s, standard, {clip.encoder}"] * (clip.role == "standard"), evidence
    if condition == "cover":
        yield ["5 s"], evidence[:9]


def verdicts(folder: ModelFolder, clips: dict[str, Clip], table: Table) -> dict[str, Any]:
    """The share of files flagged, and for found files how well scheme and rate are named.

    A file that is inconclusive counts as not flagged.
    """
    scorer = scorer_of(folder)
    flagged: Tally = defaultdict(lambda: defaultdict(list))
    named: Tally = defaultdict(lambda: defaultdict(list))
    for (file, condition), whole in table.items():
        if (clip := clips[file]).split != "test":
            continue
        for groups, evidence in _cases(clip, condition, whole):
            length = sounding_frames(evidence)
            judged = length >= FEWEST_UNITS * UNIT_FRAMES
            found = judged and scorer.search(evidence)[0] > folder.thresholds.at(length)
            for group in groups:
                flagged[group][condition].append((found, clip.recording))
            if found and scorer.head and condition in CELLS and clip.role == "standard":
                (scheme, rate), finding = condition.split(), locate(scorer, evidence)
                estimate = finding.rate * finding.marked.mean()
                named["scheme right"][condition].append((finding.scheme == scheme, clip.recording))
                named["rate within 0.1"][condition].append(
                    (abs(estimate - float(rate)) <= 0.1, clip.recording)
                )
    return {"flagged": _shares(flagged), "found files": _shares(named)}


def _shares(tally: Tally) -> dict[str, Any]:
    return {
        group: {name: share(*zip(*hits, strict=True)) for name, hits in sorted(rows.items())}
        for group, rows in sorted(tally.items())
    }


def _units(scorer: Scorer, clips: list[Clip], table: Table, cell: str) -> tuple[np.ndarray, ...]:
    """The labels, scores and recordings of a cell's units."""
    parts = [
        (label, table[clip.file, how][table[clip.file, how][:, UNITS] > 0], clip.recording)
        for clip in clips
        if (clip.file, cell) in table and (clip.file, "cover") in table
        for label, how in enumerate(("cover", cell))
    ]
    labels, rows, groups = zip(*parts, strict=True)
    sizes = [len(row) for row in rows]
    return np.repeat(labels, sizes), scorer.scores(np.concatenate(rows)), np.repeat(groups, sizes)


def unit_accuracy(scorer: Scorer, clips: dict[str, Clip], table: Table) -> dict[str, Any]:
    """The paper's measure. Each cell's cut-off is the best one on the calibration recordings."""
    calibration, test = (
        [c for c in clips.values() if c.split == s and in_unit_test(c)]
        for s in ("calibration", "test")
    )
    cells = {}
    for cell in CELLS:
        false_alarms, detections, cuts = roc_curve(*_units(scorer, calibration, table, cell)[:2])
        labels, scores, groups = _units(scorer, test, table, cell)
        cells[cell] = share(
            (scores >= cuts[np.argmax(detections - false_alarms)]) == labels, groups
        )
    return {"cells": cells, "mean_error": 1 - float(np.mean([c["value"] for c in cells.values()]))}


def measure(name: str, corpus: Path) -> None:
    folder, clips = ModelFolder.open(name), {clip.file: clip for clip in read_index(corpus)}
    table, name = evidence_of(folder, corpus, clips.values()), folder.config["name"]
    result = {"model": folder.identity, "units": unit_accuracy(scorer_of(folder), clips, table)}
    record(
        RESULTS / "audio" / f"{name}.json",
        result | verdicts(folder, clips, table),
        command=f"python -m {__spec__.name} {name} WORK/clips",
        data=DESCRIPTION,
        seed=SEED,
    )


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2]))
