"""The private scratch space in which one file is taken apart, and the limits on doing so."""

import re
import struct
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from threading import Lock
from typing import IO

from keras_steg.readers.part import LimitError, Part
from keras_steg.text.document import Block, Document, Memo

MAX_DEPTH = 16
# A file may unpack to FREE_BYTES, or else to MAX_RATIO times its size, but never past MAX_BYTES.
FREE_BYTES, MAX_RATIO, MAX_BYTES = 16 << 20, 100, 16 << 30
# It may have FREE_PARTS, and one more for every BYTES_A_PART of its size, but never MAX_PARTS.
FREE_PARTS, BYTES_A_PART, MAX_PARTS = 2_000, 64, 250_000

_BLOCK = struct.Struct("<QQ?")  # the bytes of its text, its line, and whether it is an item
_SPOOL_IN_MEMORY = 4 << 20
_SUFFIXES = re.compile(r"(?:\.[A-Za-z0-9]{1,8}){1,2}\Z")


def unpacking_limit(packed: int) -> int:
    return min(max(FREE_BYTES, MAX_RATIO * packed), MAX_BYTES)


def bomb_cause(packed: int) -> str:
    limit = unpacking_limit(packed) >> 20
    return f"unpacks to more than {limit:,} MiB, the limit for {packed:,} packed bytes"


class Workspace(ExitStack):
    """Holds what readers unpack until the block ends. The names in a file never name a path.

    Attributes:
        column, author_column: Where a table has its text and its writers.
        depth: How many files lie around the one being read.
    """

    def __init__(
        self, size: int, column: str | None = None, author_column: str | None = None
    ) -> None:
        super().__init__()
        self.column, self.author_column = column, author_column
        self.depth, self.memo = 0, Memo()
        self.bytes_left = unpacking_limit(size)
        self._size, self._most_parts = size, min(FREE_PARTS + size // BYTES_A_PART, MAX_PARTS)
        self._parts = self._files = self._spooled = 0
        self._reading = Lock()

    def count_parts(self, count: int = 1) -> None:
        self._parts += count
        if self._parts > self._most_parts:
            raise LimitError(f"has more than {self._most_parts:,} parts, the limit for its size")

    def count_bytes(self, count: int) -> None:
        self.bytes_left -= count
        if self.bytes_left < 0:
            raise LimitError(bomb_cause(self._size))

    @cached_property
    def _folder(self) -> Path:
        scratch = TemporaryDirectory(prefix="keras-steg-", ignore_cleanup_errors=True)
        return Path(self.enter_context(scratch))

    def new_file(self, name: str) -> Path:
        """A free path with the extension of `name`."""
        self._files += 1
        suffixes = _SUFFIXES.search(name[-20:])
        return self._folder / f"{self._files}{suffixes[0] if suffixes else ''}"

    def store(self, name: str, chunks: Iterable[bytes]) -> Path:
        path = self.new_file(name)
        with path.open("wb") as file:
            for chunk in chunks:
                self.count_bytes(len(chunk))
                file.write(chunk)
        return path

    @cached_property
    def _spool(self) -> IO[bytes]:
        return self.enter_context(SpooledTemporaryFile(_SPOOL_IN_MEMORY))

    def keep(self, block: Block) -> int:
        """Put a block aside, and return its place. Blocks are kept before any is read back."""
        text, place = block.text.encode("utf-8", "surrogatepass"), self._spooled
        self._spooled += self._spool.write(_BLOCK.pack(len(text), block.line, block.is_item) + text)
        return place

    def document(self, places: Iterable[int], unit: str) -> Document:
        """The document of the blocks that were kept at these places."""
        return Document(_Kept(self, array("q", places)), unit, self.memo)

    def block_at(self, place: int) -> Block:
        with self._reading:
            self._spool.seek(place)
            size, line, is_item = _BLOCK.unpack(self._spool.read(_BLOCK.size))
            text = self._spool.read(size)
        return Block(text.decode("utf-8", "surrogatepass"), line, is_item)

    def text_part(self, blocks: Iterable[Block], unit: str, name: str = "") -> Part:
        places, size = array("q"), 0
        for block in blocks:
            if block.text.strip():
                places.append(self.keep(block))
                size += len(block.text)
        return Part(name, self.document(places, unit), size)


@dataclass(slots=True)
class _Kept:
    """A document's blocks. A mailbox has one for each mail, and a closure would be larger."""

    workspace: Workspace
    places: "array[int]"

    def __call__(self) -> Iterator[Block]:
        return map(self.workspace.block_at, self.places)
