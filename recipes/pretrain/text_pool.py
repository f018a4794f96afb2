"""The sentences that the shipped text detectors train on.

WORK holds `corpora/NAME.*gz`, `lm/NAME/` and `sets/NAME-KIND/`. Each corpus gives as many covers
as stego sentences at every length, so that neither subject nor length predicts the label. Covers
are not limited to any generator's vocabulary. `outside/NAME/` holds other groups' sets, which serve
here only to keep their sentences out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from keras_steg.data.corpora import split_corpus
from keras_steg.data.text_sets import read_text_set
from keras_steg.text.documents import read_sentences
from keras_steg.text.files import read_text
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import MAX_WORDS
from keras_steg.text.vocabulary import Vocabulary

from .text_covers import corpus_file, machine, normalised

CORPORA = ("coco", "twitter", "imdb", "news", "prose", "plain")
# Sentences of each SCHEME-RATE[-TEMPERATURE]. The harder a kind is, the more of it is used. ADG is
# left out, to be met as a new scheme.
KINDS = {
    **{"block-1": 4_000, "block-2": 2_000, "block-3": 1_000, "block-4": 700},
    **{"block-1-0.8": 3_500, "block-2-0.8": 1_500, "block-3-0.8": 800, "block-1-0.6": 1_200},
    **{"block-2-0": 600, "block-4-0": 500},
    **{"vlc-1": 1_500, "vlc-2": 2_500, "vlc-3": 4_000, "vlc-4": 5_000},
    **{"flc-3": 1_000, "ac-2": 1_500, "ac-4": 5_000},
}
MARKOV_SHARES = ((1, 0.01), (2, 0.05))
RARE_WORD_SHARE = {"ac-4": 0.5, "block-2": 0.2, "block-3": 0.2, "block-4": 0.2}

Item = TypeVar("Item")


def outside_sets(work: Path) -> dict[str, list[list[str]]]:
    """The covers and the stego sentences of other groups, by set."""
    return {
        cover.parent.name: [
            [text for line in read_text(path).splitlines() if (text := normalise(line))]
            for path in (cover, cover.with_name("stego.txt.gz"))
        ]
        for cover in sorted(work.glob("outside/*/cover.txt.gz"))
    }


def markov_sentences(corpus: Sequence[str], order: int, rng: np.random.Generator) -> Iterator[str]:
    """Sample a word chain, the generator of the schemes that came before LSTMs."""
    following = defaultdict(list)
    for sentence in corpus:
        words = [""] * order + sentence.split() + [""]
        for end in range(order, len(words)):
            following[tuple(words[end - order : end])].append(words[end])
    while True:
        words = [""] * order
        while len(words) == order or words[-1]:
            options = following[tuple(words[-order:])]
            words.append(options[int(rng.random() * len(options))])
        yield " ".join(words).strip()


def roughen(sentences: list[str], rng: np.random.Generator) -> list[str]:
    """Cut some sentences and run others together, as a sentence splitter's mistakes would."""
    rough = []
    for sentence, other, luck in zip(
        sentences, rng.permutation(len(sentences)), rng.random((len(sentences), 3)), strict=True
    ):
        words = sentence.split()
        if luck[0] < 0.06:
            words += sentences[other].split()
        if 0.03 < luck[0] < 0.15:
            size = 1 + int(luck[1] * len(words))
            words = words[int(luck[2] * (len(words) - size + 1)) :][:size]
        rough.append(" ".join(words[:MAX_WORDS]))
    return rough


def with_rare_words(
    sentence: str, vocabulary: Vocabulary, rare: Sequence[str], rng: np.random.Generator
) -> str:
    """What a generator with a larger vocabulary might write, so that a rare word proves nothing."""
    return " ".join(
        rare[int(rng.integers(len(rare)))]
        if vocabulary.ids[word] > 2000 and rng.random() < 0.25
        else word
        for word in sentence.split()
    )


def generated(
    work: Path,
    name: str,
    counts: dict[str, int],
    covers: list[str],
    rng: np.random.Generator,
) -> list[str]:
    vocabulary = Vocabulary.load(work / "lm" / name)
    rare = [word for text in covers for word in text.split() if word not in vocabulary.ids]
    stego = []
    for kind, count in counts.items():
        texts = read_text_set(work / "sets" / f"{name}-{kind}")["train"][1].texts
        for text in texts[:count]:
            widened = rng.random() < RARE_WORD_SHARE.get(kind, 0)
            stego.append(with_rare_words(text, vocabulary, rare, rng) if widened else text)
    for order, share in MARKOV_SHARES:
        sampled = markov_sentences(covers[:60_000], order, rng)
        stego += [next(sampled) for _ in range(int(share * len(stego)))]
    return stego


def pairs(
    work: Path, sets: dict[str, dict[str, int]], rng: np.random.Generator
) -> Iterator[tuple[str, str]]:
    """A cover and a stego sentence. `sets` says how many to take of each corpus's sets."""
    outside = {text for sides in outside_sets(work).values() for side in sides for text in side}
    corpora = {name: split_corpus(read_sentences(corpus_file(work, name))) for name in CORPORA}
    human = {text for corpus in corpora.values() for part in corpus.values() for text in part.texts}
    own = {
        name: shuffled([text for text in corpus["train"].texts if text not in outside], rng)
        for name, corpus in corpora.items()
    }
    for name, counts in sets.items():
        stego = [
            t
            for t in dict.fromkeys(generated(work, name, counts, own[name], rng))
            if t not in human
        ]
        by_length = defaultdict(list)
        for cover in roughen(own[name], rng):
            by_length[cover.count(" ")].append(cover)
        for text in roughen(shuffled(stego, rng), rng):
            if waiting := by_length[text.count(" ")]:
                yield waiting.pop(), text


def lone_covers(work: Path) -> list[str]:
    """Innocent text without a generator of its own: templated, learners' and machine-written.

    Write & Improve stays out of the weights: its licence bars what is derived from it from sale.
    """
    documents = chain(*machine(work, "train").values())
    sentences = [*read_sentences(corpus_file(work, "innocent")), *map(normalised, documents)]
    return list(dict.fromkeys(chain(*sentences)))


def shuffled(items: Sequence[Item], rng: np.random.Generator) -> list[Item]:
    return [items[index] for index in rng.permutation(len(items))]
