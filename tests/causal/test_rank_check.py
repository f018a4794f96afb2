"""The rank check, with a tiny model as writer and reader, and with the real ones."""

import re
import textwrap
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from keras_steg.recipes.measure.samplers import SAMPLERS

from keras_steg.causal.ranks import BANDS, Ranks
from keras_steg.causal.store import open_model
from keras_steg.detect import text_reader, text_stretches
from keras_steg.detect.checks import text_ranks
from keras_steg.detect.folder import ModelFolder, write_config
from keras_steg.detect.scan import Scanner
from keras_steg.detect.text_profiles import shipped_calibration
from keras_steg.detect.text_reading import Reading, written_sentences
from keras_steg.detect.text_stretches import stretches_of, telling
from keras_steg.errors import InputError
from keras_steg.stego.subwords import SubwordWriter
from keras_steg.stego.text import hide, reveal
from keras_steg.stego.word_choice import Bits
from keras_steg.text.document import Block, Document
from keras_steg.text.normalise import words

NEWS = Path(datapath("lee_background.cor")).read_text().splitlines()


@pytest.fixture
def scanner(tiny):
    return Scanner(reader=tiny["gpt2"])


def written(tiny, scheme, rate, sentences):
    model = f"hf:{tiny['gpt2']}"
    return hide(model, scheme, "key", None, rate=rate, sentences=sentences)


def sampled(tiny, count):
    """Texts of 150 tokens that hide nothing."""
    writer, rng = SubwordWriter(open_model(str(tiny["gpt2"]))), np.random.default_rng(0)
    samplers, contexts = [SAMPLERS["t0.7"]] * count, ["the"] * count
    passages = writer.write(
        samplers, [Bits(np.empty(0), rng)] * count, contexts, lambda p: len(p.tokens) >= 150, rng
    )
    return [f"{passage.text}.\n" for passage in passages]


def places(result):
    return [finding["place"] for finding in result.findings if finding["check"] == "ranks"]


def ranks_outcome(scanner, text, monkeypatch):
    """The network has its own opinion of a random model's text."""
    outcomes, examine = [], text_ranks._examine
    with monkeypatch.context() as patch:
        patch.setattr(
            text_ranks, "_examine", lambda *a: outcomes.append(examine(*a)) or outcomes[0]
        )
        scanner.text(text)
    return outcomes[0]


@pytest.mark.parametrize(("scheme", "rate"), [("flc", 3), ("block", 4), ("flc", 4)])
def test_a_code_is_found_and_sized(scanner, tiny, scheme, rate):
    stego = written(tiny, scheme, rate, 12)
    result = scanner.text(stego.text)
    assert result.verdict == "stego" and len(places(result)) == 1
    assert result.scheme in ("block", "flc", "vlc")
    assert 0.5 < 8 * result.hidden_bytes / stego.bits < 2


def test_samples_of_the_same_model_are_not(scanner, tiny):
    for text in sampled(tiny, 5):
        result = scanner.text(text)
        assert "ranks" in result.checks and not places(result)


def test_line_breaks_change_nothing(scanner, tiny, monkeypatch):
    text = written(tiny, "flc", 3, 12).text
    scores = [
        ranks_outcome(scanner, form, monkeypatch).score for form in (text, textwrap.fill(text, 60))
    ]
    assert scores[0] == pytest.approx(scores[1])


def test_a_passage_is_marked(scanner, tiny, monkeypatch):
    lines = sampled(tiny, 4)
    lines.insert(2, written(tiny, "flc", 3, 12).text)
    outcome = ranks_outcome(scanner, "".join(lines), monkeypatch)
    coded = {s["sentence"] for s in scanner.text("".join(lines)).segments if s["line"] == 3}
    assert len(outcome.marked) == 1 and len(coded ^ set(outcome.marked[0])) <= 2


def test_in_a_long_text_only_the_likeliest_stretches_are_read(scanner, tiny, monkeypatch):
    monkeypatch.setattr(text_ranks, "MOST_STRETCHES", 3)
    read, read_stretch = [], text_stretches.read_stretch
    monkeypatch.setattr(
        text_stretches, "read_stretch", lambda *a: read.append(a) or read_stretch(*a)
    )
    lines = [*NEWS[:6], written(tiny, "flc", 3, 12).text.strip(), *NEWS[6:12]]
    outcome = ranks_outcome(scanner, "\n".join(lines), monkeypatch)
    assert outcome.findings and any(sentences[0] in lines[6] for sentences, *_ in read[:3])
    assert len(read) <= 3 + text_ranks.MOST_NEIGHBOURS and 0.1 < outcome.analysed < 0.6
    assert f"most suspicious {100 * outcome.analysed:.2g}%" in outcome.notes[0]


