"""What the carriers share: a trace, and the test for symbols that vary as data does."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

# Of the 59 patterns of 6 in 64 random bits about 38 differ, and in ASCII text about 33.
PATTERN, WINDOW, VARIED = 6, 64, 28
_SHORTEST_RUN, _VARIED_RUN = 24, 8


class Trace(NamedTuple):
    """Hidden data between two offsets of a text. `carrier` says in words what holds it."""

    scheme: str
    carrier: str
    start: int
    stop: int
    bits: float
    message: str | None


class Mark(NamedTuple):
    """Odd characters at an offset of a text."""

    start: int
    text: str

    @property
    def stop(self) -> int:
        return self.start + len(self.text)


def clusters(marks: Iterable[Mark], gap: int) -> Iterator[list[Mark]]:
    """Groups of marks with at most `gap` characters from one to the next."""
    group: list[Mark] = []
    for mark in marks:
        if group and mark.start - group[-1].stop > gap:
            yield group
            group = []
        group.append(mark)
    if group:
        yield group


def variety(symbols: Sequence[Hashable]) -> int:
    """How many different patterns there are. Symbols that repeat with period n have n."""
    return len(set(zip(*(symbols[shift:] for shift in range(PATTERN)), strict=False)))


def commonest_share(symbols: Sequence[Hashable]) -> float:
    return max(Counter(symbols).values()) / len(symbols)


def windows(symbols: Sequence[Hashable], size: int = WINDOW) -> Iterator[slice]:
    """Overlapping stretches of `size` symbols, or all symbols if they are fewer."""
    last = max(len(symbols) - size, 0)
    for start in (*range(0, last, size // 4), last):
        yield slice(start, start + size)


def varies(symbols: Sequence[Hashable], commonest: float = 0.8) -> bool:
    """Whether, somewhere, symbols that are scattered over a text look random."""
    return len(symbols) > VARIED and any(
        variety(symbols[part]) >= VARIED and commonest_share(symbols[part]) <= commonest
        for part in windows(symbols)
    )


def is_coded_run(run: str) -> bool:
    """Whether unseen characters in one row are more than padding or a code chart."""
    return (
        len(run) >= _SHORTEST_RUN
        and not is_chart(run)
        and any(
            variety(run[part]) >= _VARIED_RUN and commonest_share(run[part]) <= 0.9
            for part in windows(run)
        )
    )


def is_chart(characters: str) -> bool:
    """Whether most characters follow the one before them in Unicode's order."""
    codes = list(map(ord, characters))
    steps = [b - a for a, b in zip(codes, codes[1:], strict=False) if a != b]
    return len(set(codes)) > 4 and 3 * steps.count(1) > 2 * len(steps)


def capacity(symbols: Sequence[Hashable]) -> float:
    """The bits that so many symbols of so many kinds hold."""
    return len(symbols) * math.log2(len(set(symbols)))
