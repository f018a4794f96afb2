"""Plain text, and the text column of a table."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from keras_steg.errors import InputError
from keras_steg.text.document import Block, Document
from keras_steg.text.documents import format_of, is_table, read_cells
from keras_steg.text.files import TextFile

MAX_BYTES = 256 << 20
MAX_JSON_BYTES = 16 << 20  # a JSON document is parsed whole


def read(path: Path, column: str | None = None) -> Document:
    """Prose, or the text column of a table. A file's faults are raised now."""
    file = TextFile(path, MAX_JSON_BYTES if format_of(path) == ".json" else MAX_BYTES)

    def cells() -> Iterator[Block]:
        return (Block(cell, row, True) for row, cell in enumerate(read_cells(file, column), 1))

    def blocks() -> Iterator[Block]:
        line = 1
        for text in file.blocks():
            yield Block(text, line)
            line += text.count("\n")

    if is_table(path):
        try:
            deque(cells(), maxlen=0)
            return Document(cells, "row")
        except InputError:
            if column is not None:
                raise
    return Document(blocks)
