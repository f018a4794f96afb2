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
ANY_TYPE = signatures.ARCHIVES_AND_DOCUMENTS | signatures.PICTURES | signatures.SOUNDS
FEWEST_RANDOM = 64  # digests and identifiers are shorter
_BLOCK = 4096
_EVEN = 5.0  # standard deviations of chi-square
_DENSE = 7.0  # bits a byte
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


def _random_part(data: bytes, fewest: int) -> int | None:
    """Where random bytes start, if what else there is looks like headers and not like media."""
    if len(data) < fewest:
        return None
    if is_even(data):
        return 0
    if len(data) < 2 * _BLOCK:
        # A short payload may stand behind a marker or a length.
        half = len(data) // 2
        is_marked = half >= max(fewest, 256) and entropy(data[:16]) < 3.75
        return 16 if is_marked and is_even(data[16:]) else None
    blocks = {at: data[at : at + _BLOCK] for at in range(0, len(data) - _BLOCK + 1, _BLOCK)}
    even = {at for at, block in blocks.items() if is_even(block)}
    dense = sum(entropy(block) > _DENSE for at, block in blocks.items() if at not in even)
    # A block at either end of the payload is partly something else.
    return min(even) if even and dense <= min(len(even), 2) + len(even) // 50 else None


def payload_in(
    data: bytes,
    at: int = 0,
    types: dict[str, bytes] = ANY_TYPE,
    fewest_random: float = FEWEST_RANDOM,
) -> Payload | None:
    """The payload in `data`, which starts at the file's byte `at`."""
    if found := signatures.first_signature(data, types):
        return Payload(found[1], at + found[0])
    at += len(data) - len(data.lstrip(b"\0"))
    data = data.strip(b"\0")
    if _ENCODED.fullmatch(data.strip()) and entropy(data) > 3.8:
        return Payload(ENCODED, at)
    start = _random_part(data, int(min(fewest_random, len(data) + 1)))
    return None if start is None else Payload(RANDOM, at + start)


def payload_between(
    content: FileBytes, start: int, end: int, types: dict[str, bytes], fewest_random: float
) -> Payload | None:
    found = payload_in(content[start : min(end, start + _WINDOW)], start, types, fewest_random)
    if found or end - start <= _WINDOW:
        return found
    last = max(end - _WINDOW, start + _WINDOW - _BLOCK)
    data = content[last:end]
    # After a megabyte of media, the same test would find an even stretch of it.
    is_after_media = entropy(content[last - _BLOCK : last]) > _DENSE
    return payload_in(data, last, types, np.inf if is_after_media else fewest_random)
