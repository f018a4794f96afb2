"""Plain text, and what every reader of a text format needs from it."""

from collections.abc import Iterator
from pathlib import Path

from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block, Document
from keras_steg.text.files import TextFile

MAX_BYTES = 256 << 20


def read(path: Path, workspace: Workspace) -> Part:
    file = TextFile(path, MAX_BYTES)

    def blocks() -> Iterator[Block]:
        line = 1
        for text in file.blocks():
            yield Block(text, line)
            line += text.count("\n") + text.count("\r") - text.count("\r\n")

    document = Document(blocks, memo=workspace.memo)
    return with_stray_bytes(Part(content=document, size=file.size), file)


def with_stray_bytes(part: Part, file: TextFile) -> Part:
    """Note the bytes that are not text. NULs that pad the end hide nothing, and cost nothing."""
    count, padding = file.stray_bytes()
    if count:
        what = "1 byte that is" if count == 1 else f"{count:,} bytes that are"
        part.add_loss(f"left out {what} not text", (count - padding) / max(file.size - padding, 1))
    return part
