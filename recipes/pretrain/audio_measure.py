"""Measure a shipped audio model on the test recordings, with `scan`'s own scoring.

python -m keras_steg.recipes.pretrain.audio_measure larxnet|carrier_net CORPUS WORK
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from keras_steg.detect.audio_windows import Scorer, locate
from keras_steg.detect.checks.audio_network import FEWEST_UNITS, scorer_of, sounding_frames
from keras_steg.detect.folder import ModelFolder
from keras_steg.features.grid import SCHEMES
from keras_steg.features.units import UNIT_FRAMES
from keras_steg.training.metrics import share

from ..provenance import RESULTS, record
from .audio_conditions import CELLS
from .audio_corpus import DESCRIPTION, SEED, Clip, read_index
from .audio_evidence import Table, in_unit_test, read_evidence

Tally = dict[str, dict[str, list[tuple[bool, str]]]]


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
                named["scheme right"][condition].append(
                    (SCHEMES[finding.scheme] == scheme, clip.recording)
                )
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
        (label, table[clip.file, how][table[clip.file, how][:, 0] > 0], clip.recording)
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


def measure(name: str, corpus: Path, work: Path) -> None:
    folder, table = ModelFolder.open(name), read_evidence(work, name)
    clips = {clip.file: clip for clip in read_index(corpus)}
    result = {"model": folder.identity, "units": unit_accuracy(scorer_of(folder), clips, table)}
    record(
        RESULTS / "audio" / f"{name}.json",
        result | verdicts(folder, clips, table),
        command=f"python -m {__spec__.name} {name} CORPUS WORK",
        data=DESCRIPTION,
        seed=SEED,
    )


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
