"""Which sentences of a document a model can judge, a block of text at a time."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from keras_steg.text import prose
from keras_steg.text.document import Block, Document
from keras_steg.text.normalise import words
from keras_steg.text.sentences import placed_sentences

MIN_SENTENCES, MIN_WORDS = 3, 25
_NUMBER = re.compile(r"\d+")


class Sentence(NamedTuple):
    """`number` and `line` count from 1. It is not `distinct` if it repeats one, numbers aside."""

    number: int
    line: int
    text: str
    words: list[str]
    distinct: bool


def place(document: Document, first: int, last: int) -> str:
    """Such as `line 3` or `rows 3 to 9`."""
    return f"{document.unit} {first}" if first == last else f"{document.unit}s {first} to {last}"


def _letters(found: list[str]) -> int:
    return sum(len(word) for word in found if not word.isdigit())


def _layout(block: Block) -> str | None:
    return None if block.is_item else prose.layout(block.text)


def written_sentences(document: Document) -> Iterator[tuple[int, str]]:
    """Every sentence with the number that `Reading` gives it, at a fraction of the cost."""
    blocks = (block for block in document.blocks() if not _layout(block))
    return enumerate((text for block in blocks for _, text in placed_sentences(block.text)), 1)


class Reading:
    """Picks the sentences to score, and at the end says why there is no verdict, if so."""

    def __init__(self, common: Container[str]) -> None:
        self._common = common
        self._seen: set[int] = set()
        self._layouts: Counter[str | None] = Counter()
        self._familiarity = prose.Familiarity(0, 0, True)
        self._sentences = self._letters = self._read_letters = 0
        self._words = self._plain_words = self._distinct_words = 0

    def sentences(self, document: Document) -> Iterator[Sentence]:
        for block in document.blocks():
            layout = _layout(block)
            self._layouts[layout] += len(block.text)
            if layout:
                self._letters += _letters(words(block.text))
            for offset, text in () if layout else placed_sentences(block.text):
                self._sentences += 1
                if found := self._words_of(text):
                    key, known = hash(_NUMBER.sub("0", " ".join(found))), len(self._seen)
                    self._seen.add(key)
                    self._read_letters += _letters(found)
                    self._distinct_words += len(found) * (distinct := len(self._seen) > known)
                    line = block.line if block.is_item else block.line + offset
                    yield Sentence(self._sentences, line, text, found, distinct)

    def _words_of(self, text: str) -> list[str]:
        """None for a sentence of numbers, symbols or another language."""
        found = words(text)
        self._letters += _letters(found)
        self._words += len(found)
        if not found or not prose.is_wordy(text):
            return []
        familiarity = prose.Familiarity.of(found, self._common)
        self._plain_words += len(found)
        self._familiarity = self._familiarity.plus(familiarity)
        return [] if familiarity.is_below(prose.FAMILIAR_SENTENCE) else found

    @property
    def analysed(self) -> float:
        """By letters, so that a date or a link on a line of its own does not count as unread."""
        return self._read_letters / max(self._letters, 1)

    @property
    def reason(self) -> str | None:
        if 2 * self._layouts[None] < self._layouts.total():
            layout = max(filter(None, self._layouts), key=self._layouts.__getitem__)
            hint = "; name its text with --column" if layout == "a table" else ""
            return f"looks like {layout}, not prose{hint}"
        if 2 * self._plain_words < self._words:
            return "is mostly numbers or symbols, not prose"
        if self._familiarity.is_below(prose.FAMILIAR_DOCUMENT):
            return "is not prose in the language that the model was trained on"
        if len(self._seen) < MIN_SENTENCES or self._distinct_words < MIN_WORDS:
            return f"has too little text: it takes {MIN_SENTENCES} sentences and {MIN_WORDS} words"
        if self._distinct_words < 2.5 * len(self._seen):
            return "is a list of words, not sentences"
        return None
