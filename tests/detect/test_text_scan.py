"""The shipped text models, through `scan`."""

import gzip
import inspect
import json
import textwrap
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import BuiltinOperator, ModelT
from gensim.test.utils import datapath
from keras_steg.recipes.sources import templates
from keras_steg.recipes.sources.plain import UNSEEN_TEMPLATES

import keras_steg
from keras_steg.detect import text_scores
from keras_steg.detect.checks import text_network
from keras_steg.detect.folder import TFLITE, ModelFolder
from keras_steg.detect.scan import Scanner
from keras_steg.detect.text_scores import log_odds, word_lists
from keras_steg.text import files
from keras_steg.text.normalise import words
from keras_steg.text.sentences import split_sentences

MODELS = ("text_encoder", "bilstm_sdc")
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "curly cp1252": lambda text: (
        text.replace("'", "\u2019").replace('"', "\u201d").encode("cp1252")
    ),
    "capitals": lambda text: text.upper().encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "prose": lambda text: text.replace("\n", " ").encode(),
    "wrapped": lambda text: textwrap.fill(text, 70).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}
NOT_PROSE = {
    "python": inspect.getsource(textwrap),
    "c": "".join(
        f"int get{n}(void) {{\n  // the value of it\n  return a[{n}];\n}}\n" for n in range(20)
    ),
    "log": "".join(
        f"May 1 10:00:{n:02} host: the user {'ab' * n} has left the room\n" for n in range(30)
    ),
    "templated": "".join(f"the job number {n} was done in {n * 7} seconds\n" for n in range(50)),
    "table": "".join(f"{n},the big {'ab' * n},new york,{n * 3}\n" for n in range(30)),
    "german": "Der Zug kam heute wieder zu spät. Wir standen lange am Bahnhof und froren. Niemand "
    "wusste, wann es weitergeht. Am Ende sind wir mit dem Bus nach Hause gefahren.",
    "russian": "Поезд опять опоздал. Мы долго стояли на вокзале. Никто ничего не знал. " * 5,
    "word list": "\n".join(sorted(set(words(textwrap.__doc__ + inspect.getdoc(json))))),
    "few words": "see you at the station",
    "empty": "",
}


@pytest.fixture(scope="module", params=MODELS)
def scanner(request):
    return Scanner([request.param])


def scan_bytes(scanner, folder, content, name="file.txt"):
    (folder / name).write_bytes(content)
    return scanner.file(folder / name)


@pytest.mark.parametrize(("name", "verdict"), [("cover", "clean"), ("stego", "stego")])
def test_how_a_file_is_saved_changes_nothing(
    network_alone, scanner, examples, tmp_path, name, verdict
):
    original = scanner.file(examples / "text" / f"{name}.txt")
    assert original.verdict == verdict
    assert original.analysed == 1 and len(original.segments) >= 20
    lines = split_sentences((examples / "text" / f"{name}.txt").read_text())
    text = "".join(f"{line}.\n" if name == "stego" else f"{line}\n" for line in lines)
    for form, save in SAVED_AS.items():
        result = scan_bytes(scanner, tmp_path, save(text))
        assert (form, result.verdict) == (form, verdict)
        assert result.score == pytest.approx(original.score, abs=0.3)


@pytest.mark.parametrize("kind", NOT_PROSE)
def test_what_is_not_english_prose_is_inconclusive(tmp_path, kind):
    result = scan_bytes(Scanner(), tmp_path, NOT_PROSE[kind].encode())
    assert (result.verdict, result.score) == ("inconclusive", None)
    assert result.reason


def test_a_text_column_is_judged(cli, examples, tmp_path):
    lines = (examples / "text" / "stego.txt").read_text().splitlines()
    (tmp_path / "a.csv").write_text("id,body\n" + "".join(f"7,{line}\n" for line in lines))
    assert "--column" in keras_steg.scan(tmp_path / "a.csv").reason
    assert (
        json.loads(cli("scan", tmp_path / "a.csv", "--column", "body", "--json").stdout)["verdict"]
        == "stego"
    )


def test_one_endless_sentence_is_judged_and_a_huge_file_refused(scanner, examples, tmp_path):
    endless = (examples / "text" / "stego.txt").read_bytes().replace(b"\n", b" ")
    assert scan_bytes(scanner, tmp_path, endless).verdict == "stego"
    bomb = gzip.compress(b"a " * (1 << 20)) * 129
    assert "unpacks to more than" in scan_bytes(scanner, tmp_path, bomb).reason
    assert "256 MiB" in scan_bytes(scanner, tmp_path, b"a " * (129 << 20)).reason


