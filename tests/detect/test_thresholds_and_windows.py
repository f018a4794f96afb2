import numpy as np
import pytest

from keras_steg.containers.source import open_stream
from keras_steg.detect import audio_evidence
from keras_steg.detect.audio_windows import Scorer, mark
from keras_steg.detect.thresholds import Thresholds
from keras_steg.features.units import qmdct_matrix


@pytest.mark.parametrize("covers, rate", [(600, 0.01), (600, 0.1), (60, 0.01), (600, 0.0005)])
def test_new_covers_exceed_the_threshold_less_often_than_promised(covers, rate):
    rng = np.random.default_rng(0)
    calibrated = [Thresholds.calibrate({1: rng.exponential(size=covers)}) for _ in range(300)]
    assert rate / 4 < np.mean([np.exp(-t.at(1, rate)) for t in calibrated]) < rate
    assert bool(calibrated[0].notes(1, rate)) == (covers * rate < 2)


def test_thresholds_follow_the_length_and_survive_json():
    stored = Thresholds.calibrate({10: np.full(500, 1.0), 1000: np.full(500, 3.0)}).to_json()
    assert [Thresholds.from_json(stored).at(n) for n in (1, 100, 10**6)] == pytest.approx([1, 2, 3])


def test_a_short_message_is_not_averaged_away_and_length_alone_adds_nothing():
    evidence = np.column_stack([np.ones(600), np.full(600, -2.0)])
    scorer = Scorer([18])
    assert scorer.search(evidence)[0] == pytest.approx(scorer.search(evidence[:18])[0])
    evidence[301:319, 1] = 10
    assert scorer.search(evidence)[0] > 3


def test_marks_ignore_noise_and_find_separate_ranges():
    truth = np.isin(np.arange(60), [*range(5, 10), *range(40, 52)])
    rates = 0.8 * truth + np.random.default_rng(0).normal(0, 0.15, 60)
    assert np.array_equal(mark(rates, 0.8), truth)


def test_chunking_does_not_change_the_evidence(cover, monkeypatch):
    def evidence(parts):
        def network(units):
            return (np.array([[1, abs(unit).sum(), 0]]) for unit in units)

        return audio_evidence.gather(parts, qmdct_matrix, network)

    whole = evidence([frames := open_stream(cover).parse()])
    assert len(whole) == -(-len(frames) // 25)
    for size, step in ((1, 7), (2, 25), (2, 60), (5, 200)):
        monkeypatch.setattr(audio_evidence, "_CHUNK_UNITS", size)
        stretches = ((at, frames[at : at + step]) for at in range(0, len(frames), step))
        assert np.array_equal(evidence(part for _, part in audio_evidence.chunks(stretches)), whole)


def test_the_result_says_whenever_a_threshold_is_extrapolated():
    thresholds = Thresholds.calibrate({10: np.arange(5000), 100: np.arange(250), 900: range(150)})
    assert not thresholds.notes(10, 0.01) and not thresholds.notes(100, 0.01)
    assert "from 150 held-out" in thresholds.notes(101, 0.01)[0]  # enough, but for the margin
    assert not thresholds.notes(101, 0.02)
    assert "from 250 held-out" in thresholds.notes(11, 0.005)[0]
    assert "150 shorter" in thresholds.notes(901, 0.1)[0]
    assert "5000 longer" in thresholds.notes(9, 0.1)[0]
    assert "from 40 held-out" in Thresholds(thresholds.tails, files=40).notes(10, 0.01)[0]


def test_rising_thresholds_ignore_the_noise_of_thin_tails():
    levels = {
        100: (4.0, 6000),
        450: (4.3, 2000),
        1250: (4.5, 700),
        2600: (9.5, 450),
        6500: (5, 200),
    }
    scores = {length: np.full(covers, level) for length, (level, covers) in levels.items()}
    thresholds = Thresholds.from_json(Thresholds.calibrate(scores, rising=True).to_json())
    steps = np.diff([thresholds.at(2**power) for power in range(5, 15)])
    assert steps.min() >= 0 and steps.max() < 2
    assert thresholds.at(100) == pytest.approx(4, abs=0.1) and 6 < thresholds.at(2600) < 8
