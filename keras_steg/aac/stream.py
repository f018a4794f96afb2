"""An AAC track as plain arrays."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac import syntax as s
from keras_steg.aac.frame import parse_frames
from keras_steg.aac.standard import SAMPLE_RATES
from keras_steg.aac.track import Track
from keras_steg.errors import InputError, UnsupportedError
from keras_steg.parallel import CORES, ordered_map

MAX_CHANNEL_FRAMES = 4_000_000  # about 13 hours of stereo at 44.1 kHz
_FRAMES_A_THREAD = 128
_PROBED_FRAMES = 48
AnyTrack = TypeVar("AnyTrack", bound=Track)


@dataclass(frozen=True)
class Frames:
    """Parsed frames. Arrays are indexed by frame and channel; a damaged frame is all zeros.

    Attributes:
        values: int16 (frames, channels, 1024), as the codewords give them, without pulses.
        bands: uint8 (frames, channels, 3, 256): see `syntax.BOOKS`.
        side: int16 (frames, channels, 15): see `syntax.SEQUENCE`.
        reports: (frames, 5): see `syntax.STATUS`.
    """

    values: np.ndarray
    bands: np.ndarray
    side: np.ndarray
    reports: np.ndarray

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, frames: slice | np.ndarray) -> "Frames":
        return Frames(*(array[frames] for array in self.arrays))

    @classmethod
    def join(cls, *parts: "Frames") -> "Frames":
        return cls(*map(np.concatenate, zip(*(part.arrays for part in parts), strict=True)))

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        return self.values, self.bands, self.side, self.reports

    @property
    def books(self) -> np.ndarray:
        return self.bands[:, :, s.BOOKS]

    @property
    def intact(self) -> np.ndarray:
        return self.reports[:, s.STATUS] == 0

    def with_values(self, values: np.ndarray) -> "Frames":
        return replace(self, values=values)

    def qmdct(self) -> np.ndarray:
        """The quantised coefficients: `values` with the pulses added."""
        amplitudes = self.side[:, :, s.PULSE_AMPLITUDES :]
        if not amplitudes.any():
            return self.values
        values = self.values.copy()
        for k in range(4):
            at = (*np.nonzero(amplitudes[:, :, k]),)
            where = (*at, self.side[*at, s.PULSE_POSITIONS + k])
            values[where] += np.where(values[where] > 0, 1, -1) * amplitudes[*at, k]
        return values

    def with_qmdct(self, qmdct: np.ndarray) -> "Frames":
        """The frames whose `qmdct()` this is. A pulse that no longer fits its value becomes 0."""
        values, side = qmdct.astype(np.int16), self.side.copy()
        for k in reversed(range(4)):
            amplitudes = side[:, :, s.PULSE_AMPLITUDES + k]
            frame, channel = np.nonzero(amplitudes)
            at = side[frame, channel, s.PULSE_POSITIONS + k]
            pulses, found = amplitudes[frame, channel], values[frame, channel, at]
            pulses[(-pulses < found) & (found <= pulses)] = 0
            values[frame, channel, at] -= np.sign(found) * pulses
            amplitudes[frame, channel] = pulses
        return replace(self, values=values, side=side)


class Stream(Generic[AnyTrack]):
    """A track of one channel count, whose frames are parsed on request."""

    def __init__(self, track: AnyTrack, path: Path | None = None) -> None:
        self.track, self.path = track, path
        if not len(track.frames):
            raise InputError("the track has no frames", path)
        self._spans = np.ascontiguousarray(track.frames[:, :3])
        probed = np.unique(np.linspace(0, len(self) - 1, _PROBED_FRAMES).astype(int))
        reports = self._parse(self._spans[probed], s.MAX_CHANNELS, False).reports
        counts = reports[(reports[:, s.STATUS] == 0) & (reports[:, s.CHANNELS] > 0), s.CHANNELS]
        if not len(counts):
            status = -int(np.bincount(-reports[:, s.STATUS]).argmax())
            cause = s.DAMAGE.get(status, "they hold no channel")
            if status == s.BAD_LAYOUT:
                cause = f"they hold more than the limit of {s.MAX_CHANNELS} channels"
            raise InputError(f"the AAC frames are damaged or cannot be read: {cause}", path)
        self.channels = int(np.bincount(counts).argmax())
        if len(self) * self.channels > MAX_CHANNEL_FRAMES:
            cause = f"is longer than the limit of {MAX_CHANNEL_FRAMES:,} frames over all channels"
            raise UnsupportedError(cause, path)

    def __len__(self) -> int:
        return len(self._spans)

    @property
    def sample_rate(self) -> int:
        """Of the core, which for HE-AAC is half of what is played."""
        return SAMPLE_RATES[np.bincount(self._spans[:, adts.RATE]).argmax()]

    def parse(self, start: int = 0, stop: int | None = None, bands: bool = True) -> Frames:
        """Parse a range of frames. Without `bands` that array has no channels, which is faster."""
        frames = self._parse(self._spans[start:stop], self.channels, bands)
        status = frames.reports[:, s.STATUS]
        status[(status == 0) & (frames.reports[:, s.CHANNELS] != self.channels)] = s.BAD_LAYOUT
        damaged = np.flatnonzero(status)
        frames.values[damaged] = frames.bands[damaged] = frames.side[damaged] = 0
        return frames

    def _parse(self, spans: np.ndarray, channels: int, bands: bool) -> Frames:
        count = len(spans)
        frames = Frames(
            np.zeros((count, channels, s.FRAME), np.int16),
            np.zeros((count, channels * bands, 3, s.QUADS), np.uint8),
            np.zeros((count, channels, s.SIDE_SIZE), np.int16),
            np.zeros((count, s.REPORT_SIZE), np.int64),
        )

        def work(part: slice) -> None:
            into, scratch = frames[part], s.Scratch.new(self.track.profile)
            parse_frames(self.track.data, spans[part], scratch, *into.arrays)

        threads = min(CORES, count // _FRAMES_A_THREAD)
        if threads > 1:
            step = -(-count // threads)
            list(ordered_map(work, (slice(at, at + step) for at in range(0, count, step))))
        else:
            work(slice(None))
        return frames
