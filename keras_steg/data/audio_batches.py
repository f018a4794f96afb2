"""Batches of cover and stego units, read from disk as they are needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.aac.stream import Frames, Stream
from keras_steg.containers.source import open_stream
from keras_steg.data.audio_set import Pair
from keras_steg.errors import InputError
from keras_steg.features.units import UNIT_FRAMES, is_active, lane_of, lanes, unit_starts
from keras_steg.features.views import View
from keras_steg.stego.audio import scheme_named

CACHE_BYTES = 1 << 30
CLIP_FRAMES = 430  # ten seconds at 44.1 kHz


@dataclass(frozen=True)
class Example:
    """The same unit before and after embedding."""

    cover: Frames
    stego: Frames
    scheme: str | None
    rate: float | None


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

    def example(self, pair: Pair, rng: np.random.Generator, fresh: bool) -> Example:
        """A random unit of a pair. If `fresh` and the scheme is known, it is embedded anew."""
        if fresh and pair.scheme and pair.rate:
            stream = self.open(pair.cover)
            unit = self.random_unit(stream, len(stream), rng)[0]
            changed = unit.with_values(scheme_named(pair.scheme).simulate(unit, pair.rate, rng))
        else:
            cover, stego, frames = self.open_pair(pair)
            unit, start, lane = self.random_unit(cover, frames, rng)
            changed = lane_of(stego.parse(start, start + UNIT_FRAMES), lane)
        return Example(unit, changed, pair.scheme, pair.rate)

    def every_example(self, pair: Pair) -> Iterator[Example]:
        """Each unit of a pair whose cover is not silence."""
        cover, stego, frames = self.open_pair(pair)
        for start in unit_starts(frames):
            blocks = [stream.parse(start, start + UNIT_FRAMES) for stream in (cover, stego)]
            for lane in lanes(blocks[0]):
                unit, changed = (lane_of(block, lane) for block in blocks)
                if is_active(unit):
                    yield Example(unit, changed, pair.scheme, pair.rate)

    def epoch(self, pairs: Sequence[Pair], fresh: bool) -> list[Draw]:
        """One draw for every ten seconds of each pair."""

        def draw(pair: Pair) -> Draw:
            return lambda rng: self.example(pair, rng, fresh)

        counts = [max(1, round(len(self.open(pair.cover)) / CLIP_FRAMES)) for pair in pairs]
        return [draw(pair) for pair, count in zip(pairs, counts, strict=True) for _ in range(count)]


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
