"""The verdict on an AAC file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.containers.source import count_tracks, pieces
from keras_steg.containers.stretches import stretches
from keras_steg.containers.survey import Survey
from keras_steg.detect.audio_evidence import Network, chunks, gather
from keras_steg.detect.audio_windows import SEGMENT_UNITS, Scorer, locate, segment_sums
from keras_steg.detect.folder import HEAD, ModelFolder
from keras_steg.detect.result import ScanResult, Verdict
from keras_steg.errors import InputError, naming
from keras_steg.features.units import UNIT_FRAMES, unit_starts
from keras_steg.features.views import View, view_of
from keras_steg.stego.audio import scheme_named

DEFAULT_MODEL = "carrier_net"
FEWEST_UNITS = 2


@dataclass(frozen=True)
class AudioTrack:
    """The `number`-th AAC track of a file, from 0. It is read anew, in pieces, for each pass."""

    path: Path
    number: int = 0

    def chunks(self, survey: Survey) -> Iterator[tuple[int, Frames]]:
        with naming(self.path):
            yield from chunks(stretches(pieces(self.path, self.number), survey))

    def evidence(self, view: View, network: Network) -> tuple[np.ndarray, np.ndarray, Survey]:
        """The evidence, the first frame of each of its rows, and what reading came across."""
        survey, starts = Survey(), []

        def parts() -> Iterator[Frames]:
            for start, frames in self.chunks(survey):
                starts.append(start + unit_starts(len(frames)))
                yield frames

        return gather(parts(), view, network), np.concatenate(starts), survey


def read(path: Path, column: str | None = None) -> list[AudioTrack]:
    """The file's AAC tracks. `column` is for text tables, and means nothing here."""
    return [AudioTrack(path, number) for number in range(count_tracks(path))]


@lru_cache(maxsize=4)
def scorer_of(folder: ModelFolder) -> Scorer:
    head = folder.run(HEAD) if HEAD in folder.config.get("assets", ()) else None
    return Scorer(folder.config["windows"], head, bool(folder.config.get("census_scales")))


def sounding_frames(evidence: np.ndarray) -> int:
    """A file's length, as thresholds count it."""
    return UNIT_FRAMES * int(np.count_nonzero(evidence[:, 0]))


def judge(tracks: list[AudioTrack], folder: ModelFolder, false_alarm_rate: float) -> ScanResult:
    """The verdict on the most suspicious track. The tracks share the false-alarm rate."""
    if len(tracks) == 1:
        return _judge_track(tracks[0], folder, false_alarm_rate)
    results, errors = [], []
    for track in tracks:
        try:
            results.append(_judge_track(track, folder, false_alarm_rate / len(tracks)))
        except InputError as error:
            if error.path != track.path:  # the model's fault
                raise
            errors.append(error)
            results.append(ScanResult(verdict="error", reason=error.cause, analysed=0.0))
    if len(errors) == len(tracks):
        raise errors[0]
    worst, numbered = max(results, key=lambda result: result.suspicion), list(enumerate(results, 1))
    notes = [f"has {len(tracks)} AAC tracks; the verdict is track {results.index(worst) + 1}'s"]
    notes += [f"track {k}: {note}" for k, r in numbered for note in (r.reason, *r.notes) if note]
    return replace(
        worst,
        segments=tuple({"track": k, **segment} for k, r in numbered for segment in r.segments),
        analysed=sum(result.analysed or 0 for result in results) / len(results),
        notes=tuple(notes),
    )


def _judge_track(track: AudioTrack, folder: ModelFolder, false_alarm_rate: float) -> ScanResult:
    evidence, starts, survey = track.evidence(view_of(folder.architecture), folder.runtime.map)
    analysed, notes = survey.intact / survey.expected, tuple(survey.notes())
    result = ScanResult(verdict="inconclusive", analysed=analysed, notes=notes)
    length, needed = sounding_frames(evidence), FEWEST_UNITS * UNIT_FRAMES
    if survey.frames < needed:
        return replace(result, reason=f"too short: {survey.frames} frames, and {needed} are needed")
    if 2 * survey.intact < survey.frames:
        return replace(result, reason="most of the frames are damaged")
    if length < needed:
        return replace(result, reason="silence, or too little sound to judge")

    scorer, sums = scorer_of(folder), segment_sums(evidence)
    score = round(scorer.search(evidence)[0], 4)
    threshold = round(folder.thresholds.at(length, false_alarm_rate), 4)
    notes += folder.thresholds.notes(false_alarm_rate)
    verdict: Verdict = "stego" if score > threshold else "clean"
    result = replace(result, verdict=verdict, score=score, threshold=threshold, notes=notes)
    bounds = np.append(starts[::SEGMENT_UNITS][: len(sums)], survey.frames)
    marked = np.zeros(len(sums), bool)
    if verdict == "stego" and scorer.head:
        found = locate(scorer, evidence)
        marked = found.marked
        if scheme := folder.config["schemes"][found.scheme]:
            result = _with_payload(result, track, scheme, found.rate, bounds, marked)

    times, active = survey.seconds(bounds), np.flatnonzero(sums[:, 0])
    segments = (
        {"start": times[k], "end": times[k + 1], "score": round(x, 3), "marked": bool(marked[k])}
        for k, x in zip(active, scorer.scores(sums[active]).tolist(), strict=True)
    )
    return replace(result, segments=tuple(segments))


def _with_payload(
    result: ScanResult,
    track: AudioTrack,
    name: str,
    rate: float,
    bounds: np.ndarray,
    marked: np.ndarray,
) -> ScanResult:
    """Add the scheme, the hidden bytes, and the rate over the whole track's carriers."""
    scheme, capacities = scheme_named(name), np.zeros(len(marked))
    for start, frames in track.chunks(Survey()):
        for at in range(0, len(frames), UNIT_FRAMES):
            segment = np.searchsorted(bounds[1:-1], start + at, "right")
            capacities[segment] += scheme.capacity_bits(frames[at : at + UNIT_FRAMES])
    bits = rate * capacities[marked].sum()
    overall = float(f"{bits / max(capacities.sum(), 1):.2g}")
    return replace(result, scheme=name, rate=overall, hidden_bytes=int(float(f"{bits / 8:.2g}")))
