from pathlib import Path

import pytest

from keras_steg.detect import checks as package
from keras_steg.detect.check import Check, Finding, Outcome
from keras_steg.detect.verdict import checks_of, run_checks

QUIET = Outcome(score=1, threshold=2, analysed=1.0)
UNSURE = Outcome(reason="silence")
ALARM = Outcome(score=9, threshold=5, findings=(Finding("a thing", "byte 4"),), scheme="min")


def verdict(other, main):
    checks = [Check("other", lambda case: other), Check("main", lambda case: main, clears=True)]
    return run_checks(checks, None, None, 0.01)


def test_the_checks_rates_add_up_to_the_promised_one_and_each_sees_those_before():
    cases = []

    def run(case):
        cases.append(case)
        return QUIET

    run_checks([Check("a", run, 1), Check("b", run, 3, clears=True)], None, None, 0.02)
    assert [case.false_alarm_rate for case in cases] == pytest.approx([0.005, 0.015])
    assert [list(case.earlier) for case in cases] == [[], ["a"]]


@pytest.mark.parametrize("main", [QUIET, UNSURE])
def test_any_finding_decides_and_brings_its_score(main):
    result = verdict(ALARM, main)
    assert (result.verdict, result.score, result.threshold) == ("stego", 9, 5)
    assert result.findings == ({"check": "other", "saw": "a thing", "place": "byte 4"},)
    assert (result.scheme, result.reason) == ("min", None)


def test_clean_needs_the_main_check_and_no_other():
    result = verdict(UNSURE, QUIET)
    assert (result.verdict, result.checks, result.findings) == ("clean", ("main",), ())
    result = verdict(QUIET, UNSURE)
    assert (result.verdict, result.reason, result.score) == ("inconclusive", "silence", None)


@pytest.mark.parametrize("kind", ["audio", "text"])
def test_every_file_of_a_check_is_listed_and_the_network_comes_first(kind):
    first, *others = checks_of(kind)
    assert first.name == "network" and not any(check.clears for check in others)
    assert 1 + len(others) == len(list(Path(package.__file__).parent.glob(f"{kind}_*.py")))
