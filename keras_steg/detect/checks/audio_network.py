"""The trained network's judgement of a track's coefficients."""

from dataclasses import replace

import numpy as np

from keras_steg.containers.survey import Survey
from keras_steg.detect.audio_encoders import FEWEST_JUDGED, Breaks
from keras_steg.detect.audio_track import AudioTrack
from keras_steg.detect.audio_windows import locate, scorer_of, segment_starts
from keras_steg.detect.check import Case, Check, Finding, Outcome
from keras_steg.detect.folder import ModelFolder
from keras_steg.features.columns import UNITS
from keras_steg.features.units import UNIT_FRAMES
from keras_steg.stego.audio import SCHEMES, scheme_named

FEWEST_UNITS = 2


def sounding_frames(evidence: np.ndarray) -> int:
    """The length of evidence that the network has seen all of, as thresholds count it."""
    return UNIT_FRAMES * int(np.count_nonzero(evidence[:, UNITS]))


def _margin(folder: ModelFolder, breaks: Breaks, worst: np.ndarray) -> float:
    """What a model adds to its threshold where the codebooks speak against its scheme.

    MIN and HCM break codebook rules, unless the tool chooses the books again. They are also what
    a network takes unfamiliar encoders and steady sounds for.
    """
    margin, scorer = folder.config.get("margin", 0.0), scorer_of(folder)
    if not scorer.head or len(breaks) or breaks.judged < FEWEST_JUDGED:
        return 0.0
    scheme = scorer.schemes[int(scorer.outputs(worst[None])[0].argmax())]
    return margin if scheme in ("min", "hcm") else 0.0


def run(case: Case[AudioTrack]) -> Outcome:
    track, folder, rate = case.subject, case.folder, case.false_alarm_rate
    reading = track.reading(folder)
    evidence, sample, survey = reading.evidence, reading.sample, reading.survey
    outcome = Outcome(analysed=survey.intact / survey.expected, notes=tuple(survey.notes()))
    length, needed = reading.length, FEWEST_UNITS * UNIT_FRAMES
    if survey.frames < needed:
        return replace(
            outcome, reason=f"too short: {survey.frames} frames, and {needed} are needed"
        )
    if 2 * survey.intact < survey.frames:
        return replace(outcome, reason="most of the frames are damaged")
    if length < needed:
        return replace(outcome, reason="silence, a steady signal, or too little sound to judge")

    scorer, firsts = scorer_of(folder), segment_starts(evidence, sample)
    (score, worst), sums = scorer.search(evidence, sample), np.add.reduceat(evidence, firsts)
    threshold = folder.thresholds.at(length, rate) + _margin(folder, reading.breaks, worst)
    score, threshold = round(score, 4), round(threshold, 4)
    notes = outcome.notes + folder.thresholds.notes(length, rate)
    outcome = replace(outcome, score=score, threshold=threshold, notes=notes)
    bounds = np.append(reading.starts[firsts], survey.frames)
    times, marked = survey.seconds(bounds), np.zeros(len(sums), bool)
    if score > threshold:
        if scorer.head:
            found = locate(scorer, evidence, sample)
            marked = found.marked
            if found.scheme:
                outcome = _with_capacity(outcome, track, found.scheme, found.rate, bounds, marked)
        outcome = replace(outcome, findings=(_finding(outcome.scheme, times, marked),))

    active = np.flatnonzero(sums[:, UNITS])
    segments = (
        {"start": times[k], "end": times[k + 1], "score": round(x, 3), "marked": bool(marked[k])}
        for k, x in zip(active, scorer.scores(sums[active]).tolist(), strict=True)
    )
    return replace(outcome, segments=tuple(segments))


def _finding(scheme: str | None, times: list[float], marked: np.ndarray) -> Finding:
    cause = f"the {scheme.upper()} scheme" if scheme else "embedding"
    runs = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
    place = ", ".join(f"{times[first]:.1f} to {times[last]:.1f} s" for first, last in runs)
    return Finding(f"the coefficients look changed by {cause}", place or "the whole track")


def with_payload(outcome: Outcome, scheme: str, rate: float, bits: float) -> Outcome:
    """Both figures are estimates, and keep two digits."""
    hidden_bytes = int(float(f"{bits / 8:.2g}"))
    return replace(outcome, scheme=scheme, rate=float(f"{rate:.2g}"), hidden_bytes=hidden_bytes)


def _with_capacity(
    outcome: Outcome,
    track: AudioTrack,
    name: str,
    rate: float,
    bounds: np.ndarray,
    marked: np.ndarray,
) -> Outcome:
    """Add the scheme, the hidden bytes, and the rate over the whole track's carriers."""
    if name not in SCHEMES:  # a user's own, whose carriers cannot be counted here
        return replace(outcome, scheme=name, rate=float(f"{rate * marked.mean():.2g}"))
    scheme, capacities = scheme_named(name), np.zeros(len(marked))
    for start, frames in track.chunks(Survey()):
        for at in range(0, len(frames), UNIT_FRAMES):
            segment = np.searchsorted(bounds[1:-1], start + at, "right")
            capacities[segment] += scheme.capacity_bits(frames[at : at + UNIT_FRAMES])
    bits = rate * capacities[marked].sum()
    return with_payload(outcome, name, bits / max(capacities.sum(), 1), bits)


CHECK = Check("network", run, clears=True, looks_for="embedding in the coefficients")
