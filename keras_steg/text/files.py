"""Text files of any size, plain or gzipped, in UTF-8, UTF-16 or Windows-1252."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer

from keras_steg.errors import InputError, WrongKindError

# The most text that one corpus file may hold, after unpacking.
MAX_CORPUS_BYTES = 1 << 30

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_HEAD_BYTES, _SAMPLE_BYTES, _BLOCK_CHARACTERS = 8192, 16 << 20, 1 << 20
# Where to end a block, from best to worst.
_BREAKS = [re.compile(f"(?s).*{end}") for end in (r"[.!?]\s*\n", r"\n", r"[.!?]\s", r"\s")]


class TextFile:
    """Checks the size, and finds the encoding from the first 16 MiB that are not all ASCII."""

    def __init__(self, path: Path, max_bytes: int = MAX_CORPUS_BYTES) -> None:
        self.path = path
        with self._bytes() as file:
            sample = file.read(_HEAD_BYTES)
            if b"\0\0\0\0" in sample:
                raise WrongKindError("is binary data, not text", path)
            size = len(sample := sample + file.read(_SAMPLE_BYTES))
            while size <= max_bytes and (block := file.read(_SAMPLE_BYTES)):
                size += len(block)
                sample = block if sample.isascii() and b"\0" not in sample else sample
        if size > len(sample) and (cut := sample.rfind(b" ")) > 0:  # not inside a character
            sample = sample[: cut - cut % 2 * (b"\0" in sample)]
        self.size, self.encoding = size, _encoding(sample, path)
        if size > max_bytes:
            raise InputError(f"more than {max_bytes >> 20} MiB of text; split the file", path)

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        try:
            with self.path.open("rb") as file:
                yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or f"broken gzip: {error}"
            raise InputError(cause, self.path) from error

    def _pieces(self, method: str, size: int) -> Iterator[str]:
        with self._bytes() as file:
            read = getattr(io.TextIOWrapper(file, self.encoding, "replace", newline=""), method)
            piece = read(size)
            yield piece.lstrip("\ufeff")
            yield from iter(lambda: read(size), "")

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


def _encoding(sample: bytes, path: Path) -> str:
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    # The library ranks by how tidy the text looks, but valid UTF-8 is UTF-8 however untidy.
    match = max(matches, key=lambda m: m.encoding == "utf_8" and b"\0" not in sample, default=None)
    if match is None:
        raise WrongKindError("is not text in UTF-8, UTF-16 or Windows-1252", path)
    if "\0" in str(match):
        raise WrongKindError("is not text: it holds NUL bytes", path)
    return match.encoding


def read_text(path: Path, max_bytes: int = MAX_CORPUS_BYTES) -> str:
    return TextFile(path, max_bytes).read()
