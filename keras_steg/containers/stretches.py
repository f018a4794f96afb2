"""Parsing a track of any length in stretches, so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames, Stream
from keras_steg.containers.piece import Piece, limit_frames, stream_of
from keras_steg.containers.survey import Survey
from keras_steg.errors import InputError

_FRAMES = 2000
_SHORTEST_LAYOUT = 25  # frames; a shorter run of another channel count is damage


def stretches(pieces: Iterable[Piece], survey: Survey) -> Iterator[tuple[int, Frames]]:
    """Frames of one channel count, each after the number of its first. Fills in `survey`.

    Stretches without a readable frame are left out, and a track without any raises the cause.
    """
    failure = InputError("the track has no frames")
    for piece in pieces:
        survey.add_piece(piece)
        limit_frames(survey.frames + len(piece.frames))
        for start in range(0, len(piece.frames), _FRAMES):
            part = replace(piece, frames=piece.frames[start : start + _FRAMES])
            try:
                stream = stream_of(part)
            except InputError as error:
                failure, found = error, []
                survey.add_reports(np.tile([s.OVERRUN, 0, 0, 0, 0], (len(part.frames), 1)))
            else:
                survey.sample_rate = survey.sample_rate or stream.sample_rate
                found = _by_layout(stream)
                reports = np.concatenate([frames.reports for frames in found])
                carrying = (reports[:, s.UNPLAYED] > 0) & (reports[:, s.STATUS] == 0)
                survey.riders.add(part, np.flatnonzero(carrying))
            for frames in found:
                yield survey.frames, frames
                survey.add_reports(frames.reports)
    if not survey.intact:
        raise failure


def _by_layout(stream: Stream) -> list[Frames]:
    """Broadcasts change between stereo and surround from one programme to the next."""
    found: list[Frames] = []
    frames, done = stream.parse(), 0
    other = frames.reports[:, s.STATUS] == s.BAD_LAYOUT
    for start, stop in np.flatnonzero(np.diff(other, prepend=False, append=False)).reshape(-1, 2):
        if _SHORTEST_LAYOUT <= stop - start < len(frames):
            try:
                run = Stream(replace(stream.track, frames=stream.track.frames[start:stop]))
            except InputError:
                continue
            found, done = [*found, frames[done:start], *_by_layout(run)], stop
    return [part for part in (*found, frames[done:]) if len(part)]
