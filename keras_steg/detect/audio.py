"""The verdict on an AAC file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from keras_steg.aac.stream import Frames, Stream
from keras_steg.aac.syntax import FRAME, STATUS
from keras_steg.detect.audio_evidence import chunks, gather
from keras_steg.detect.audio_windows import HEAD, SEGMENT_UNITS, Scorer, locate, segment_sums
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult
from keras_steg.detect.runtime import Runtime
from keras_steg.features.units import UNIT_FRAMES
from keras_steg.features.views import view_of
from keras_steg.stego.audio import scheme_named

DEFAULT_MODEL = "carrier_net"
FEWEST_UNITS = 2
SEGMENT_FRAMES = SEGMENT_UNITS * UNIT_FRAMES


def read(path: Path, column: str | None = None) -> Stream:
    """Open the AAC track. `column` is for text tables, and means nothing here."""
    return Stream.open(path)


@lru_cache(maxsize=4)
def scorer_of(folder: ModelFolder) -> Scorer:
    has_head = HEAD in folder.config.get("assets", ())
    return Scorer(folder.config["windows"], Runtime(folder.file(HEAD)) if has_head else None)


def sounding_frames(evidence: np.ndarray) -> int:
    """A file's length, as thresholds count it."""
    return UNIT_FRAMES * int(np.count_nonzero(evidence[:, 0]))


def judge(stream: Stream, folder: ModelFolder, false_alarm_rate: float) -> ScanResult:
    reports = []

    def parts() -> Iterator[tuple[int, Frames]]:
        for start, frames in chunks(stream):
            reports.append(frames.reports)
            yield start, frames

    evidence = gather(parts(), view_of(folder.architecture), folder.runtime.map)
    report, length = np.concatenate(reports), sounding_frames(evidence)
    analysed, notes = float(np.mean(report[:, STATUS] == 0)), tuple(stream.notes(report))
    result = ScanResult(verdict="inconclusive", analysed=analysed, notes=notes)
    if len(stream) < FEWEST_UNITS * UNIT_FRAMES:
        needed = FEWEST_UNITS * UNIT_FRAMES
        return replace(result, reason=f"too short: {len(stream)} frames, and {needed} are needed")
    if length < FEWEST_UNITS * UNIT_FRAMES:
        return replace(result, reason="silence, or too little sound to judge")

    scorer, sums = scorer_of(folder), segment_sums(evidence)
    score, threshold = scorer.search(evidence)[0], folder.thresholds.at(length, false_alarm_rate)
    notes += folder.thresholds.notes(false_alarm_rate)
    result = replace(result, score=round(score, 4), threshold=round(threshold, 4), notes=notes)
    bounds = np.array([*range(0, len(sums) * SEGMENT_FRAMES, SEGMENT_FRAMES), len(stream)])
    marked = np.zeros(len(sums), bool)
    if round(score, 4) > round(threshold, 4):
        result = replace(result, verdict="stego")
        if scorer.head:
            found = locate(scorer, evidence)
            marked = found.marked
            if scheme := folder.config["schemes"][found.scheme]:
                result = _with_payload(result, stream, scheme, found.rate, bounds, marked)
    elif analysed < 0.5:
        result = replace(result, reason="most of the frames are damaged")
    else:
        result = replace(result, verdict="clean")

    times, active = np.round(bounds * FRAME / stream.sample_rate, 3).tolist(), sums[:, 0] > 0
    segments = (
        {
            "start": times[k],
            "end": times[k + 1],
            "score": round(value, 3),
            "marked": bool(marked[k]),
        }
        for k, value in zip(
            np.flatnonzero(active), scorer.scores(sums[active]).tolist(), strict=True
        )
    )
    return replace(result, segments=tuple(segments))


def _with_payload(
    result: ScanResult,
    stream: Stream,
    name: str,
    rate: float,
    bounds: np.ndarray,
    marked: np.ndarray,
) -> ScanResult:
    """Add the scheme, the hidden bytes, and the rate over the whole file's carriers."""
    scheme = scheme_named(name)
    spans = zip(bounds[:-1], bounds[1:], strict=True)
    capacities = np.array([scheme.capacity_bits(stream.parse(a, b)) for a, b in spans])
    bits = rate * int(capacities[marked].sum())
    overall = float(f"{bits / max(capacities.sum(), 1):.2g}")
    return replace(result, scheme=name, rate=overall, hidden_bytes=int(float(f"{bits / 8:.2g}")))
