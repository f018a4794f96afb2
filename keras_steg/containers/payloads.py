"""Telling a payload from what ordinary writers leave behind.

A payload is a file of a known type, or bytes that are evenly random, as ciphertext is. Compressed
audio is dense but not even, and tables of an index are sparse.
"""

import re
from dataclasses import dataclass

import numpy as np

from keras_steg.containers import signatures
from keras_steg.containers.content import FileBytes

RANDOM, ENCODED = "random or encrypted data", "data in Base64 or hexadecimal"
_MEDIA = signatures.PICTURES | signatures.SOUNDS
FEWEST_RANDOM = 64  # digests and identifiers are shorter
_BLOCK = 4096
_EVEN = 5.0  # standard deviations of chi-square
_DENSE = 7.0  # bits a byte
_HEADERS = 6.8  # bits a byte; 256 random bytes show 7.2
_HEXADECIMAL = 3.8  # bits a character, at the least
_WINDOW = 1 << 20  # how much of each end of a long stretch is looked at
_ENCODED = re.compile(rb"[A-Za-z0-9+/_\-=\r\n]{128,}")


@dataclass(frozen=True)
class Payload:
    """`what` completes "so many bytes of ...". It starts at the file's byte `at`."""

    what: str
    at: int

    @property
    def is_named(self) -> bool:
        """Whether it shows its type, which damage never does."""
        return self.what != RANDOM


def _counts(data: bytes) -> np.ndarray:
    return np.bincount(np.frombuffer(data, np.uint8), minlength=256)


def entropy(data: bytes) -> float:
    """In bits a byte."""
    shares = (counts := _counts(data))[counts > 0] / len(data)
    return float(-shares @ np.log2(shares))


def is_even(data: bytes) -> bool:
    """Whether the bytes pass a chi-square test of being uniformly random."""
    mean = len(data) / 256
    return ((_counts(data) - mean) ** 2).sum() / mean < 255 + _EVEN * np.sqrt(2 * 255)


def _random_part(data: bytes, fewest: float) -> int | None:
    """Where random bytes start, if what else there is looks like headers and not like media."""
    if len(data) < fewest:
        return None
    if is_even(data):
        return 0
    # Small blocks would let compressed audio pass for even.
    size = _BLOCK if len(data) >= 4 * _BLOCK else _BLOCK // 4
    starts = range(len(data) % size, len(data), size)
    blocks = {at: data[at : at + size] for at in starts}
    even = {at for at, block in blocks.items() if is_even(block)}
    dense = sum(entropy(block) > _DENSE for at, block in blocks.items() if at not in even)
    # A block at either end of the payload is partly something else.
    if not even or dense > min(len(even), 2) + len(even) // 50:
        return None
    joined = b"".join(blocks[at] for at in sorted(even)[1:] or even)
    is_clear = len(joined) >= 2 * _BLOCK or entropy(data[:256]) < _HEADERS
    return min(even) if is_clear and len(joined) >= fewest and is_even(joined) else None


def payload_in(data: bytes, at: int = 0, fewest_random: float = FEWEST_RANDOM) -> Payload | None:
    """The payload in `data`, which starts at the file's byte `at`."""
    at += len(data) - len(data := data.lstrip(b"\0"))
    media = signatures.first_signature(data, _MEDIA)
    if media and media[0] == 0:
        return Payload(media[1], at)
    if found := signatures.first_signature(data, signatures.ARCHIVES_AND_DOCUMENTS):
        return Payload(found[1], at + found[0])
    if media:  # behind a header, it is a camera's thumbnail or a tagger's old cover
        return None
    data = data.rstrip(b"\0")
    if _ENCODED.fullmatch(data.strip()) and entropy(data) > _HEXADECIMAL:
        return Payload(ENCODED, at)
    start = _random_part(data, fewest_random)
    return None if start is None else Payload(RANDOM, at + start)


def payload_between(
    content: FileBytes, start: int, end: int, fewest_random: float
) -> Payload | None:
    found = payload_in(content[start : min(end, start + _WINDOW)], start, fewest_random)
    if found or end - start <= _WINDOW:
        return found
    last = max(end - _WINDOW, start + _WINDOW - _BLOCK)
    # In a long run of media, the test would sooner or later find an even stretch.
    is_after_media = entropy(content[last - _BLOCK : last]) > _DENSE
    return payload_in(content[last:end], last, np.inf if is_after_media else fewest_random)
