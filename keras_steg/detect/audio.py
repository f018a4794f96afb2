"""The verdict on an AAC file."""

from dataclasses import replace
from pathlib import Path

from keras_steg.containers.source import count_tracks
from keras_steg.detect.audio_track import AudioTrack
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult
from keras_steg.detect.verdict import checks_of, run_checks, share_out
from keras_steg.errors import InputError

DEFAULT_MODEL = "carrier_net"
CHECKS = checks_of("audio")


def read(path: Path) -> list[AudioTrack]:
    """The file's AAC tracks."""
    return [AudioTrack(path, number) for number in range(count_tracks(path))]


def judge(tracks: list[AudioTrack], folder: ModelFolder, false_alarm_rate: float) -> ScanResult:
    """The verdict on the most suspicious track. The tracks share the false-alarm rate."""
    if len(tracks) == 1:
        return run_checks(CHECKS, tracks[0], folder, false_alarm_rate)
    results, errors = [], []
    for track, rate in zip(tracks, share_out(false_alarm_rate, [1] * len(tracks)), strict=True):
        try:
            results.append(run_checks(CHECKS, track, folder, rate))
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
        findings=tuple(
            finding | {"place": f"track {k}, {finding['place']}"}
            for k, result in numbered
            for finding in result.findings
        ),
        analysed=sum(result.analysed or 0 for result in results) / len(results),
        notes=tuple(notes),
    )
