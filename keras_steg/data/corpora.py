"""A corpus split by document, with no sentence in two places."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

SPLITS = ("train", "validation", "test")


@dataclass
class Sentences:
    """Normalised sentences, and the number of the document that each comes from."""

    texts: list[str] = field(default_factory=list)
    documents: list[int] = field(default_factory=list)

    def add(self, text: str, document: int) -> None:
        self.texts.append(text)
        self.documents.append(document)


def lot(document: Sequence[str], sides: int) -> int:
    """A number below `sides` that depends on the document's normalised sentences alone."""
    digest = hashlib.sha256(" ".join(document).encode()).digest()
    return int.from_bytes(digest[:8], "big") % sides


def split_of(document: Sequence[str]) -> str:
    """The split of a document: 80% train, 10% validation and 10% test.

    It depends on the text alone, so a language model and every set made from the same corpus
    agree on it, whatever their seeds and the order of the file.
    """
    return SPLITS[max(lot(document, 10) - 7, 0)]


def split_corpus(documents: Iterable[Sequence[str]]) -> dict[str, Sentences]:
    """Split documents of normalised sentences, keeping each sentence only where it first occurs."""
    splits = {split: Sentences() for split in SPLITS}
    seen: set[str] = set()
    for number, document in enumerate(documents):
        split = splits[split_of(document)]
        for sentence in document:
            if sentence not in seen:
                seen.add(sentence)
                split.add(sentence, number)
    return splits
