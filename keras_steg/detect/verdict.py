"""From a list of checks to one verdict. This is where the false-alarm rate is shared out."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from keras_steg.catalogue import Catalogue
from keras_steg.detect import checks as package
from keras_steg.detect.check import Case, Check, Outcome, Subject
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult, Verdict
from keras_steg.text.files import MOST_UNREAD


def checks_of(kind: str) -> list[Check[Any]]:
    """A medium's checks. The one that clears comes first, for the others to build on."""
    modules: Catalogue[Any] = Catalogue(package, "check")
    checks = [modules[name].CHECK for name in modules if name.startswith(f"{kind}_")]
    return sorted(checks, key=lambda check: not check.clears)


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
    unchecked = tuple(
        {"check": check.name, "looks_for": check.looks_for, "reason": reason}
        for check in checks
        if (reason := outcomes[check.name].reason)
    )
    return with_unread(replace(_joined(outcomes, main), unchecked=unchecked))


def with_unread(result: ScanResult, left_out: float = 0.0) -> ScanResult:
    """`clean` means read. `left_out` is a share of the file that the checks were never shown."""
    if result.analysed is None:
        return result
    analysed = result.analysed * (1 - left_out)
    if result.verdict != "clean" or round(1 - analysed, 6) <= MOST_UNREAD:
        return replace(result, analysed=analysed)
    reason = f"nothing was found, but only {int(100 * analysed)}% of it could be read"
    return replace(result, verdict="inconclusive", reason=reason, analysed=analysed)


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
        segments=_marked(main.segments, [part for one in alarms for part in one.marked]),
        analysed=main.analysed,
        findings=tuple(
            {"check": name, **asdict(finding)}
            for name, outcome in outcomes.items()
            for finding in outcome.findings
        ),
        checks=tuple(name for name, outcome in outcomes.items() if not outcome.reason),
        notes=tuple(dict.fromkeys(note for one in outcomes.values() for note in one.notes)),
    )


def _marked(segments: tuple[dict[str, Any], ...], parts: list[range]) -> tuple[dict[str, Any], ...]:
    if not (numbers := {number for part in parts for number in part}):
        return segments
    return tuple(s | {"marked": True} if s["sentence"] in numbers else s for s in segments)
