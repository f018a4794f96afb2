"""A document as sentences, whether it is flowing prose, wrapped prose or one sentence a line.

No rule looks at letter case or blank lines, so neither can change a verdict.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, chain, groupby
from statistics import median
from typing import NamedTuple

# A longer sentence is cut into equal parts, so that every word of it is examined.
MAX_WORDS = 48
# What an editor counts as the end of a line.
LINE_END = re.compile(r"\r\n?|\n")

_CLOSERS = "\"')]*_\u2019\u201d\u00bb"
_STOP = re.compile(rf"(?<![.!?\u2026])([.!?\u2026]+)[{re.escape(_CLOSERS)}]*\s+")
_LAST_WORD = re.compile(r"[\w'\u2019]*$")
_HTML_BREAK = re.compile(r"<br\s?/?>|</?p>", re.IGNORECASE)
_STYLING = re.compile(r"</?(?:[abiu]|em|strong|span)(?:\s[^<>]*)?>|\x1b\[[\d;]*m", re.IGNORECASE)
_ABBREVIATION = re.compile(
    "[a-hj-z]|mrs?|ms|dr|prof|st|jr|sr|vs|gen|gov|sen|rep|rev|lt|col|sgt|capt|mt|ft|inc|corp|co|ltd"
    "|jan|feb|aug|sept|oct|nov|dec|fig|vol|cf|pp|approx|dept"
)
_WIDEST_WRAP = 200
_FEWEST_APART, _LONG_WORD = 5, 8


class Line(NamedTuple):
    """Text with the number of the line on which it starts, counted from 0."""

    number: int
    text: str


def split_sentences(text: str) -> list[str]:
    """Return the sentences of `text` as they are written, without the surrounding space."""
    return [sentence.text for sentence in placed_sentences(text)]


def placed_sentences(text: str) -> Iterator[Line]:
    """Yield each sentence with the line on which it starts."""
    for lines in _unwrapped(text):
        block, breaks = "\n".join(line.text for line in lines), 0
        for sentence in _stretches(html.unescape(_STYLING.sub("", block))):
            for offset, part in _parts(sentence):
                yield Line(lines[min(breaks + offset, len(lines) - 1)].number, part)
            breaks += sentence.count("\n")


def split_blocks(text: str) -> list[str]:
    """Return the lines that hold text, with those that a word wrap broke joined again."""
    return [" ".join(line.text for line in lines) for lines in _unwrapped(text)]


def _unwrapped(text: str) -> Iterator[list[Line]]:
    lines = [
        Line(number, part.rstrip())
        for number, line in enumerate(LINE_END.split(text))
        for part in line.splitlines()
        if part.strip()
    ]
    runs = list(_uneven_runs(lines))
    uneven = {line.number for run in runs for line in run}
    width = _wrap_width([line.text for line in lines if line.number not in uneven])
    for run in runs:
        # A wrapped sentence may begin at the end of the run.
        while run and 0.85 * width <= len(run[-1].text) <= 1.05 * width:
            uneven.discard(run.pop().number)
    block: list[Line] = []
    for number, line in lines:
        block.append(Line(number, line.lstrip()))
        is_full = len(line) >= 0.65 * width and number not in uneven
        if not (is_full or line.endswith((",", ";"))):
            yield block
            block = []
    if block:
        yield block


def _uneven_runs(lines: list[Line]) -> Iterator[list[Line]]:
    """Lines without a full stop that are each a sentence, even amid wrapped text.

    They come several in a row, and are too uneven in length for a word wrap to have made them.
    """
    for has_stop, group in groupby(lines, lambda line: bool(_STOP.search(f"{line.text} "))):
        if not has_stop and len(run := list(group)) >= _FEWEST_APART:
            usual = median(len(line.text) for line in run)
            leeway = max(0.15 * usual, _LONG_WORD)
            if sum(abs(len(line.text) - usual) <= leeway for line in run) < 0.75 * len(run):
                yield run


def _stretches(block: str) -> Iterator[str]:
    """Cut a block after each sentence, keeping all of its white space."""
    for part in _HTML_BREAK.split(block):
        start = 0
        for stop in _STOP.finditer(part):
            if stop[1] != "." or not _is_abbreviation(
                part[max(0, stop.start() - 8) : stop.start()]
            ):
                yield part[start : stop.end()]
                start = stop.end()
        yield part[start:]


def _is_abbreviation(before_stop: str) -> bool:
    word = _LAST_WORD.findall(before_stop)[0].lower()
    return _ABBREVIATION.fullmatch(word) is not None


def _parts(sentence: str) -> Iterator[Line]:
    lines = [line.split() for line in sentence.split("\n")]
    tokens, line_ends = list(chain.from_iterable(lines)), list(accumulate(map(len, lines)))
    count = -(-len(tokens) // MAX_WORDS)
    for index in range(count):
        start, stop = len(tokens) * index // count, len(tokens) * (index + 1) // count
        yield Line(bisect_right(line_ends, start), " ".join(tokens[start:stop]))


def _wrap_width(lines: list[str]) -> float:
    """Return the width at which the text is wrapped; infinite if it is not."""
    open_lines = [
        (line, following)
        for line, following in zip(lines, lines[1:], strict=False)
        if not line.rstrip(_CLOSERS).endswith((".", "!", "?", ":", "\u2026"))
    ]
    if not open_lines:
        return float("inf")
    width = sorted(len(line) for line, _ in open_lines)[len(open_lines) * 9 // 10]
    if width > _WIDEST_WRAP:
        return float("inf")
    # Either the next word hardly ever had room, or lines are long and sentences end inside them.
    no_room = sum(len(line) + 1 + len(after.split()[0]) > width for line, after in open_lines)
    long_lines = sum(len(line) >= 0.75 * width for line, _ in open_lines)
    inner_stops = sum(_STOP.search(line) is not None for line in lines)
    wrapped = no_room >= max(3, 0.9 * len(open_lines)) or (
        long_lines >= 0.6 * len(open_lines) and inner_stops >= 0.1 * len(lines)
    )
    return width if wrapped else float("inf")
