import numpy as np
import pytest
from scipy.stats import binom, norm

from keras_steg.detect.thresholds import Thresholds
from keras_steg.training.calibration import allowed_alarms, at_least, thresholds_from
from keras_steg.training.covers import Cover, Scored


def covers(scores, length=10, family="", rising=False):
    return [
        Scored(
            Cover((), f"{family} {length} {k}", family), length, x, {3: [x], length: [x]}, rising
        )
        for k, x in enumerate(scores)
    ]


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.2])
def test_the_stated_risk_holds_at_every_count(rate):
    for count in range(round(3 / rate), round(60 / rate), 7):
        assert binom.cdf(allowed_alarms(count, rate), count, rate) <= 0.05


@pytest.mark.parametrize("count", [60, 80, 125])
def test_thresholds_seldom_break_their_promise(count):
    rng = np.random.default_rng(0)
    found = [thresholds_from(covers(rng.normal(size=count)), 0.05).at(10, 0.05) for _ in range(300)]
    assert np.mean(norm.sf(found) > 0.05) <= 0.07


def test_a_hard_family_sets_the_threshold():
    rng = np.random.default_rng(0)
    easy = [one for name in "abc" for one in covers(rng.normal(size=400), family=name)]
    hard = rng.normal(3, size=400)
    threshold = thresholds_from(easy + covers(hard, family="hard"), 0.1).at(10, 0.1)
    assert np.mean(hard > threshold) == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("rising", [False, True])
def test_a_few_long_covers_raise_a_threshold_but_never_lower_it(rising):
    rng = np.random.default_rng(0)
    short = covers(rng.normal(size=300), rising=rising)
    low, high = (
        thresholds_from(short + covers(rng.normal(mean, size=25), 100, rising=rising), 0.1)
        for mean in (-5, 5)
    )
    assert low.at(100, 0.1) >= low.at(10, 0.1) and high.at(100, 0.1) > 5


@pytest.mark.parametrize("rising", [False, True])
def test_a_floor_holds_at_every_length(rising):
    thresholds = Thresholds.calibrate({10: np.arange(-50, -20), 100: np.arange(30)}, rising)
    assert min(at_least(thresholds, 0.0, 0.01).at(n) for n in (1, 10, 30, 100)) >= -1e-9
