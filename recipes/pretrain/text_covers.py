"""Held-out human documents by genre: one half sets thresholds, the other tests them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keras_steg.data.corpora import lot, split_of
from keras_steg.detect import text_scores as verdicts
from keras_steg.detect.folder import TFLITE
from keras_steg.detect.runtime import Runtime
from keras_steg.detect.text_reading import Reading
from keras_steg.text.document import Document
from keras_steg.text.documents import read_documents
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import split_sentences

from .text_pool import corpus_file

LENGTHS = (3, 5, 10, 20, 50, 100)
SENTENCES_A_GENRE, SENTENCES_A_DOCUMENT = 3_500, 200
# Captions, tweets and news sentences come singly, so this many in a row stand for a document.
ITEMS_A_DOCUMENT = {"coco": 100, "twitter": 60, "news": 100, "imdb": 1}
# These set no threshold either, so they show what happens on a wholly new genre.
TEST_ONLY = ("lee_news", "handbook", "plays", "brown_learned")


@dataclass(frozen=True)
class Scored:
    """The score and the number of words of each distinct sentence of one document."""

    scores: np.ndarray
    lengths: np.ndarray

    def runs(self, size: int) -> list[float]:
        return verdicts.run_scores(self.scores, self.lengths, size)


def genres(work: Path, split: str) -> Iterator[tuple[str, list[str]]]:
    """The documents of `validation` or `test`."""
    for name, size in ITEMS_A_DOCUMENT.items():
        items = read_documents(corpus_file(work, name))[:50_000]
        kept = [item for item in items if split_of(_normalised(item)) == split]
        yield name, ["\n".join(kept[start : start + size]) for start in range(0, len(kept), size)]
    for path in sorted(work.glob("corpora/unseen/*.gz")):
        name = path.name.split(".")[0]
        documents = sorted(read_documents(path), key=lambda text: lot([text], 1 << 32))
        if name not in TEST_ONLY:
            yield name, documents[split == "test" :: 2]
        elif split == "test":
            yield name, documents


def scored_genres(work: Path, split: str, model: Path) -> dict[str, list[Scored]]:
    """Score the documents that get a verdict, as `scan` would."""
    (vocabulary, common), runtime = verdicts.word_lists(model), Runtime(model / TFLITE)
    found = {}
    for name, texts in genres(work, split):
        documents: list[list[list[str]]] = []
        for text in texts:
            if sum(map(len, documents)) >= SENTENCES_A_GENRE:
                break
            reading = Reading(common)
            kept = [s.words for s in reading.sentences(Document.of(text)) if s.distinct]
            if not reading.reason:
                documents.append(kept[:SENTENCES_A_DOCUMENT])
        sentences = [words for document in documents for words in document]
        ends = np.cumsum([len(document) for document in documents])[:-1]
        scores = np.split(verdicts.sentence_scores(sentences, vocabulary, runtime), ends)
        lengths = np.split(np.array([len(words) for words in sentences]), ends)
        found[name] = [Scored(*parts) for parts in zip(scores, lengths, strict=True)]
    return found


def _normalised(document: str) -> list[str]:
    return [plain for sentence in split_sentences(document) if (plain := normalise(sentence))]
