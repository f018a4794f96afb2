"""Text files of any size, plain or gzipped, in UTF-8, UTF-16 or Windows-1252."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError, WrongKindError

# The most text that one corpus file may hold, after unpacking.
MAX_CORPUS_BYTES = 1 << 30
# The start of a file that tells what it is.
HEAD_BYTES = 8192
# The share of a file that may go unread, in a corpus or under the verdict `clean`.
MOST_UNREAD = 0.1

_SAMPLE_BYTES, _BLOCK_CHARACTERS = 16 << 20, 1 << 20
# Where to end a block, from best to worst.
_BREAKS = [re.compile(f"(?s).*{end}") for end in (r"[.!?]\s*\n", r"\n", r"[.!?]\s", r"\s")]

_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
# A NUL, or a byte that the encoding has no character for, as `surrogateescape` decodes it.
_STRAY = re.compile("[\0\udc80-\udcff]+")


class TextFile:
    """Checks the size, and finds the encoding from the first 16 MiB that are not all ASCII.

    Stray bytes are left out of the text. `stray_bytes` counts them.
    """

    def __init__(self, path: Path, max_bytes: int = MAX_CORPUS_BYTES) -> None:
        self.path = path
        with self._bytes() as file:
            sample = file.read(HEAD_BYTES)
            if not is_text(sample):
                raise WrongKindError("is binary data, not text", path)
            is_wide = _is_wide(sample)
            size = len(sample := sample + file.read(_SAMPLE_BYTES))
            while size <= max_bytes and (block := file.read(_SAMPLE_BYTES)):
                size += len(block)
                sample = block if sample.isascii() and not is_wide else sample
        if size > max_bytes:
            raise InputError(f"more than {max_bytes >> 20} MiB of text; split the file", path)
        self.size, self.encoding = size, encoding_of(sample)

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        try:
            with self.path.open("rb") as file:
                yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or f"broken gzip: {error}"
            raise InputError(cause, self.path) from error

    def _decoded(self, method: str, size: int) -> Iterator[str]:
        with self._bytes() as file:
            text = io.TextIOWrapper(file, self.encoding, _errors(self.encoding), newline="")
            read = getattr(text, method)
            yield read(size).lstrip("\ufeff")
            yield from iter(lambda: read(size), "")

    def _pieces(self, method: str, size: int) -> Iterator[str]:
        return (_STRAY.sub("", piece) for piece in self._decoded(method, size))

    def stray_bytes(self) -> tuple[int, int]:
        """How many there are, and how many of them are the NULs that pad the file's end."""
        count = padding = 0
        for piece in self._decoded("read", _BLOCK_CHARACTERS):
            count += sum(map(len, _STRAY.findall(piece)))
            kept = piece.rstrip("\0")
            padding = len(piece) - len(kept) + (0 if kept else padding)
        return count, padding

    def read(self) -> str:
        return "".join(self._pieces("read", -1))

    def lines(self) -> Iterator[str]:
        return self._pieces("readline", -1)

    def blocks(self) -> Iterator[str]:
        """About a million characters at a time, ending with a sentence or line if they can."""
        held = ""
        for piece in self._pieces("read", _BLOCK_CHARACTERS):
            if len(held) + len(piece) > _BLOCK_CHARACTERS:
                found = (end.match(held, len(held) // 2) for end in _BREAKS)
                cut = next((match.end() for match in found if match), len(held))
                yield held[:cut]
                held = held[cut:]
            held += piece
        yield held


def _is_wide(data: bytes) -> bool:
    """Whether it is UTF-16: by its byte-order mark, or by NULs in every other place."""
    head = data[:HEAD_BYTES].rstrip(b"\0")
    fewer, more = sorted((head[::2].count(0), head[1::2].count(0)))
    return head.startswith((b"\xff\xfe", b"\xfe\xff")) or more > 1 + len(head) / 4 + 10 * fewer


def _errors(encoding: str) -> str:
    return "replace" if encoding.startswith("utf_16") else "surrogateescape"


def is_text(head: bytes) -> bool:
    """Whether a file's start has as few control characters as text does. Random bytes have 10%."""
    if _is_wide(head):
        head = head.decode(encoding_of(head), "replace").encode().replace("\ufffd".encode(), b"\1")
    content = head.rstrip(b"\0")
    controls = len(content) - len(content.translate(None, _CONTROLS))
    return controls <= 1 + len(content) / 50 and bool(content or not head)


def encoding_of(sample: bytes) -> str:
    """UTF-16, or UTF-8 even with stray bytes among its characters, or else Windows-1252."""
    if _is_wide(sample):
        head = sample[:HEAD_BYTES]
        is_big = head.startswith(b"\xfe\xff") or head[::2].count(0) > head[1::2].count(0)
        return "utf_16_be" if is_big else "utf_16_le"
    valid = sample.decode("utf_8", "ignore")
    encoded = len(valid.encode())
    return "utf_8" if len(sample) - encoded <= encoded - len(valid) else "cp1252"


def decode(data: bytes) -> str:
    """Bytes that declare no encoding, as a file of them would be read."""
    encoding = encoding_of(data)
    return _STRAY.sub("", data.decode(encoding, _errors(encoding))).lstrip("\ufeff")


def read_text(path: Path, max_bytes: int = MAX_CORPUS_BYTES) -> str:
    return TextFile(path, max_bytes).read()
