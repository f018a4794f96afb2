"""A file's bytes, read as they are needed."""

import io
from collections.abc import Iterator
from typing import BinaryIO

_BLOCK = 1 << 20


class FileBytes:
    """Slices of an open file. Unlike a memory map, it keeps nothing in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(stop - start, 0))

    def blocks(self, start: int, end: int) -> Iterator[bytes]:
        return (self[at : min(at + _BLOCK, end)] for at in range(start, end, _BLOCK))
