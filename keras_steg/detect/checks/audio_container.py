"""Files and ciphertext that are carried where no player looks."""

from keras_steg.detect.audio_track import AudioTrack
from keras_steg.detect.check import Case, Check, Finding, Outcome


def run(case: Case[AudioTrack]) -> Outcome:
    """The score is the number of hidden bytes."""
    payloads = case.subject.survey.payloads()
    size = sum(payload.size for payload in payloads)
    return Outcome(
        score=size,
        threshold=0,
        hidden_bytes=size or None,
        findings=tuple(
            Finding(f"{one.size:,} bytes {one.where} hold {one.what}", one.place)
            for one in payloads
        ),
    )


# It follows rules and has no threshold to set. Its weight reserves room for their mistakes.
CHECK = Check("container_payload", run, weight=0.1, looks_for="a payload in the container")
