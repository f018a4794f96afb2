"""What the text checks read: one author's text, free of its file's format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Block(NamedTuple):
    """A piece of text as it is written. No sentence runs from one block into the next.

    Attributes:
        text: With its spaces, line ends and invisible characters.
        line: The number of its first line, or of its row or message, counted from 1.
        is_item: It is one cell, message or paragraph: it is known to be running text, and all of
            it has the number `line`.
    """

    text: str
    line: int = 1
    is_item: bool = False


class Memo:
    """The scores of the sentences met so far in a file, since mails quote each other."""

    MOST = 100_000

    def __init__(self) -> None:
        self._known: dict[int, float] = {}

    def scores(
        self, sentences: Sequence[list[str]], score: Callable[[list[list[str]]], Iterable[float]]
    ) -> list[float]:
        """Of each sentence's words. `score` gets those that are new."""
        if len(known := self._known) > self.MOST:
            known = self._known = {}
        keys = [hash(tuple(words)) for words in sentences]
        new = {key: words for key, words in zip(keys, sentences, strict=True) if key not in known}
        if new:
            known.update(zip(new, map(float, score(list(new.values()))), strict=True))
        return [known[key] for key in keys]


@dataclass(frozen=True, slots=True)
class Document:
    """Each call of `blocks` reads the text anew, so that a long one is never held whole.

    Attributes:
        unit: What a block's `line` counts: `line`, `record`, `message`, `paragraph` and so on.
        memo: Shared by the documents of one file, which one model judges.
    """

    blocks: Callable[[], Iterable[Block]]
    unit: str = "line"
    memo: Memo | None = field(default=None, compare=False)

    @classmethod
    def of(cls, text: str) -> "Document":
        return cls(lambda: [Block(text)])
