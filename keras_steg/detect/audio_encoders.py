"""Telling from a stream which codebook rules its encoder keeps, and where they are broken.

Tags can be stripped, and a stream can be spliced from several encoders' output. So each channel
of each frame is put down to one of `ENCODERS`, along the path of least cost. An encoder earns
credit where other encoders' rules are broken, and pays where its own are. Embedding breaks a
small share, so the true encoder still wins. An unknown one breaks too many to be mistaken for it.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from keras_steg.aac.book_rules import (
    ALL_RULES,
    BY_BAND,
    MERGING,
    NARROW,
    SHORT,
    SMALL_TWIN,
    TRELLIS,
    TWIN,
    Audit,
    audit,
)
from keras_steg.aac.codebooks import NOISE_BOOK
from keras_steg.aac.stream import Frames
from keras_steg.aac.syntax import NAMES_ENCODER
from keras_steg.jit import kernel

_FIRST_COST = 10.0  # the credit that it takes to be believed at all
_SPLICE_COST, _LENIENT_SPLICE_COST = 5.0, 60.0
_PROBED_FRAMES = 16
_UNSURE = 50  # how many channels may lie on the wrong side of where an unknown encoder takes over


@dataclass(frozen=True)
class Encoder:
    """A family of encoders.

    Attributes:
        method: How it chooses books, in a finding's words.
        penalties: By each rule that it keeps, the cost of breaking it.
        rivals: It earns `credit` where its rules hold and all of these are broken.
        slips: The share of channels in which it may break them with nothing embedded.
        keeps_short: Its rules hold for short windows too.
        lenient: It overlooks much, so a path must not turn to it for a short stretch.
    """

    method: str
    penalties: dict[int, float] = field(default_factory=dict)
    rivals: int = MERGING | TRELLIS
    credit: float = 1.0
    slips: float = 2e-5
    keeps_short: bool = True
    lenient: bool = False

    @property
    def rules(self) -> tuple[int, int]:
        """For long windows and for short ones."""
        return sum(self.penalties), sum(self.penalties) if self.keeps_short else 0

    def own(self, broken: np.ndarray) -> np.ndarray:
        """The encoder's own rules among those of `Audit.broken`."""
        return broken & np.where(broken & SHORT, self.rules[1], self.rules[0])

    def costs(self, broken: np.ndarray) -> np.ndarray:
        own = self.own(broken)
        paid = sum(cost * (own & rule > 0) for rule, cost in self.penalties.items())
        is_judged = self.keeps_short | (broken & SHORT == 0)
        holds = own & ~SMALL_TWIN == 0  # MIN at a high rate breaks that one all the time
        return paid - self.credit * (is_judged & holds & (broken & self.rivals == self.rivals))


_TRELLIS = Encoder(
    "takes the cheapest path through the books", {TRELLIS: 5.5}, rivals=MERGING, slips=2e-4
)
_NARROW = Encoder(
    "gives each band the narrowest range, and the cheaper twin",
    {NARROW: 0.6, TWIN: 2, SMALL_TWIN: 0.4},
)
ENCODERS = (
    Encoder("is unknown", credit=0, lenient=True),
    # Apple, FDK (Android, YouTube, WhatsApp), VisualOn, and Windows' newer recorder
    Encoder("merges sections while that saves bits", {MERGING: 0.35}, rivals=TRELLIS),
    # FFmpeg, then its old versions, which count the bits of short windows wrongly
    _TRELLIS,
    replace(_TRELLIS, keeps_short=False),
    # FAAC 1.30, then Windows' older recorder
    _NARROW,
    replace(_NARROW, keeps_short=False),
    # Older FAAC
    Encoder("gives each band its cheapest book", {BY_BAND: 4}),
    # Encoders that keep just one rule, and what is left of those above at high rates
    Encoder(
        "gives each band the narrowest range",
        {NARROW: 0.6},
        credit=0.6,
        keeps_short=False,
        lenient=True,
    ),
    Encoder(
        "gives each section the cheaper of two twins",
        {TWIN: 1.2, SMALL_TWIN: 0.15},
        rivals=MERGING,
        credit=0.15,
        slips=2e-4,
        keeps_short=False,
        lenient=True,
    ),
)
UNKNOWN, _TWINS_ONLY = 0, len(ENCODERS) - 1
FEWEST_JUDGED = 25  # channels of a known encoder, over all frames
_STATES = np.arange(SHORT + ALL_RULES + 1)
_COSTS = np.column_stack([encoder.costs(_STATES) for encoder in ENCODERS])
_OWN = np.array([encoder.own(_STATES) for encoder in ENCODERS], np.uint8)
_LENIENT = np.array([encoder.lenient for encoder in ENCODERS])
_TAKES_TRELLIS = np.array([TRELLIS in encoder.penalties for encoder in ENCODERS])
_SPLICES = np.where(_LENIENT[:, None] | _LENIENT, _LENIENT_SPLICE_COST, _SPLICE_COST)
np.fill_diagonal(_SPLICES, 0)


