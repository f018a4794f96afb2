"""Spaces and tabs at the ends of lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from keras_steg.detect.characters import plain_codes
from keras_steg.detect.characters.trace import (
    Trace,
    capacity,
    commonest_share,
    varies,
    windows,
)

_LAST_BLANK = re.compile(r"[ \t](?:[\r\n]|\Z)")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_WORDS = re.compile(r"[A-Za-z][a-z]+(?:[,.]? [A-Za-z][a-z]*){2,}|[a-z]{12}")
# So many lines without a tail end a stretch.
_GAP, _BIT_GAP = 3, 12
_FEWEST_TURNS, _FEWEST_LINES, _FEWEST_BITS = 6, 40, 96
_LONGEST_COUNT = 16


class _Line(NamedTuple):
    start: int
    body: str
    tail: str

    @property
    def stop(self) -> int:
        return self.start + len(self.body) + len(self.tail)


def traces(text: str) -> Iterator[Trace]:
    if not _LAST_BLANK.search(text):
        return
    lines = _lines(text)
    found = [t for part in _stretches(lines, _GAP) if (t := _as_mixture(part) or _as_counts(part))]
    yield from found or filter(None, map(_as_presence, _stretches(lines, _BIT_GAP)))


def _lines(text: str) -> list[_Line]:
    """A row with as many tabs as the row before it ends in empty cells, which are no tail."""
    lines, tabs_before = [], 0
    for match in _LINE.finditer(text):
        body, tabs = match[1].rstrip(" \t"), match[1].count("\t")
        is_row = tabs == tabs_before and "\t" in body.lstrip()
        tail = match[1][len(body) :]
        if is_row:
            tail = tail.rpartition("\t")[2]
        lines.append(_Line(match.start(), match[1].removesuffix(tail), tail))
        tabs_before = tabs
    return lines


def _stretches(lines: list[_Line], gap: int) -> Iterator[list[_Line]]:
    """From a line with a tail to a line with a tail."""
    first = last = None
    for index in (index for index, line in enumerate(lines) if line.tail):
        if last is not None and index - last > gap:
            yield lines[first : last + 1]
            first = None
        first, last = index if first is None else first, index
    if last is not None:
        yield lines[first : last + 1]


def _trace(lines: list[_Line], bits: float, message: str | None) -> Trace:
    count = sum(len(line.tail) for line in lines)
    carrier = f"{count:,} spaces and tabs at the ends of lines"
    return Trace("trailing-spaces", carrier, lines[0].start, lines[-1].stop, bits, message)


def _as_mixture(lines: list[_Line]) -> Trace | None:
    """Spaces and tabs as binary digits, or tabs between counts of spaces, as SNOW writes them.

    Indentation and careless edits leave tabs and then spaces, but seldom a tab after a space.
    """
    tails = [line.tail for line in lines if line.tail]
    mixed = [tail for tail in set(tails) if " \t" in tail]
    turns, symbols = sum(tail.count(" \t") for tail in mixed), "".join(tails)
    if turns < _FEWEST_TURNS:
        return None
    counts = [len(spaces) for tail in tails for spaces in tail.split("\t")]
    is_snow = len(set(counts)) >= 5 and max(counts) < 8 and varies(counts, 0.4)
    if not (is_snow or varies(symbols)):
        return None
    if message := plain_codes.from_symbols(symbols):
        return _trace(lines, len(symbols), message)
    return _trace(lines, 3 * len(counts) if is_snow else len(symbols), _snow_message(tails))


def _snow_message(tails: list[str]) -> str | None:
    """After an opening tab, each count of spaces is three bits, the lowest first."""
    parts = [tails[0].removeprefix("\t"), *tails[1:]]
    counts = [len(run) for part in parts if part for run in part.removesuffix("\t").split("\t")]
    bits = [count >> shift & 1 for count in counts for shift in range(3)]
    return plain_codes.as_text(plain_codes.packed(bits))


def _as_counts(lines: list[_Line]) -> Trace | None:
    """Each line's tail as one symbol. Padding varies too, but makes the lines equally long."""
    written = [line for line in lines if line.body]
    tails = [line.tail for line in written]
    if len(written) < _FEWEST_LINES:
        return None
    for part in windows(tails):
        widths = [len((line.body + line.tail).expandtabs()) for line in written[part]]
        is_short = all(0 < len(tail) <= _LONGEST_COUNT for tail in tails[part])
        if is_short and commonest_share(widths) < 0.75 and varies(tails[part], 0.65):
            return _trace(lines, capacity(tails), plain_codes.from_symbols(tails))
    return None


def _as_presence(lines: list[_Line]) -> Trace | None:
    """A space on some lines and not on others is what typing leaves, unless it spells words."""
    if len(lines) < _FEWEST_BITS:
        return None
    for counted in (lines, [line for line in lines if line.body]):
        message = plain_codes.from_symbols([bool(line.tail) for line in counted], padding=False)
        if message and _WORDS.search(message) and len(set(message)) >= 8:
            return _trace(lines, len(counted), message)
    return None
