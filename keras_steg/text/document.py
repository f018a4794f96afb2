"""What the text checks read: one author's text, free of its file's format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Document:
    """Each call of `blocks` reads the text anew, so that a long one is never held whole.

    Attributes:
        unit: What a block's `line` counts: `line`, `row`, `message`, `paragraph` or `page`.
    """

    blocks: Callable[[], Iterable[Block]]
    unit: str = "line"

    @classmethod
    def of(cls, text: str) -> "Document":
        return cls(lambda: [Block(text)])
