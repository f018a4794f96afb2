"""Generated sentences among innocent ones."""

from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

from keras_steg.detect.scan import scan_text
from keras_steg.detect.text_windows import Search
from keras_steg.detect.thresholds import Thresholds

RNG = np.random.default_rng(0)
# Those of a genre whose sentences score 0 on average, with a spread of 1.
THRESHOLDS = Thresholds.calibrate(
    {size: RNG.normal(size=(2000, size)).mean(axis=1) for size in (3, 5, 10, 20, 50, 100)}
)


def search(scores, rate=0.01):
    return Search(scores, np.full(len(scores), 15), THRESHOLDS).passages(rate)


@pytest.mark.parametrize("count", [12, 60, 400, 3000])
@pytest.mark.parametrize("level", [0, -0.4, -2])
def test_the_rate_holds_at_every_length(count, level):
    rng = np.random.default_rng(count)
    assert sum(bool(search(rng.normal(level, 1, count), 0.05)[0]) for _ in range(100)) <= 5


@pytest.mark.parametrize("rate", [0.01, 1e-5])
def test_each_passage_is_found_where_it_is(rate):
    scores = np.random.default_rng(0).normal(-2, 1, 5000)
    for start, size in ((0, 20), (70, 20), (1000, 300), (4990, 10)):
        scores[start : start + size] += 6
    passages, strongest = search(scores, rate)
    assert passages == [range(20), range(70, 90), range(1000, 1300), range(4990, 5000)]
    assert strongest.score > strongest.threshold


def test_a_faint_passage_is_found_if_nothing_else_is_like_it():
    scores = np.full(400, -3.0)
    scores[100:130] = 0.65
    assert search(scores)[0] == [range(100, 130)]
    assert search(np.tile(scores, 50))[0] == []


def test_a_short_document_has_no_passages():
    assert search(np.full(4, 5.0)) == ([], None)


def test_scan_marks_the_passage_and_gives_its_lines(examples):
    human = Path(datapath("lee_background.cor")).read_text().splitlines()[:8]
    stego = (examples / "text" / "stego.txt").read_text().splitlines()
    result = scan_text("\n".join([*human[:4], *stego, *human[4:]]))
    assert result.verdict == "stego" and result.score > result.threshold
    assert [f["check"] for f in result.findings] == ["passages"]
    marked = {segment["line"] for segment in result.segments if segment["marked"]}
    assert len(marked ^ set(range(5, 5 + len(stego)))) <= 2
    assert result.findings[0]["place"].startswith(f"lines {min(marked)} to {max(marked)},")
