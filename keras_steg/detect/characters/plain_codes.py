"""Reading a message that is written into symbols without a key."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import permutations

import numpy as np

# Only the start of a message is read and shown.
_MOST_SYMBOLS = 4096
_FEWEST_CHARACTERS = 4
_USUAL = re.compile(r"[a-z ]")
_WORDY = re.compile(r"[\w\s.,:/@'-]")


def as_text(data: bytes) -> str | None:
    """The bytes as text, if they are UTF-8 and read as text. NULs pad, or come from UTF-16."""
    text = data.replace(b"\0", b"").decode("utf-8", "replace").removesuffix("\ufffd")
    text = " ".join(text.split())
    is_plain = text.isprintable() and "\ufffd" not in text and len(set(text)) >= 3
    is_wordy = len(_WORDY.findall(text)) >= max(0.8 * len(text), _FEWEST_CHARACTERS)
    return text if is_plain and is_wordy else None


def best_text(readings: Iterable[bytes]) -> str | None:
    texts = filter(None, map(as_text, readings))
    return max(texts, key=lambda text: len(_USUAL.findall(text)), default=None)


def from_symbols(symbols: Sequence[Hashable], padding: Hashable = None) -> str | None:
    """Try symbols as binary or base-4 digits, and as binary numbers with a separator.

    Where the symbol `padding` is also what unchanged text has, the first byte may begin with it.
    """
    symbols = list(symbols[:_MOST_SYMBOLS])
    if len(set(symbols)) not in (2, 3, 4):
        return None
    if padding not in symbols:
        return best_text(_readings(symbols))
    padded = ([padding] * count + symbols + [padding] * 7 for count in range(4))
    return best_text(reading for one in padded for reading in _readings(one))


def _readings(symbols: list[Hashable]) -> Iterator[bytes]:
    for order in permutations(dict.fromkeys(symbols)):
        digits = np.array([order.index(symbol) for symbol in symbols], np.uint8)
        if len(order) == 2:
            yield packed(digits)
        elif len(order) == 4:
            yield packed(np.column_stack([digits >> 1, digits & 1]).ravel())
        else:
            numbers = "".join(map(str, digits.tolist())).replace("2", " ").split()
            if all(len(number) <= 8 for number in numbers):
                yield bytes(int(number, 2) for number in numbers)


def packed(bits: Sequence[int] | np.ndarray) -> bytes:
    """Whole bytes, most significant bit first."""
    return np.packbits(np.array(bits[: len(bits) // 8 * 8], np.uint8)).tobytes()
