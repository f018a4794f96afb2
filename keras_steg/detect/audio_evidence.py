"""Running a unit-level network over a file.

Its evidence has a row for each place in `unit_starts`; `features.columns` names the columns.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.detect.audio_repeats import Loops, fresh_part
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.odds import clipped_log_odds
from keras_steg.features.units import (
    ACTIVE_COEFFICIENTS,
    UNIT_FRAMES,
    View,
    lane_of,
    lanes,
    unit_starts,
)

Network = Callable[[Iterable[np.ndarray]], Iterable[np.ndarray]]
LOG_ODDS_LIMIT = 10.0  # so that no single unit outvotes a window
HEAD_UNITS = 4  # tools that fill carriers in order put a short message there
_CHUNK_UNITS = 40


def as_evidence(probabilities: np.ndarray) -> np.ndarray:
    """The evidence of a network without a head."""
    log_odds = clipped_log_odds(probabilities, LOG_ODDS_LIMIT)
    return np.column_stack([np.ones_like(log_odds), log_odds])


def network_of(folder: ModelFolder) -> Network:
    if folder.audio_architecture.head:
        return folder.runtime.map
    return lambda units: map(as_evidence, folder.runtime.map(units))


def chunks(stretches: Iterable[tuple[int, Frames]]) -> Iterator[tuple[int, Frames]]:
    """Cut `aac.stretches` at whole units. Where they break off, a chunk takes the remainder too."""
    start, held = 0, None
    for first, frames in stretches:
        if held and (first, frames.values.shape[1]) == (start + len(held), held.values.shape[1]):
            held = Frames.join(held, frames)
        else:
            yield from [(start, held)] if held else []
            start, held = first, frames
        if len(held) // UNIT_FRAMES > _CHUNK_UNITS:
            size = (len(held) // UNIT_FRAMES - 1) * UNIT_FRAMES
            yield start, held[:size]
            start, held = start + size, held[size:]
    yield from [(start, held)] if held else []


class Gatherer:
    """Takes a track's chunks in order, and gives the units that the network is to see.

    It takes the first `HEAD_UNITS` places with sound, and after those one in every `stride`.
    """

    def __init__(self, view: View, stride: int = 1) -> None:
        self.view, self.stride = view, stride
        self.sounding: list[bool] = []
        self._places: list[int] = []
        self._loops, self._rank = Loops(), 0

    def inputs(self, frames: Frames) -> Iterator[np.ndarray]:
        """Batches of one unit."""
        fresh, elements = self._loops.fresh_values(frames), lanes(frames)
        for start in unit_starts(len(frames)):
            span = slice(start, start + UNIT_FRAMES)
            active = [lane for lane in elements if fresh[span, lane].sum() >= ACTIVE_COEFFICIENTS]
            has_sound = bool(active)
            if has_sound and (self._rank < HEAD_UNITS or self._rank % self.stride == 0):
                found = (fresh_part(lane_of(frames[span], x), fresh[span, x]) for x in active)
                units = [unit for unit in found if unit is not None]
                self._places += [len(self.sounding)] * len(units)
                yield from (self.view(unit)[None] for unit in units)
                has_sound = bool(units)
            self.sounding.append(has_sound)
            self._rank += has_sound

    def evidence(self, outputs: Iterable[np.ndarray]) -> np.ndarray:
        """From the network's outputs for all of `inputs`. Places that it did not see are zeros."""
        if not (batches := list(outputs)):
            return np.zeros((len(self.sounding), 1))
        rows = np.concatenate(batches)
        evidence = np.zeros((len(self.sounding), rows.shape[1]), rows.dtype)
        np.add.at(evidence, self._places, rows)
        return evidence


def gather(parts: Iterable[Frames], view: View, network: Network) -> np.ndarray:
    """The evidence of all units of chunks. `network` maps batches of one unit to evidence."""
    gatherer = Gatherer(view)
    return gatherer.evidence(network(chain.from_iterable(map(gatherer.inputs, parts))))
