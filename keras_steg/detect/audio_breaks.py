"""What broken codebook rules show: each one in words, and together the scheme and its rate."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from keras_steg.aac import book_rules
from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.book_costs import Group, group_end, header_bits, is_short
from keras_steg.aac.stream import Frames
from keras_steg.detect.audio_encoders import Encoder
from keras_steg.stego.audio import scheme_named
from keras_steg.stego.rechoose import rechoose_books

SCHEMES = ("min", "sign", "hcm", "adaptive")  # escape bits change no choice of books
_RATES = np.array([0.01, 0.04, 0.15, 0.5, 1.0])
_NAMING_RATE, _NAMING_LOG_ODDS = 0.3, 3.0
_MOST_COMPARED = 150


@dataclass(frozen=True)
class Break:
    """Bands of one group, as the stream codes them and as its encoder would have.

    `bands` reaches to the ends of the sections that differ. `window` is None for a long one.
    """

    window: int | None
    bands: range
    books: np.ndarray
    chosen: np.ndarray
    totals: np.ndarray

    @classmethod
    def of(cls, frames: Frames, frame: int, channel: int, rules: int) -> "Break":
        """The first place where a channel breaks one of `rules`."""
        values, bands, side = (
            array[0] for array in book_rules.contiguous(frames[frame : frame + 1])
        )
        group, window, own, rule = Group.new(), 0, side[channel], rules & -rules
        book_rules.load(values, bands, side, channel, window, group)
        while not book_rules.choose(group, own, rule) and (window := group_end(own, window)) < 8:
            book_rules.load(values, bands, side, channel, window, group)
        books, chosen = group.books[: own[s.CODED_BANDS]], group.chosen[: own[s.CODED_BANDS]]
        differing = np.flatnonzero(books != chosen)
        edges = [0, *np.flatnonzero(np.diff(books) * np.diff(chosen)) + 1, len(books)]
        start = max(edge for edge in edges if edge <= differing[0])
        stop = min(edge for edge in edges if edge > differing[-1])
        return cls(
            window if is_short(own) else None, range(start, stop), books, chosen, group.totals
        )

    @property
    def narrowest_range(self) -> int:
        """The lowest of the books that differ, counted in twins from 0."""
        differs = self.books != self.chosen
        return max(int(np.minimum(self.books, self.chosen)[differs].min()) - 1, 0) // 2

    def _coded(self, books: np.ndarray) -> str:
        sections, bits, headers = [], 0, 0
        for book, run in groupby(self.bands, books.__getitem__):
            first, last = (bands := list(run))[0], bands[-1]
            sections.append(f"{book} ({first}-{last})" if last > first else f"{book} ({first})")
            headers += header_bits(len(bands), int(self.window is not None))
            if book <= cb.ESCAPE_BOOK:
                bits += self.totals[last + 1, book] - self.totals[first, book]
        return f"{', '.join(sections)} at {bits} + {headers} bits"

    def __str__(self) -> str:
        return (
            f"the books (and bands) are {self._coded(self.books)}, "
            f"where the encoder would write {self._coded(self.chosen)}"
        )


@dataclass(frozen=True)
class Estimate:
    """The scheme, its rate in the frames that were looked at, and the bits that they hold."""

    scheme: str
    rate: float
    bits: float


def _own_breaks(frames: Frames, encoder: Encoder) -> np.ndarray:
    return encoder.own(book_rules.audit(frames, *encoder.rules).broken)


def _ranges(frames: Frames, encoder: Encoder) -> np.ndarray:
    """How many breaks lie in each range of books."""
    own = _own_breaks(frames, encoder)
    found = [
        Break.of(frames, frame, channel, int(own[frame, channel])).narrowest_range
        for frame, channel in np.argwhere(own)[:_MOST_COMPARED]
    ]
    return np.bincount(np.array(found, int), minlength=(cb.ESCAPE_BOOK + 1) // 2)


def estimate(frames: Frames, encoder: Encoder) -> Estimate | None:
    """Mend the books, embed again with each scheme, and see which leaves breaks like these.

    The schemes differ in which books they disturb. It is None where that does not tell them apart.
    """
    mended, rng = rechoose_books(frames), np.random.default_rng(0)

    def embedded(name: str, rate: float) -> Frames:
        return mended.with_values(scheme_named(name).simulate(mended, rate, rng))

    seen, fits = _ranges(frames, encoder), {}
    for name in SCHEMES:
        if (counts := _ranges(embedded(name, _NAMING_RATE), encoder)).any():
            fits[name] = float(seen @ np.log((counts + 0.5) / (counts + 0.5).sum()))
    best, *others = sorted(fits, key=fits.__getitem__, reverse=True) or [""]
    if not best or any(fits[best] - fits[other] < _NAMING_LOG_ODDS for other in others):
        return None
    expected = [np.count_nonzero(_own_breaks(embedded(best, rate), encoder)) for rate in _RATES]
    count = np.count_nonzero(_own_breaks(frames, encoder))
    rate = float(np.interp(count, np.maximum.accumulate(np.append(0, expected)), [0, *_RATES]))
    return Estimate(best, rate, rate * scheme_named(best).capacity_bits(frames))
