"""What the AAC schemes share: carriers that each hold a bit, picked by a key."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.errors import InputError
from keras_steg.jit import kernel
from keras_steg.stego import payload


@kernel
def _shuffle_front(items: np.ndarray, draws: np.ndarray) -> None:
    """The first steps of a Fisher-Yates shuffle, one for each draw."""
    for k in range(len(draws)):
        other = k + np.int64(draws[k] % np.uint64(len(items) - k))
        items[k], items[other] = items[other], items[k]


def _keyed(carriers: np.ndarray, count: int, key: str) -> np.ndarray:
    """`count` carriers in the key's order. A longer choice starts with the shorter one."""
    order = carriers.copy()
    _shuffle_front(order, np.frombuffer(payload.keystream(key, b"order", 8 * count), "<u8"))
    return order[:count]


def in_books(frames: Frames, books: tuple[int, ...]) -> np.ndarray:
    """Which coefficients are coded with one of `books`."""
    four_flags = np.zeros(16, np.uint32)
    four_flags[list(books)] = 0x01010101
    return four_flags.take(frames.books).view(bool)


class CarrierScheme(ABC):
    """A carrier is named by a position in the flattened `frames.values`.

    Embedding must leave the set of carriers as it was, or the receiver could not find them.
    """

    name: ClassVar[str]

    @abstractmethod
    def mask(self, frames: Frames) -> np.ndarray:
        """True at each carrier, in the shape of `frames.values`."""

    @abstractmethod
    def read(self, frames: Frames, at: np.ndarray) -> np.ndarray:
        """The bits that the carriers `at` hold."""

    @abstractmethod
    def flip(self, frames: Frames, at: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """New values in which the carriers `at` hold the other bit."""

    def carriers(self, frames: Frames) -> np.ndarray:
        return np.flatnonzero(self.mask(frames))

    def capacity_bits(self, frames: Frames) -> int:
        return int(np.count_nonzero(self.mask(frames)))

    def embed(self, frames: Frames, message: bytes, key: str) -> np.ndarray:
        """New values that hold `message`."""
        carriers = self.carriers(frames)
        if payload.HEADER_BITS + 8 * len(message) > len(carriers):
            capacity = payload.capacity_bytes(len(carriers))
            raise InputError(
                f"a message of {len(message)} bytes does not fit: "
                f"the {self.name} capacity is {capacity} bytes"
            )
        bits = payload.seal(message, key)
        at = _keyed(carriers, len(bits), key)
        rng = np.random.default_rng(list(payload.keystream(key, b"signs", 16)))
        return self.flip(frames, at[self.read(frames, at) != bits], rng)

    def extract(self, frames: Frames, key: str) -> bytes:
        """The message that `embed` hid. A wrong key or scheme raises `InputError`."""
        carriers, size = self.carriers(frames), payload.HEADER_BITS
        if size <= len(carriers):
            size = payload.sealed_bits(self.read(frames, _keyed(carriers, size, key)), key)
        if size > len(carriers):
            raise InputError(payload.NO_MESSAGE)
        return payload.unseal(self.read(frames, _keyed(carriers, size, key)), key)

    def simulate(self, frames: Frames, rate: float, rng: np.random.Generator) -> np.ndarray:
        """New values with random bits in a share `rate` of the carriers; half of those change."""
        carriers = self.carriers(frames)
        return self.flip(frames, carriers[rng.random(len(carriers), np.float32) < rate / 2], rng)
