"""A bare ADTS file, a block at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac.bits import PADDING
from keras_steg.aac.track import padded
from keras_steg.containers.adts_blocks import one_block_a_frame
from keras_steg.containers.adts_search import find_frames
from keras_steg.containers.content import FileBytes
from keras_steg.containers.piece import MAX_FRAMES, NO_ADTS, Piece, adts_profile, limit_frames
from keras_steg.containers.tags import id3_length
from keras_steg.containers.unplayed import Gaps
from keras_steg.errors import InputError, UnsupportedError

_LOOKAHEAD = 4 * adts.LONGEST_FRAME  # what the search for frames may read past a header


def _blocks(content: FileBytes, size: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each block's place, bytes and frames. The next starts where this one's frames end."""
    at = 0
    while True:
        data = padded(content[at : at + size + _LOOKAHEAD])
        frames, length = find_frames(data), len(data) - PADDING
        if length < size + _LOOKAHEAD:
            yield at, data, frames
            return
        if tag := id3_length(data[:10].tobytes()):
            at += tag
            continue
        frames = frames[frames[:, adts.HEAD] < size]
        yield at, data, frames
        at += int(frames[-1, adts.END]) if len(frames) else size


def adts_pieces(content: FileBytes, size: int) -> Iterator[Piece]:
    """A file of less than `size` bytes comes as one piece, which holds all of them."""
    if len(content) > max(adts.HEADER * MAX_FRAMES, size):
        limit_frames(sum(len(frames) for _, _, frames in _blocks(content, size)))
    gaps, profile, held = Gaps(content), 0, None
    for at, data, frames in _blocks(content, size):
        if not len(frames):
            continue
        try:
            profile = adts_profile(frames)
        except UnsupportedError:
            if not profile:
                raise
        if held:
            yield held
        spans = at + frames[:, [adts.HEAD, adts.END]]
        held = Piece(
            *one_block_a_frame(data, frames, profile), profile, unplayed=gaps.before(spans)
        )
    if not held:
        raise InputError(NO_ADTS)
    yield replace(held, unplayed=held.unplayed + gaps.rest())
