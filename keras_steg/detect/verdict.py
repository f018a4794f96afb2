"""From a list of checks to one verdict. This is where the false-alarm rate is shared out."""

from collections.abc import Sequence
from dataclasses import asdict

from keras_steg.detect.check import Case, Check, Outcome, Subject
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult, Verdict


def share_out(false_alarm_rate: float, weights: Sequence[float]) -> list[float]:
    """Rates that add up to the given one, so that it holds however the tests are correlated."""
    total = sum(weights)
    return [false_alarm_rate * weight / total for weight in weights]


def run_checks(
    checks: Sequence[Check[Subject]], subject: Subject, folder: ModelFolder, false_alarm_rate: float
) -> ScanResult:
    """Run the checks in their order. Any finding makes the verdict `stego`."""
    outcomes: dict[str, Outcome] = {}
    rates = share_out(false_alarm_rate, [check.weight for check in checks])
    for check, rate in zip(checks, rates, strict=True):
        outcomes[check.name] = check.run(Case(subject, folder, rate, dict(outcomes)))
    (main,) = (outcomes[check.name] for check in checks if check.clears)
    return _joined(outcomes, main)


def _joined(outcomes: dict[str, Outcome], main: Outcome) -> ScanResult:
    """The score is that of the `main` check, unless only others found something."""
    alarms = [outcome for outcome in (main, *outcomes.values()) if outcome.findings]
    verdict: Verdict = "stego" if alarms else "inconclusive" if main.reason else "clean"
    deciding = alarms[0] if alarms else main
    naming = next((outcome for outcome in alarms if outcome.scheme), deciding)
    return ScanResult(
        verdict=verdict,
        score=deciding.score,
        threshold=deciding.threshold,
        scheme=naming.scheme,
        rate=naming.rate,
        hidden_bytes=naming.hidden_bytes,
        reason=None if alarms else main.reason,
        segments=main.segments,
        analysed=main.analysed,
        findings=tuple(
            {"check": name, **asdict(finding)}
            for name, outcome in outcomes.items()
            for finding in outcome.findings
        ),
        checks=tuple(name for name, outcome in outcomes.items() if not outcome.reason),
        notes=tuple(dict.fromkeys(note for one in outcomes.values() for note in one.notes)),
    )
