import hashlib
import itertools

import numpy as np
import pytest

from keras_steg.errors import InputError
from keras_steg.stego import generation
from keras_steg.stego.adg import AdaptiveGrouping
from keras_steg.stego.arithmetic import Arithmetic
from keras_steg.stego.vlc import huffman_codes
from keras_steg.stego.word_choice import Bits, likeliest
from keras_steg.text.language_model import LanguageModel
from keras_steg.text.vocabulary import UNKNOWN, Vocabulary


def scheme_for(model, name, rate, key="key"):
    return generation.text_scheme(name, rate, len(model.vocabulary), key)


@pytest.mark.parametrize("rate", generation.RATES)
@pytest.mark.parametrize("name", generation.SCHEMES)
def test_random_messages_come_back_at_any_batch_size(language_model, name, rate):
    rng, scheme = np.random.default_rng(rate), scheme_for(language_model, name, rate)
    for size in (1, *rng.integers(2, 300, 4)):
        bits = rng.integers(0, 2, size, np.uint8)
        written = generation.embed_bits(language_model, scheme, bits, rng)
        for batch_size in (1, 3, 512):
            words = [sentence.words for sentence in written]
            found = generation.extract_bits(language_model, scheme, words, batch_size)
            assert len(found) == sum(sentence.bits for sentence in written)
            assert np.array_equal(found[:size], bits)


@pytest.mark.parametrize("rate", generation.RATES)
def test_bits_a_word(language_model, rate):
    measured = {}
    for name in ("block", "flc", "vlc"):
        scheme, rng = scheme_for(language_model, name, rate), np.random.default_rng(0)
        written = list(
            itertools.islice(generation.random_sentences(language_model, scheme, rng, 32), 32)
        )
        measured[name] = sum(s.bits for s in written) / sum(s.choices for s in written)
        assert all(generation.MIN_WORDS <= len(s.words) <= generation.MAX_WORDS for s in written)
        assert "[" not in " ".join(s.text for s in written)
    assert measured["block"] == measured["flc"] == rate
    assert 0.6 * rate <= measured["vlc"] <= np.log2(generation.VLC_CANDIDATES[rate])


def test_the_key_deals_the_bins(language_model):
    rng, bits = np.random.default_rng(0), np.zeros(200, np.uint8)
    written = generation.embed_bits(
        language_model, scheme_for(language_model, "block", 1), bits, rng
    )
    other = scheme_for(language_model, "block", 1, "other")
    assert (
        0.2
        < generation.extract_bits(language_model, other, [s.words for s in written]).mean()
        < 0.8
    )


@pytest.mark.parametrize("scheme", [Arithmetic(), AdaptiveGrouping()])
def test_arithmetic_coding_and_adg_keep_the_distribution(scheme):
    rng, weights = np.random.default_rng(0), np.array([30, 0, 20, 20, 10, 10, 5, 3, 2], np.int32)
    bits = Bits(np.empty(0), rng)
    words = []
    for _ in range(3000):
        words.append(scheme.for_sentence().embed(weights, bits, rng))
        bits.take(16)
    assert np.abs(np.bincount(words) / 3000 - weights / 100).max() < 0.03


def test_huffman_codes_are_optimal_and_prefix_free():
    codes, lengths = huffman_codes(np.array([45, 16, 13, 12, 9, 5]))
    assert lengths.tolist() == [1, 3, 3, 3, 4, 4]
    texts = [format(code, f"0{length}b") for code, length in zip(codes, lengths, strict=True)]
    assert not any(a.startswith(b) for a, b in itertools.permutations(texts, 2))


def test_ties_go_to_the_lower_id():
    assert likeliest(np.array([1, 5, 7, 5, 5], np.int32), 3).tolist() == [2, 1, 3]


def test_weights_are_the_same_bits_on_every_machine_and_in_every_batch():
    def pattern(*shape):
        return (np.arange(np.prod(shape)).reshape(shape) * 7919 % 255 - 127) / 256

    vocabulary = Vocabulary(["[PAD]", "[UNK]", *map(str, range(298))])
    lstm = [pattern(64, 256), pattern(256, 64).T, pattern(256)]
    model = LanguageModel.from_weights(vocabulary, pattern(300, 64), pattern(300), [lstm])

    def after_three_words(words):
        state = model.start(len(words))
        for position in range(3):
            weights, state = model(state, words + position, position)
        return weights

    together = after_three_words(np.arange(37))
    assert np.array_equal(together, [after_three_words(np.array([w]))[0] for w in range(37)])
    assert not together[:, UNKNOWN].any()
    assert hashlib.sha256(together.astype("<i4").tobytes()).hexdigest()[:16] == "090a1fd5e2f65a75"


@pytest.mark.parametrize("name", generation.SCHEMES)
def test_embed_and_extract_commands(cli, model_folder, tmp_path, name):
    message, stego = tmp_path / "message", tmp_path / "stego.txt"
    message.write_bytes(bytes(range(250, 256)) + b"\0 at noon\n")
    cli(
        "embed",
        model_folder,
        stego,
        "--scheme",
        name,
        "--key",
        "k",
        "--message",
        message,
        "--rate",
        2,
    )
    # As an editor might save it: prose, capitals and UTF-16.
    stego.write_text(stego.read_text().upper().replace("\n", ". "), encoding="utf-16")
    extract = ("extract", stego, "--scheme", name, "--model", model_folder, "--key")
    assert cli(*extract, "k").stdout_bytes == message.read_bytes()
    assert "no message" in cli(*extract, "wrong", status=1).output


def test_embed_refuses_what_it_cannot_do(cli, model_folder, tmp_path):
    embed = ("--scheme", "vlc", "--key", "k")
    assert (
        "1, 2, 3 or 4"
        in cli("embed", model_folder, tmp_path / "a", *embed, "--rate", 0.5, status=1).output
    )
    assert "not a language model" in cli("embed", tmp_path, tmp_path / "a", *embed, status=1).output
    assert (
        "another output"
        in cli("embed", model_folder, model_folder / "weights.npz", *embed, status=1).output
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("temperature", "share"), [(1, 3 / 4), (0.5, 9 / 10), (0, 1)])
def test_block_samples_within_a_bin_at_its_temperature(temperature, share):
    scheme, rng = generation.text_scheme("block", 1, 6, "", temperature), np.random.default_rng(0)
    likely, other = (word for word in range(2, 6) if scheme.extract(None, word) == "0")
    weights = np.full(6, 1 << 24, np.int32)
    weights[[likely, other]] = 3, 1
    bits = Bits(np.zeros(3000), rng)
    words = [scheme.embed(weights, bits, rng) for _ in range(3000)]
    assert set(words) <= {likely, other}
    assert words.count(likely) / 3000 == pytest.approx(share, abs=0.025)


@pytest.mark.parametrize(("name", "temperature"), [("vlc", 0.8), ("block", -1), ("block", np.nan)])
def test_a_temperature_that_would_not_apply_is_refused(name, temperature):
    with pytest.raises(InputError, match="temperature"):
        generation.text_scheme(name, 1, 100, "", temperature)
