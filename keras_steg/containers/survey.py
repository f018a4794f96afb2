"""What reading a track came across: damage, and bytes that no decoder plays."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac import syntax as s
from keras_steg.containers.piece import CUT_SHORT, Piece
from keras_steg.containers.unplayed import BETWEEN, FEWEST_BYTES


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


@dataclass
class Survey:
    """Takes a track's pieces, and the reports of its frames, in order."""

    frames: int = 0
    sample_rate: int = 0
    _bytes: int = 0
    _missing: int = 0
    _cut_short: bool = False
    _cause: str = ""
    _damaged: _Tally = field(default_factory=_Tally)
    _inside: _Tally = field(default_factory=_Tally)
    _outside: dict[str, _Tally] = field(default_factory=lambda: defaultdict(_Tally))

    def add_piece(self, piece: Piece) -> None:
        self._bytes += int(np.sum(piece.frames[:, adts.END] - piece.frames[:, adts.HEAD]))
        self._missing += piece.missing
        self._cut_short |= piece.cut_short
        for found in piece.unplayed:
            self._outside[found.where].add(found.size, 1, found.at, found.at)

    def add_reports(self, reports: np.ndarray) -> None:
        status = reports[:, s.STATUS]
        self._cause = self._cause or next((s.DAMAGE[code] for code in status[status < 0]), "")
        unplayed = reports[:, s.UNPLAYED] * (status == 0)
        for tally, sizes in ((self._damaged, status < 0), (self._inside, unplayed)):
            if len(at := np.flatnonzero(sizes) + self.frames):
                tally.add(int(sizes.sum()), len(at), int(at[0]), int(at[-1]))
        self.frames += len(reports)

    @property
    def intact(self) -> int:
        return self.frames - self._damaged.places

    @property
    def expected(self) -> float:
        """The frames that there should be. Bytes between frames count as frames of mean size."""
        between = self._outside[BETWEEN].size if BETWEEN in self._outside else 0
        return self.frames * (1 + between / max(self._bytes, 1)) + self._missing

    def seconds(self, frames: np.ndarray) -> list[float]:
        return np.round(frames * s.FRAME / self.sample_rate, 3).tolist()

    def damage(self) -> list[str]:
        """What is broken, and what lies outside the frames."""
        found = []
        if self._damaged.places:
            found.append(
                f"skipped {self._damaged.places} damaged of {self.frames} frames "
                f"(the first is frame {self._damaged.first}: {self._cause})"
            )
        if self._cut_short:
            read = f" ({self.frames} of {self.frames + self._missing} frames are there)"
            found.append(CUT_SHORT + read * (self._missing > 0))
        for where, tally in self._outside.items():
            place = f"in {tally.places} places from" if tally.places > 1 else "at"
            what = "they are damage or other data" if where == BETWEEN else "nothing plays them"
            found.append(f"{tally.size} bytes {where}, {place} byte {tally.first}; {what}")
        return found

    def notes(self) -> list[str]:
        """That, and data that rides inside the frames."""
        if self._inside.size < FEWEST_BYTES:
            return self.damage()
        first, last = self.seconds(np.array([self._inside.first, self._inside.last + 1]))
        return [
            *self.damage(),
            f"{self._inside.size} bytes in data or fill elements, or after a frame's end, in "
            f"{self._inside.places} frames from {first:.2f} to {last:.2f} s; nothing plays them",
        ]
