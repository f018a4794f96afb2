"""Values that changed after the encoder had chosen their codebooks."""

import math
from dataclasses import replace

import numpy as np

from keras_steg.containers.survey import Survey
from keras_steg.detect.audio_encoders import ENCODERS, FEWEST_JUDGED, Breaks
from keras_steg.detect.audio_track import AudioTrack
from keras_steg.detect.check import Case, Check, Finding, Outcome
from keras_steg.detect.checks.audio_network import with_payload

EXAMPLES = 3
SAMPLE_FRAMES = 450
BREAKS_A_DAMAGED_FRAME = 2  # damage that still parses changes values, as embedding does
USUAL_RATE = 0.0005  # each factor of ten below it allows one more break


def allowance(breaks: Breaks, damaged: float, false_alarm_rate: float) -> int:
    """How many breaks an innocent track may have. One may be a flipped bit."""
    slips = max((ENCODERS[number].slips for number in np.unique(breaks.encoders)), default=0)
    stricter = max(math.ceil(math.log10(USUAL_RATE / false_alarm_rate)), 0)
    return 1 + int(slips * breaks.judged) + math.ceil(BREAKS_A_DAMAGED_FRAME * damaged) + stricter


def run(case: Case[AudioTrack]) -> Outcome:
    """The score is the number of channels, over all frames, that break a rule."""
    reading = case.subject.reading(case.folder)
    survey, breaks = reading.survey, reading.breaks
    if breaks.judged < FEWEST_JUDGED:
        return Outcome(reason="too little sound, or an encoder whose codebook rules are unknown")
    allowed = allowance(breaks, survey.expected - survey.intact, case.false_alarm_rate)
    outcome = Outcome(score=len(breaks), threshold=allowed)
    return _explained(outcome, case.subject, survey, breaks) if len(breaks) > allowed else outcome


def _explained(outcome: Outcome, track: AudioTrack, survey: Survey, breaks: Breaks) -> Outcome:
    """Add findings and an estimate, both from the stretch where breaks lie thickest."""
    from keras_steg.detect.audio_breaks import Break, estimate

    thickest = breaks.thickest(SAMPLE_FRAMES)
    start, sample = next(track.excerpts([thickest]))
    inside = np.flatnonzero((breaks.frames >= start) & (breaks.frames < start + len(sample)))

    encoder = ENCODERS[np.bincount(breaks.encoders[inside]).argmax()]
    begin, end = survey.seconds(breaks.frames[[0, -1]] + [0, 1])
    findings = [
        Finding(
            f"the encoder {encoder.method}, but {len(breaks):,} of the {breaks.judged:,} channels "
            "in its frames break that rule",
            f"{begin:.1f} to {end:.1f} s",
        )
    ]
    for at in inside[:EXAMPLES]:
        frame, channel = breaks.frames[at], breaks.channels[at]
        found = Break.of(sample, frame - start, channel, int(breaks.rules[at]))
        group = "" if found.window is None else f", from short window {found.window}"
        place = f"frame {frame} at {survey.seconds(frame):.2f} s, channel {channel}{group}"
        findings.append(Finding(str(found), place))
    outcome = replace(outcome, findings=tuple(findings))

    if (guess := estimate(sample, encoder)) is None:
        return outcome
    samples = len(breaks) / len(inside)
    rate = min(guess.rate * samples * len(sample) / survey.frames, 1)
    return with_payload(outcome, guess.scheme, rate, guess.bits * samples)


CHECK = Check(
    "codebooks", run, weight=0.1, looks_for="values changed after their codebooks were chosen"
)
