"""Batches of cover and stego units, read from disk as they are needed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.aac.stream import Frames, Stream
from keras_steg.containers.source import open_stream
from keras_steg.data.audio_set import Pair
from keras_steg.data.embedding import Embedding, Example
from keras_steg.errors import InputError
from keras_steg.features.units import UNIT_FRAMES, View, is_active, lane_of, lanes, unit_starts

CACHE_BYTES = 1 << 30

Draw = Callable[[np.random.Generator], Example]
Collate = Callable[[Sequence[Example]], tuple[Any, Any]]


class Library:
    """Opens files, and keeps the coded frames of as many as fit in `CACHE_BYTES`."""

    def __init__(self) -> None:
        self._streams: dict[Path, Stream] = {}
        self._size = 0

    def open(self, path: Path) -> Stream:
        if (stream := self._streams.get(path)) is None:
            stream = open_stream(path)
            if len(stream) < UNIT_FRAMES:
                raise InputError(f"has {len(stream)} frames, and a unit takes {UNIT_FRAMES}", path)
            if self._size < CACHE_BYTES:
                self._size += stream.track.data.nbytes + 2 * stream.track.frames.nbytes
                self._streams[path] = stream
        return stream

    def open_pair(self, pair: Pair) -> tuple[Stream, Stream, int]:
        """Both files, and how many frames they have in common."""
        if pair.stego is None:
            raise InputError("has no stego file, and no scheme to make one with", pair.cover)
        cover, stego = self.open(pair.cover), self.open(pair.stego)
        if cover.channels != stego.channels:
            raise InputError(f"has other channels than its cover {pair.cover}", pair.stego)
        return cover, stego, min(len(cover), len(stego))

    def random_unit(
        self, stream: Stream, frames: int, rng: np.random.Generator, size: int = UNIT_FRAMES
    ) -> tuple[Frames, int, slice]:
        """A unit among the first `frames`, if possible not silence, with its start and channels.

        A smaller `size` gives a crop of that many frames.
        """
        for _ in range(8):
            start = int(rng.integers(frames - size + 1))
            block = stream.parse(start, start + size)
            elements = lanes(block)
            lane = elements[rng.integers(len(elements))]
            if is_active(unit := lane_of(block, lane)):
                break
        return unit, start, lane

    def example(
        self, pair: Pair, embedding: Embedding | None, rng: np.random.Generator, size: int
    ) -> Example:
        """A random unit of a pair: embedded anew, or without an `embedding` from its stego file."""
        if embedding:
            stream = self.open(pair.cover)
            return embedding(self.random_unit(stream, len(stream), rng, size)[0], rng)
        cover, stego, frames = self.open_pair(pair)
        unit, start, lane = self.random_unit(cover, frames, rng, size)
        return Example(
            unit, lane_of(stego.parse(start, start + size), lane), pair.scheme, pair.rate
        )

    def every_example(
        self, pair: Pair, embedding: Embedding | None, rng: np.random.Generator
    ) -> Iterator[Example]:
        """Likewise, each unit whose cover is not silence."""
        cover = stego = self.open(pair.cover)
        frames = len(cover)
        if not embedding:
            cover, stego, frames = self.open_pair(pair)
        for start in unit_starts(frames):
            block = cover.parse(start, start + UNIT_FRAMES)
            for lane in lanes(block):
                if not is_active(unit := lane_of(block, lane)):
                    continue
                if embedding:
                    yield embedding(unit, rng)
                else:
                    changed = lane_of(stego.parse(start, start + UNIT_FRAMES), lane)
                    yield Example(unit, changed, pair.scheme, pair.rate)


def paired(view: View, cover_view: View | None = None) -> Collate:
    """The paper's batches: each cover, then its stego. `cover_view` may be a cached `view`."""
    cover_view = cover_view or view

    def collate(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
        units = [unit for one in examples for unit in (cover_view(one.cover), view(one.stego))]
        return np.stack(units), np.tile(np.array([0, 1], "int32"), len(examples))

    return collate


class Batches(keras.utils.PyDataset):
    """Full batches of `size` examples, in an order and with randomness that `seed` fixes."""

    def __init__(
        self,
        draws: Sequence[Draw],
        collate: Collate,
        size: int,
        seed: Sequence[int],
        workers: int = 1,
    ) -> None:
        super().__init__(workers=workers)
        self.draws, self.collate, self.seed = draws, collate, seed
        order, size = np.random.default_rng(seed).permutation(len(draws)), min(size, len(draws))
        self._order = np.resize(order, (-(-len(draws) // size), size))

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        rng = np.random.default_rng([*self.seed, index + 1])
        return self.collate([self.draws[k](rng) for k in self._order[index]])
