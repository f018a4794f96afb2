import textwrap

import pytest

from keras_steg.text.normalise import normalise, words
from keras_steg.text.sentences import MAX_WORDS, placed_sentences, split_sentences
from keras_steg.text.vocabulary import UNKNOWN, Vocabulary


def plain(text):
    return [normalise(sentence) for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    "written",
    [
        "I don't think it's Zoë's",
        "i do n't think it 's zoe 's",
        "I don 't think it 's Zoe 's .",
        "I DON\u2019T THINK IT\u2019S ZOË\u2019S!",
        "i dont think its zoes",
        "@friend I don't think it's Zoë's https://example.com/a?b=c",
    ],
)
def test_spelling_habits_vanish(written):
    assert words(written) == ["i", "dont", "think", "its", "zoes"]


def test_normalising_twice_changes_nothing(documents):
    assert all(normalise(text) == text for document in documents for text in document)


def test_abbreviations_quotes_and_markup():
    text = 'Mr. J. Smith paid $3.50. "Why?" she asked<br /><br />So did I. It&#39;s over'
    assert plain(text) == ["mr j smith paid 3 50", "why", "she asked", "so did i", "its over"]


@pytest.mark.parametrize("width", [40, 72, 100])
@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", "\n\n"])
def test_wrapping_changes_no_sentence(news, width, gap):
    story = " ".join(news.read_text().splitlines()[:3])
    assert plain(gap.join(textwrap.wrap(story, width))) == plain(story)


def test_lines_without_punctuation_stay_apart(documents):
    lines = [text for document in documents[:5] for text in document]
    assert plain("\n".join(lines)) == lines


def test_every_word_of_a_very_long_sentence_is_kept():
    text = " ".join(f"w{number}" for number in range(1000))
    parts = split_sentences(text)
    assert " ".join(parts) == text
    assert max(len(part.split()) for part in parts) <= MAX_WORDS


def test_vocabulary_ranks_words_and_survives_saving(tmp_path):
    Vocabulary.from_sentences(["b a b", "c b a"], 4).save(tmp_path)
    assert Vocabulary.load(tmp_path).encode(["a", "b", "c"]) == [3, 2, UNKNOWN]


def test_word_pieces_take_the_longest_match():
    vocabulary = Vocabulary(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "un", "u", "##do", "##d", "##ne"])
    assert vocabulary.encode(["undone", "unx", "u"]) == [2, 4, 6, 8, UNKNOWN, 5, 3]


def test_lines_without_a_full_stop_stay_apart_in_wrapped_text(news, examples):
    story = textwrap.fill(" ".join(news.read_text().splitlines()[:3]), 72)
    lines = (examples / "text" / "stego.txt").read_text().splitlines()
    assert plain("\n".join([story, *lines, story])) == plain(story) + lines + plain(story)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_sentence_has_the_line_on_which_it_starts(news, end):
    lines = ["", *textwrap.wrap(" ".join(news.read_text().splitlines()[:3]), 50)]
    line_of_word = [number for number, line in enumerate(lines) for _ in line.split()]
    for number, sentence in placed_sentences(end.join(lines)):
        assert number == line_of_word[0]
        del line_of_word[: len(sentence.split())]
    assert not line_of_word


def test_a_long_run_of_combining_marks_is_dropped():
    assert words("a" + "\u0301\u0323" * 500_000 + "b") == ["ab"]
