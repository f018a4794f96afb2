import json

import pytest

from keras_steg.data.corpora import split_corpus
from keras_steg.data.text_sets import make_text_set, read_own_files, read_text_set
from keras_steg.errors import InputError

SIZES = {"train": 120, "validation": 15, "test": 15}


@pytest.mark.parametrize(("scheme", "rate"), [("block", 2), ("vlc", 1)])
def test_a_set_has_none_of_the_known_leaks(documents, language_model, tmp_path, scheme, rate):
    header = make_text_set(documents * 2, language_model, tmp_path / "set", scheme, rate, SIZES)
    assert header["bits_per_word"] == rate >= header["net_bits_per_word"]
    splits = read_text_set(tmp_path / "set")
    texts = [text for pair in splits.values() for side in pair for text in side.texts]
    assert len(set(texts)) == len(texts) == 2 * sum(SIZES.values())
    assert all(language_model.vocabulary.covers(text.split()) for text in texts)
    sources = [set(covers.documents) for covers, _ in splits.values()]
    assert len(set.union(*sources)) == sum(map(len, sources))
    for covers, stego in splits.values():
        assert [t.count(" ") for t in covers.texts] == [t.count(" ") for t in stego.texts]


def test_the_split_ignores_the_order_of_the_corpus():
    documents = [[f"sentence {number}"] for number in range(200)]
    forward, backward = split_corpus(documents), split_corpus(documents[::-1])
    assert set(forward["test"].texts) == set(backward["test"].texts) != set()


def test_the_command_repeats_itself_and_says_when_the_corpus_is_short(
    cli, news, model_folder, tmp_path
):
    command = ("dataset", "text", news, "--model", model_folder, "--scheme", "block", "--out")
    assert "lower --train" in cli(*command, tmp_path / "big", status=1).output
    assert not list(tmp_path.iterdir())
    for name in "ab":
        cli(*command, tmp_path / name, "--train", 20, "--validation", 4, "--test", 4)
    assert read_text_set(tmp_path / "a") == read_text_set(tmp_path / "b")


def test_own_files_lose_repeats_and_ambiguous_sentences(tmp_path):
    (tmp_path / "cover").write_text("One here.\nOne here!\nOn both sides.\nTwo here.")
    (tmp_path / "stego").write_text("on both sides\nthree here")
    files = (tmp_path / "cover", tmp_path / "stego", None, 0)
    covers, stego = read_own_files(*files, test_only=True)["test"]
    assert (covers.texts, stego.texts) == (["one here", "two here"], ["three here"])
    with pytest.raises(InputError, match="at least 3"):
        read_own_files(*files)


def test_random_covers_keep_their_rare_words_and_lengths(
    cli, news, language_model, model_folder, tmp_path
):
    command = ("dataset", "text", news, "--model", model_folder, "--scheme", "block")
    sizes = ("--train", 200, "--validation", 4, "--test", 4)
    cli(*command, *sizes, "--covers", "random", "--temperature", 0.8, "--out", tmp_path / "set")
    covers, stego = ([t.split() for t in s.texts] for s in read_text_set(tmp_path / "set")["train"])
    assert not all(map(language_model.vocabulary.covers, covers))
    assert sorted(map(len, covers)) != sorted(map(len, stego))
    assert all(4 <= len(words) < 40 for words in covers + stego)
    header = json.loads((tmp_path / "set" / "dataset.json").read_bytes())
    assert (header["matched"], header["temperature"]) == (False, 0.8)