def test_a_model_of_another_language_scans_without_the_check(tiny, tmp_path):
    german = (
        "Der Zug kam heute wieder zu spät. Wir standen lange am Bahnhof und froren. Niemand "
        "wusste, wann es weitergeht. Am Ende sind wir mit dem Bus nach Hause gefahren."
    )
    shipped = ModelFolder.open("bilstm_sdc")
    for name in ("model.tflite", "vocabulary.txt"):
        (tmp_path / name).symlink_to(shipped.path / name)
    (tmp_path / "common_words.txt").write_text(" ".join(words(german)))
    write_config(tmp_path, **shipped.config)
    result = Scanner([tmp_path], reader=tiny["gpt2"]).text(german)
    assert result.checks == ("network", "characters", "passages")
    assert [one["reason"] for one in result.unchecked] == ["it reads only English"]


def test_odd_text_is_read(scanner):
    result = scanner.text(f"{NEWS[0]} It is \ud800 and <|end|> in the {'x' * 100_000} of the day.")
    assert result.verdict != "error" and "ranks" in result.checks


def test_reading_again_gives_the_same_numbers():
    code = "".join(f"int get{n}(void) {{\n  return a[{n}];\n}}\n" for n in range(20))
    blocks = [Block(NEWS[0]), Block(code), Block(f"1 2 3 4. {NEWS[1]}", 7, is_item=True)]
    document, common = Document(lambda: blocks), set(words(" ".join(NEWS[:2])))
    again = dict(written_sentences(document))
    read = list(Reading(common).sentences(document))
    assert 10 < len(read) < len(again) and all(again[s.number] == s.text for s in read)


def test_first_tokens_and_repeated_contexts_give_no_evidence():
    assert telling([[1, 2, 3], [1, 2, 4, 5]]).tolist() == [0, 1, 1, 0, 1, 0, 1]


def test_stretches_cover_every_sentence_once():
    rng = np.random.default_rng(0)
    for count in (1, 3, 10, 1000):
        words = rng.integers(1, 49, count)
        stretches = stretches_of(words)
        assert [row for stretch in stretches for row in stretch] == list(range(count))
        assert all(0 < words[stretch].sum() < 200 for stretch in stretches)


def test_a_sure_token_that_comes_only_half_of_the_time_speaks_for_a_code():
    rng, profiles = np.random.default_rng(0), shipped_calibration().profiles
    rest = rng.dirichlet(np.full(len(BANDS) - 1, 5), 600) * 0.7 ** np.arange(len(BANDS) - 1)
    rest /= rest.sum(axis=1, keepdims=True)
    top = rng.choice([0.15, 0.3, 0.95], (600, 1))

    def score(chance):
        odds = np.hstack([chance, (1 - chance) * rest])
        band = (odds.cumsum(axis=1) < rng.random((600, 1))).sum(axis=1)
        ranks = Ranks(band, np.log(np.hstack([top, (1 - top) * rest])))
        return profiles.score(profiles.evidence(ranks).sum(axis=0))

    assert score(top) < -5 and score(np.minimum(top, 0.5)) > 5


@pytest.mark.parametrize("tokens", [20, 150, 600, 5000])
def test_thresholds_rise_as_the_rate_falls(tokens):
    thresholds = [shipped_calibration().threshold(tokens, 10.0**-n) for n in range(1, 9)]
    assert thresholds == sorted(thresholds) and thresholds[0] >= 0 and 5 < thresholds[-1] < 100


def test_a_missing_reader_is_asked_for_once_and_reported(cli, examples, tmp_path, monkeypatch):
    asked = []

    def refuse(name):
        asked.append(name)
        raise InputError("could not be downloaded", name)

    monkeypatch.setattr(text_reader, "open_model", refuse)
    monkeypatch.setenv(text_reader.VARIABLE, str(tmp_path))
    result = cli("scan", examples / "text/cover.txt", examples / "text/stego.txt")
    assert asked == [str(tmp_path)]
    assert "did not look for text from hiding tools" in result.output


def test_a_reader_that_is_named_must_be_there(cli, examples, tmp_path):
    result = cli("scan", examples / "text/cover.txt", "--reader", tmp_path, status=2)
    assert "has no config.json" in result.stderr


@pytest.mark.hub
@pytest.mark.parametrize(("scheme", "rate"), [("flc", 3), ("vlc", 2)])
def test_the_real_reader_finds_a_real_models_message(scheme, rate):
    model, message = "hf:distilbert/distilgpt2", b"meet at the docks at nine, bring the money"
    text = hide(model, scheme, "key", message, rate=rate, sentences=0).text
    assert re.search("[A-Z]", text) and reveal(text, model, scheme, "key", rate=rate) == message
    scanner = Scanner(reader=text_reader.DEFAULT_READER)
    result = scanner.text("\n".join([NEWS[0], text, NEWS[1]]))
    assert places(result) and 20 < result.hidden_bytes < 120


@pytest.mark.hub
def test_the_real_reader_leaves_human_text_alone(examples):
    scanner = Scanner(reader=text_reader.DEFAULT_READER)
    for text in [(examples / "text/cover.txt").read_text(), *NEWS[:3]]:
        result = scanner.text(text)
        assert result.verdict == "clean" and "ranks" in result.checks and not result.unchecked
