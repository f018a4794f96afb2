"""Keyed framing of a message, so that a wrong key gives an error and never garbage.

A sealed message is an 8-byte HMAC tag, then its 4-byte length and its bytes under a SHAKE-256
keystream that the tag seeds. Its bits look random, as the papers assume.
"""

import hashlib
import hmac

import numpy as np

from keras_steg.errors import InputError

TAG_BYTES = 8
HEADER_BYTES = TAG_BYTES + 4
HEADER_BITS = 8 * HEADER_BYTES
NO_MESSAGE = "holds no message for this key and scheme"


def keystream(key: str, purpose: bytes, size: int) -> bytes:
    """`size` bytes that depend on the key and the purpose. Longer streams extend shorter ones."""
    secret = hmac.digest(key.encode("utf-8", "surrogateescape"), purpose, "sha256")
    return hashlib.shake_256(secret).digest(size)


def _tag(message: bytes, key: str) -> bytes:
    return hmac.digest(keystream(key, b"tag", 32), message, "sha256")[:TAG_BYTES]


def _mask(data: bytes, key: str, tag: bytes) -> bytes:
    pad = keystream(key, b"mask" + tag, len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(pad, np.uint8)).tobytes()


def capacity_bytes(bits: int) -> int:
    """The longest message that `bits` bits hold."""
    return max(bits // 8 - HEADER_BYTES, 0)


def seal(message: bytes, key: str) -> np.ndarray:
    """The bits to hide, one uint8 each."""
    tag = _tag(message, key)
    body = _mask(len(message).to_bytes(4, "big") + message, key, tag)
    return np.unpackbits(np.frombuffer(tag + body, np.uint8))


def sealed_bits(bits: np.ndarray, key: str) -> int:
    """How many bits the whole sealed message claims to take, given its first `HEADER_BITS`."""
    header = np.packbits(bits[:HEADER_BITS]).tobytes()
    length = _mask(header[TAG_BYTES:], key, header[:TAG_BYTES])
    return HEADER_BITS + 8 * int.from_bytes(length, "big")


def unseal(bits: np.ndarray, key: str) -> bytes:
    """The message at the start of `bits`. Bits after its end are ignored."""
    size = sealed_bits(bits, key)
    if size > len(bits):
        raise InputError(NO_MESSAGE)
    data = np.packbits(bits[:size]).tobytes()
    tag = data[:TAG_BYTES]
    message = _mask(data[TAG_BYTES:], key, tag)[4:]
    if not hmac.compare_digest(tag, _tag(message, key)):
        raise InputError(NO_MESSAGE)
    return message
