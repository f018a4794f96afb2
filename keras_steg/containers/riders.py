"""Bytes that ride inside frames: in data and fill elements, or behind a frame's end."""

from dataclasses import dataclass, field

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac import syntax as s
from keras_steg.aac.frame import trace_frame
from keras_steg.aac.track import Track
from keras_steg.containers.payloads import Payload, payload_in

_MOST_FRAMES, _MOST_BYTES = 4000, 1 << 16  # of each sample
_LABEL = 32  # bytes that an encoder may repeat in every frame


def _bytes_at(data: np.ndarray, start: int, end: int) -> bytes:
    """Whole bytes between two bit positions."""
    covering = int.from_bytes(data[start >> 3 : (end >> 3) + 1].tobytes())
    return (covering >> 8 - (end & 7) & (1 << end - start) - 1).to_bytes(end - start >> 3)


@dataclass
class Riders:
    """A sample of them, a frame's worth an entry.

    A damaged frame may still parse. It then ends early, and the rest lies behind its end.
    """

    _in_elements: list[bytes] = field(default_factory=list)
    _behind: list[bytes] = field(default_factory=list)
    _size: int = 0

    def add(self, track: Track, rows: np.ndarray) -> None:
        """Take what the intact frames at `rows` of the track's table carry."""
        scratch, spare = s.Scratch.new(track.profile), s.spare_frame(s.MAX_CHANNELS)
        for frame in track.frames[rows]:
            if (
                len(self._in_elements) + len(self._behind) >= _MOST_FRAMES
                or self._size > _MOST_BYTES
            ):
                return
            scratch.state[s.RATE] = frame[adts.RATE]
            after = trace_frame(track.data, frame[adts.START], frame[adts.END], scratch, spare)
            if found := track.data[after >> 3 : frame[adts.END]].tobytes().rstrip(b"\0"):
                self._behind.append(found)
            else:
                traced = scratch.trace[: scratch.state[s.TRACED]]
                spans = traced[traced[:, s.KIND] == s.SPARE][:, [s.FIRST_BIT, s.END_BIT]].tolist()
                found = b"".join(_bytes_at(track.data, *span) for span in spans)
                self._in_elements.append(found)
            self._size += len(found)

    def _beyond_chance(self, damaged: int) -> list[list[bytes]]:
        """The samples that are more than damage would leave beside so many unparsed frames."""
        found = []
        if len(self._in_elements) > (damaged + len(self._behind)) / 4:
            found.append(self._in_elements)
        if len(self._behind) >= 16 + 8 * damaged:
            found.append(self._behind)
        return found

    def payload(self, damaged: int) -> Payload | None:
        for sample in (self._in_elements, self._behind):
            found = payload_in(b"".join(sample))
            if found and (found.is_named or sample in self._beyond_chance(damaged)):
                return found
        return None

    def is_worth_a_note(self, damaged: int) -> bool:
        """Not if they are damage, or an encoder's label: the same few bytes each time."""
        return any(
            len(sample) <= 8 * len(set(sample)) or sum(map(len, set(sample))) > _LABEL
            for sample in self._beyond_chance(damaged)
        )
