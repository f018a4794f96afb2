"""Hiding in the sub-word tokens of a causal model."""

import textwrap

import numpy as np
import pytest

from keras_steg.causal.store import open_model
from keras_steg.errors import InputError
from keras_steg.stego import generation
from keras_steg.stego.text import hide, reveal, word_model

MESSAGE = b"meet me at seven"


@pytest.fixture
def model(tiny):
    return f"hf:{tiny['gpt2']}"


@pytest.mark.parametrize("scheme", generation.SCHEMES)
@pytest.mark.parametrize("rate", [1, 4])
def test_a_message_comes_back_after_rewrapping(model, scheme, rate):
    text = hide(model, scheme, "key", MESSAGE, rate=rate, sentences=0).text
    saved = textwrap.fill(text, 50).replace("\n", "\r\n")
    assert reveal(saved, model, scheme, "key") == MESSAGE
    assert reveal(saved, model, scheme, "other key", rate=rate) is None


def test_words_are_built_from_pieces_that_the_tokeniser_would_choose(model):
    """The model likes to add `s` to a word, which often spells another of its tokens."""
    message = np.random.default_rng(0).bytes(200)  # more than the model's context holds
    text = hide(model, "flc", "key", message, rate=3, sentences=0).text
    tokens = open_model(model).encode(text.strip())
    assert len(tokens) > max(len(text.split()), open_model(model).shape.context)
    assert reveal(text, model, "flc", "key", rate=3) == message


def test_the_context_is_needed_and_not_sent(cli, model, tmp_path):
    (tmp_path / "note").write_bytes(MESSAGE)
    out, options = tmp_path / "out.txt", ["--scheme", "vlc", "--key", "k"]
    context = ["--context", "only we two know this"]
    cli("embed", model, out, *options, *context, "--message", tmp_path / "note")
    assert context[1] not in out.read_text()
    assert cli("extract", out, *options, "--model", model, *context).stdout_bytes == MESSAGE
    assert "no message" in cli("extract", out, *options, "--model", model, status=1).stderr


def test_random_bits_fill_the_sentences_asked_for(model):
    written = hide(model, "block", "key", None, rate=2, sentences=5)
    assert written.sentences == 5
    assert written.bits == 2 * len(open_model(model).encode(written.text.strip()))


def test_only_a_pretrained_model_takes_a_context(tmp_path):
    with pytest.raises(InputError, match="takes no context"):
        hide(tmp_path, "vlc", "key", None, rate=1, sentences=1, context="words")


def test_data_sets_get_whole_words_that_carry_bits(model):
    words, rng = word_model(model), np.random.default_rng(0)
    scheme = generation.text_scheme("flc", 2, len(words.vocabulary), "key")
    stream = generation.random_sentences(words, scheme, rng, 8)
    written = [next(stream) for _ in range(8)]
    assert len({len(sentence.words) for sentence in written}) > 1
    bits = generation.extract_bits(words, scheme, [sentence.words for sentence in written])
    assert len(bits) == sum(sentence.bits for sentence in written)