def test_a_long_document_is_judged_in_blocks_as_it_is_whole(tmp_path, monkeypatch):
    stories = Path(datapath("lee_background.cor")).read_text().splitlines()[:30]
    content = "\n".join(
        [*stories, *stories[:5], "Zo\xeb\u2019s caf\xe9 is the best in all of the town."]
    )
    whole = scan_bytes(Scanner(), tmp_path, content.encode())
    monkeypatch.setattr(files, "_BLOCK_CHARACTERS", 3000)
    monkeypatch.setattr(files, "_SAMPLE_BYTES", 4096)
    monkeypatch.setattr(text_scores, "_SENTENCES_AT_ONCE", 50)
    monkeypatch.setattr(text_network, "LISTED_CHARACTERS", 5000)
    for encoding in ("utf-8", "cp1252", "utf-16", "utf-16-be"):
        result = scan_bytes(Scanner(), tmp_path, content.encode(encoding))
        assert result.score == pytest.approx(whole.score, abs=1e-4)
        assert (result.threshold, result.analysed) == (whole.threshold, whole.analysed)
    worst = sorted(segment["score"] for segment in whole.segments)[-len(result.segments) :]
    assert sorted(segment["score"] for segment in result.segments) == pytest.approx(worst, abs=0.01)
    assert f"most suspicious of {len(whole.segments)} sentences" in result.notes[0]


@pytest.mark.parametrize("domain", ["weather", "primer", *UNSEEN_TEMPLATES["other_templates"]])
def test_text_from_templates_is_not_stego(domain):
    texts = templates.documents(domain, 5, np.random.default_rng(1))
    assert "stego" not in [keras_steg.scan_text(text).verdict for text in texts]


@pytest.mark.parametrize("name", ["forecast", "early_reader"])
def test_another_authors_templates_are_not_stego(shared, name):
    assert keras_steg.scan(shared / "cases" / f"{name}.txt").verdict != "stego"


def test_the_stego_example_stays_stego_with_innocent_sentences_added(examples):
    cover, stego = ((examples / "text" / f"{n}.txt").read_text() for n in ("cover", "stego"))
    result = keras_steg.scan_text("\n".join([stego, *split_sentences(cover)[:2]]))
    assert "network" in [finding["check"] for finding in result.findings]


@pytest.mark.parametrize("name", MODELS)
def test_the_keras_weights_score_as_scan_does(examples, name):
    result = keras_steg.scan(examples / "text" / "stego.txt", name)
    ids = keras_steg.load_preprocessor(name)([segment["text"] for segment in result.segments])
    scores = log_odds(keras_steg.load_pretrained(name).predict_on_batch(ids))
    assert np.abs(scores - [segment["score"] for segment in result.segments]).mean() < 0.15


def test_unseen_news_is_clean(scanner, tmp_path):
    stories = Path(datapath("lee_background.cor")).read_bytes().splitlines()[:100]
    verdicts = [scan_bytes(scanner, tmp_path, story).verdict for story in stories]
    assert verdicts.count("stego") <= 1 and verdicts.count("clean") >= 90


@pytest.mark.parametrize("corpus", ["movie", "news", "tweet"])
def test_another_groups_huffman_stego_is_found(scanner, shared, tmp_path, corpus):
    lines = gzip.decompress(
        (shared / f"text/sesy/{corpus}_hc/stego.txt.gz").read_bytes()
    ).splitlines()
    documents = [b"\n".join(lines[start : start + 20]) for start in range(0, 400, 20)]
    assert [scan_bytes(scanner, tmp_path, text).verdict for text in documents].count("stego") >= 18


@pytest.mark.parametrize(("name", "megabytes"), [("bilstm_sdc", 16), ("text_encoder", 23)])
def test_tflite_files_are_small_and_use_built_in_ops(name, megabytes):
    content = ModelFolder.open(name).file(TFLITE).read_bytes()
    assert len(content) <= megabytes * 1e6
    assert all(
        op.builtinCode != BuiltinOperator.CUSTOM
        for op in ModelT.InitFromPackedBuf(content, 0).operatorCodes
    )


def test_the_pretrained_keras_model_gives_scans_scores(examples):
    segments = keras_steg.scan(examples / "text" / "cover.txt", "bilstm_sdc").segments
    vocabulary = word_lists(ModelFolder.open("bilstm_sdc").path)[0]
    ids = np.zeros((len(segments), 64), np.int32)
    for row, segment in zip(ids, segments, strict=True):
        found = vocabulary.encode(words(segment["text"]))
        row[: len(found)] = found
    outputs = keras_steg.load_pretrained("bilstm_sdc").predict(ids, verbose=0)
    np.testing.assert_allclose(log_odds(outputs), [s["score"] for s in segments], atol=0.02)
