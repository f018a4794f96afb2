"""What reading a track came across: damage, bytes that no decoder plays, and payloads."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac import syntax as s
from keras_steg.aac.standard import SAMPLE_RATES
from keras_steg.containers.piece import CUT_SHORT, Piece
from keras_steg.containers.riders import Riders
from keras_steg.containers.unplayed import BETWEEN, FEWEST_BYTES, Unplayed

_MOST_PAYLOADS = 20
_STRAY_DAMAGE = 0.005  # of the frames
_FRAME_SECONDS = s.FRAME / np.array(SAMPLE_RATES)
_INSIDE = "in data or fill elements, or after a frame's end"


@dataclass(frozen=True)
class Hidden:
    """A payload of `size` bytes. `what` says what it is, and `where` and `place` where it lies."""

    what: str
    size: int
    where: str
    place: str


@dataclass
class _Tally:
    """Bytes of one kind, in `places` from `first` to `last`."""

    size: int = 0
    places: int = 0
    first: int = 0
    last: int = 0

    def add(self, size: int, places: int, first: int, last: int) -> None:
        self.first = self.first if self.places else first
        self.size, self.places, self.last = self.size + size, self.places + places, last


def _is_marked(frame: np.ndarray) -> bool:
    """Whether only zeros follow the end element. Most encoders write it so, and chance seldom."""
    bits = f"{int.from_bytes(frame.tobytes().rstrip(bytes(1))[-2:]):b}"
    return bits.rstrip("0").endswith(f"{s.END:b}")


@dataclass
class Survey:
    """Takes a track's pieces, and the reports of its frames, in order."""

    frames: int = 0
    sample_rate: int = 0
    riders: Riders = field(default_factory=Riders)
    _bytes: int = 0
    _missing: int = 0
    _cut_short: bool = False
    _cause: str = ""
    _ends_soundly: bool = False
    _ends_as_usual: bool = False
    _rates: bytearray = field(default_factory=bytearray)
    _remarks: list[str] = field(default_factory=list)
    _suspects: list[Unplayed] = field(default_factory=list)
    _damaged: _Tally = field(default_factory=_Tally)
    _inside: _Tally = field(default_factory=_Tally)
    _outside: dict[str, _Tally] = field(default_factory=lambda: defaultdict(_Tally))

    def add_piece(self, piece: Piece) -> None:
        self._bytes += int(np.sum(piece.frames[:, adts.END] - piece.frames[:, adts.HEAD]))
        self._rates += piece.frames[:, adts.RATE].astype(np.uint8).tobytes()
        if marks := [
            _is_marked(piece.data[a:b]) for a, b in piece.frames[-9:, [adts.START, adts.END]]
        ]:
            self._ends_as_usual = marks[-1] or not all(marks[:-1])
        self._missing += piece.missing
        self._cut_short |= piece.cut_short
        self._remarks += piece.notes
        for found in piece.unplayed:
            if found.payload and len(self._suspects) < _MOST_PAYLOADS:
                self._suspects.append(found)
            else:
                self._outside[found.place.name].add(found.size, 1, found.at, found.at)

    def add_reports(self, reports: np.ndarray) -> None:
        status = reports[:, s.STATUS]
        self._cause = self._cause or next((s.DAMAGE[code] for code in status[status < 0]), "")
        unplayed = reports[:, s.UNPLAYED] * (status == 0)
        for tally, sizes in ((self._damaged, status < 0), (self._inside, unplayed)):
            if len(at := np.flatnonzero(sizes) + self.frames):
                tally.add(int(sizes.sum()), len(at), int(at[0]), int(at[-1]))
        self.frames += len(reports)
        if len(reports):
            self._ends_soundly = status[-1] == 0 and unplayed[-1] == 0 and self._ends_as_usual

    @property
    def intact(self) -> int:
        return self.frames - self._damaged.places

    @property
    def expected(self) -> float:
        """The frames that there should be. Bytes between frames count as frames of mean size."""
        between = self._outside[BETWEEN.name].size if BETWEEN.name in self._outside else 0
        return self.frames * (1 + between / max(self._bytes, 1)) + self._missing

    def seconds(self, frames: np.ndarray) -> list[float]:
        """When these frames start. The sample rate may change along the way."""
        rates = np.frombuffer(bytes(self._rates), np.uint8)
        starts = np.append(0, np.flatnonzero(rates[1:] != rates[:-1]) + 1)
        steps = _FRAME_SECONDS[rates[starts]]
        times = np.append(0, np.cumsum(np.diff(starts) * steps[:-1]))
        run = np.searchsorted(starts, frames, "right") - 1
        return np.round(times[run] + (frames - starts[run]) * steps[run], 3).tolist()

    def _is_payload(self, found: Unplayed) -> bool:
        """Overwriting leaves random bytes too, but it does not spare the frames."""
        if (found.payload and found.payload.is_named) or not found.place.may_be_frames:
            return True
        return self._ends_soundly and self._damaged.places <= self.frames * _STRAY_DAMAGE

    def _inside_span(self) -> str:
        first, last = self.seconds(np.array([self._inside.first, self._inside.last + 1]))
        return f"{self._inside.places} frames from {first:.2f} to {last:.2f} s"

    def payloads(self) -> list[Hidden]:
        found = [
            Hidden(
                payload.what, one.at + one.size - payload.at, one.place.name, f"byte {payload.at}"
            )
            for one in self._suspects
            if (payload := one.payload) and self._is_payload(one)
        ]
        if riding := self.riders.payload(self._damaged.places):
            found.append(Hidden(riding.what, self._inside.size, _INSIDE, self._inside_span()))
        return found

    def damage(self) -> list[str]:
        """What is broken, and what lies outside the frames without being a payload."""
        found = []
        if self._damaged.places:
            found.append(
                f"skipped {self._damaged.places} damaged of {self.frames} frames "
                f"(the first is frame {self._damaged.first}: {self._cause})"
            )
        if self._cut_short:
            read = f" ({self.frames} of {self.frames + self._missing} frames are there)"
            found.append(CUT_SHORT + read if self._missing else CUT_SHORT)
        for where, tally in self._outside.items():
            place = f"in {tally.places} places from" if tally.places > 1 else "at"
            what = (
                "they are damage or other data" if where == BETWEEN.name else "nothing plays them"
            )
            found.append(f"{tally.size} bytes {where}, {place} byte {tally.first}; {what}")
        return found + [
            f"{one.size} bytes {one.place.name}, at byte {one.at}; they are damage or other data"
            for one in self._suspects
            if not self._is_payload(one)
        ]

    def notes(self) -> list[str]:
        """That, remarks on the container, and data inside the frames that is no payload."""
        notes = [*self.damage(), *self._remarks]
        damaged = self._damaged.places
        is_noted = self._inside.size >= FEWEST_BYTES and self.riders.is_worth_a_note(damaged)
        if is_noted and not self.riders.payload(damaged):
            span = self._inside_span()
            notes.append(f"{self._inside.size} bytes {_INSIDE}, in {span}; nothing plays them")
        return notes
