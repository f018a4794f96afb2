"""Running a unit-level network over a file.

Its evidence has a row for each place in `unit_starts`; `features.columns` names the columns.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.odds import clipped_log_odds
from keras_steg.features.units import UNIT_FRAMES, View, active_units, unit_starts

Network = Callable[[Iterable[np.ndarray]], Iterable[np.ndarray]]
LOG_ODDS_LIMIT = 10.0  # so that no single unit outvotes a window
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


def gather(parts: Iterable[Frames], view: View, network: Network) -> np.ndarray:
    """The evidence of chunks. `network` maps batches of one unit to their evidence."""
    places: list[int] = []
    count = 0

    def units() -> Iterator[np.ndarray]:
        nonlocal count
        for frames in parts:
            for place, unit in active_units(frames):
                places.append(count + place)
                yield view(unit)[None]
            count += len(unit_starts(len(frames)))

    outputs = list(network(units()))
    if not outputs:
        return np.zeros((count, 1))
    rows = np.concatenate(outputs)
    evidence = np.zeros((count, rows.shape[1]), rows.dtype)
    np.add.at(evidence, places, rows)
    return evidence