@kernel
def _cheapest_path(
    broken: np.ndarray,
    costs: np.ndarray,
    splices: np.ndarray,
    totals: np.ndarray,
    came_from: np.ndarray,
    path: np.ndarray,
) -> None:
    """`totals` has two rows, which take turns. The first holds the costs of starting."""
    for at in range(len(broken)):
        before, after = totals[at & 1], totals[~at & 1]
        for state in range(len(splices)):
            best = state
            for other in range(len(splices)):
                if before[other] + splices[other, state] < before[best] + splices[best, state]:
                    best = other
            came_from[at, state] = best
            after[state] = before[best] + splices[best, state] + costs[broken[at], state]
    state = totals[len(broken) & 1].argmin()
    for at in range(len(broken) - 1, -1, -1):
        path[at] = state
        state = came_from[at, state]


def attribute(broken: np.ndarray) -> np.ndarray:
    """For each entry of a flat `Audit.broken`, the number of its encoder."""
    totals = np.full((2, len(ENCODERS)), _FIRST_COST)
    totals[0, UNKNOWN] = 0
    path = np.empty(len(broken), np.uint8)
    _cheapest_path(
        broken, _COSTS, _SPLICES, totals, np.empty((len(path), len(ENCODERS)), np.uint8), path
    )
    # A burst of embedding may be cheapest under an encoder that has earned nothing there.
    starts = np.flatnonzero(np.diff(path, prepend=len(ENCODERS)))
    earned = np.add.reduceat(_COSTS[broken, path], starts) <= -_FIRST_COST
    faultless = ~np.logical_or.reduceat(_OWN[path, broken], starts)
    is_borne_out = np.repeat(earned | faultless, np.diff(starts, append=len(path)))
    return np.where(is_borne_out, path, np.bincount(path[is_borne_out], minlength=1).argmax())


@dataclass(frozen=True)
class Breaks:
    """The channels in which a stream breaks its encoder's rules. Repeats are listed once.

    Attributes:
        rules: The set of rules that each breaks.
        encoders: The number of each one's encoder.
        judged: How many channels of all frames have a known encoder.
    """

    frames: np.ndarray
    channels: np.ndarray
    rules: np.ndarray
    encoders: np.ndarray
    judged: int

    def __len__(self) -> int:
        return len(self.frames)

    def thickest(self, most: int) -> range:
        """Up to `most` frames from one break to another, with as many as can be between them."""
        ends = np.searchsorted(self.frames, self.frames + most)
        first = int(np.argmax(ends - np.arange(len(self))))
        return range(self.frames[first], self.frames[ends[first] - 1] + 1)


def _is_faultless(frames: Frames) -> bool:
    """Whether one strict encoder wrote all of this. It tries only the likeliest one's rules."""
    probed = audit(frames[:: max(len(frames) // _PROBED_FRAMES, 1)]).broken.ravel()
    fitting = np.flatnonzero(~_OWN[:, probed].any(axis=1) & ~_LENIENT)
    if not len(fitting):
        return False
    likeliest = fitting[_COSTS[probed].sum(axis=0)[fitting].argmin()]
    return not (audit(frames, *ENCODERS[likeliest].rules).broken & ALL_RULES).any()


@dataclass(frozen=True)
class Part:
    """Frames from `start` on.

    Attributes:
        like_ffmpeg: They name their encoder, or have bands of noise or intensity stereo.
        audit: None where one encoder wrote them faultlessly.
    """

    start: int
    channels: int
    like_ffmpeg: bool
    audit: Audit | None

    @classmethod
    def of(cls, start: int, frames: Frames) -> "Part":
        like_ffmpeg = frames.reports[:, NAMES_ENCODER].any() or frames.books.max() >= NOISE_BOOK
        found = None if _is_faultless(frames) else audit(frames)
        return cls(start, len(frames) * frames.values.shape[1], bool(like_ffmpeg), found)


def find_breaks(parts: list[Part]) -> Breaks:
    """From the parts of one track, in order."""
    faultless = sum(part.channels for part in parts if part.audit is None)
    audits = [(part.start, part.audit) for part in parts if part.audit is not None]
    if not audits:
        none = np.empty(0, int)
        return Breaks(none, none, none, none, faultless)
    broken = np.concatenate([found.broken.ravel() for _, found in audits])
    marks = np.concatenate([found.marks.ravel() for _, found in audits])
    fresh = np.sort(np.unique(marks, return_index=True)[1])
    encoders = attribute(broken[fresh])
    if not any(part.like_ffmpeg for part in parts):
        # Other encoders seek the cheapest path too, and now and then end on another.
        encoders[_TAKES_TRELLIS[encoders]] = _TWINS_ONLY
    rules = _OWN[encoders, broken[fresh]]
    for splice in np.flatnonzero(np.diff(encoders == UNKNOWN)):
        rules[max(splice - _UNSURE, 0) : splice + _UNSURE] = 0
    at = fresh[rules > 0]

    firsts = np.cumsum([0, *(found.broken.size for _, found in audits)])
    part = np.searchsorted(firsts, at, "right") - 1
    starts, widths = np.array([(start, found.broken.shape[1]) for start, found in audits]).T
    frames, channels = np.divmod(at - firsts[part], widths[part])
    judged = faultless + int(np.count_nonzero(encoders != UNKNOWN))
    return Breaks(starts[part] + frames, channels, rules[rules > 0], encoders[rules > 0], judged)
