"""Held-out human documents by genre: one half sets thresholds, the other tests them."""

from collections.abc import Iterator
from pathlib import Path

from keras_steg.data.corpora import lot, split_of
from keras_steg.text.documents import read_documents
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import split_sentences

from .text_pool import corpus_file

# Captions, tweets and news sentences come singly, so this many in a row stand for a document.
ITEMS_A_DOCUMENT = {"coco": 100, "twitter": 60, "news": 100, "imdb": 1}
# These set no threshold either, so they show what happens on a wholly new genre.
TEST_ONLY = ("lee_news", "handbook", "plays", "brown_learned")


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


def _normalised(document: str) -> list[str]:
    return [plain for sentence in split_sentences(document) if (plain := normalise(sentence))]
