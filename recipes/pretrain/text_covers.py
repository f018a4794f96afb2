"""Innocent documents by genre. No split has another's documents, writers or prompts."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_steg.data.corpora import lot, split_of
from keras_steg.errors import InputError
from keras_steg.text.documents import read_documents
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import split_sentences

# Captions, tweets and news sentences come singly, so this many in a row stand for a document.
ITEMS_A_DOCUMENT = {"coco": 100, "twitter": 60, "news": 100, "imdb": 1}
# These set no threshold either, so they show what happens on a wholly new genre.
TEST_ONLY = (
    "lee_news",
    "handbook",
    "plays",
    "brown_learned",
    "childrens_stories",
    "word_problems",
    "other_templates",
)
# All of a prompt's continuations begin with these many characters of it.
_PROMPT = 40


def corpus_file(work: Path, name: str) -> Path:
    if not (found := sorted((work / "corpora").glob(f"{name}.*gz"))):
        raise InputError(f"has no {name}.txt.gz or {name}.jsonl.gz", work / "corpora")
    return found[0]


def genres(work: Path, split: str) -> Iterator[tuple[str, list[str]]]:
    """The human and templated documents of `validation` or `test`, learners' aside."""
    for name, size in ITEMS_A_DOCUMENT.items():
        items = read_documents(corpus_file(work, name))[:50_000]
        kept = [item for item in items if split_of(normalised(item)) == split]
        yield name, ["\n".join(kept[start : start + size]) for start in range(0, len(kept), size)]
    for path in sorted(work.glob("corpora/unseen/*.gz")):
        name = path.name.split(".")[0]
        documents = sorted(read_documents(path), key=lambda text: lot([text], 1 << 32))
        if name not in TEST_ONLY:
            yield name, documents[split == "test" :: 2]
        elif split == "test":
            yield name, documents


def learners(work: Path, *splits: str) -> list[str]:
    """Write & Improve's essays."""
    files = (path.read_text(encoding="utf-8") for path in sorted(work.glob("learners/*.json")))
    essays = [json.loads(line) for lines in files for line in lines.splitlines()]
    return _mixed(e["text"] for e in essays if _split(e.get("userid") or e["text"]) in splits)


def machine(work: Path, *splits: str) -> dict[str, list[str]]:
    """Passages without a payload, by the model that wrote them."""
    return {
        path.name.removesuffix(".jsonl.gz"): _mixed(
            text for text in read_documents(path) if _split(text[:_PROMPT]) in splits
        )
        for path in sorted(work.glob("machine/*.jsonl.gz"))
    }


def _split(key: str) -> str:
    return "test" if lot([key], 2) else "train" if lot(["network", key], 3) else "validation"


def _mixed(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=lambda text: lot(["order", text], 1 << 32))


def normalised(document: str) -> list[str]:
    return [plain for sentence in split_sentences(document) if (plain := normalise(sentence))]
