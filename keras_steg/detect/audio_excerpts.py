"""Going back to a few places in a track, without parsing the rest again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from keras_steg.aac.stream import Frames
from keras_steg.containers.source import pieces
from keras_steg.containers.stretches import stretches
from keras_steg.containers.survey import Survey
from keras_steg.detect.audio_evidence import chunks
from keras_steg.errors import InputError


def excerpts(path: Path, number: int, wanted: Sequence[range]) -> Iterator[tuple[int, Frames]]:
    """Chunks of a track's frames, each after the number of its first. `wanted` is in order."""
    return chunks(_stretches(path, number, wanted)) if wanted else iter(())


def _stretches(path: Path, number: int, wanted: Sequence[range]) -> Iterator[tuple[int, Frames]]:
    first = 0
    for piece in pieces(path, number):
        for frames in wanted:
            start, stop = max(frames.start - first, 0), min(frames.stop - first, len(piece.frames))
            if start < stop:
                part = replace(piece, frames=piece.frames[start:stop])
                with suppress(InputError):  # all are damaged, which the first pass has noted
                    yield from ((first + start + at, x) for at, x in stretches([part], Survey()))
        first += len(piece.frames)
        if first >= wanted[-1].stop:
            return
