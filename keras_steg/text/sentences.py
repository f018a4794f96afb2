"""A document as sentences, whether it is flowing prose, wrapped prose or one sentence a line.

No rule looks at letter case or blank lines, so neither can change a verdict.
"""

import html
import re
from collections.abc import Iterator

# A longer sentence is cut into equal parts, so that every word of it is examined.
MAX_WORDS = 48

_CLOSERS = "\"')]*_\u2019\u201d\u00bb"
_STOP = re.compile(rf"(?<![.!?\u2026])([.!?\u2026]+)[{re.escape(_CLOSERS)}]*\s+")
_LAST_WORD = re.compile(r"[\w'\u2019]*$")
_HTML_BREAK = re.compile(r"<br ?/?>|</?p>", re.IGNORECASE)
_STYLING = re.compile(r"</?(?:[abiu]|em|strong|span)(?: [^<>]*)?>|\x1b\[[\d;]*m", re.IGNORECASE)
_ABBREVIATION = re.compile(
    "[a-hj-z]|mrs?|ms|dr|prof|st|jr|sr|vs|gen|gov|sen|rep|rev|lt|col|sgt|capt|mt|ft|inc|corp|co|ltd"
    "|jan|feb|aug|sept|oct|nov|dec|fig|vol|cf|pp|approx|dept"
)
_WIDEST_WRAP = 200


def split_sentences(text: str) -> list[str]:
    """Return the sentences of `text` as they are written, without the surrounding space."""
    return [sentence for block in split_blocks(text) for sentence in block_sentences(block)]


def split_blocks(text: str) -> list[str]:
    """Return the lines that hold text, with those that a word wrap broke joined again."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    full_width = _full_line_width(lines)
    blocks: list[list[str]] = []
    runs_on = False
    for line in lines:
        if not runs_on:
            blocks.append([])
        blocks[-1].append(line.strip())
        runs_on = line.endswith((",", ";")) or len(line) >= full_width
    return [" ".join(block) for block in blocks]


def block_sentences(block: str) -> Iterator[str]:
    """Yield the sentences of one block of `split_blocks`."""
    for part in _HTML_BREAK.split(html.unescape(_STYLING.sub("", block))):
        start = 0
        for stop in _STOP.finditer(part):
            if stop[1] != "." or not _is_abbreviation(
                part[max(0, stop.start() - 8) : stop.start()]
            ):
                yield from _parts(part[start : stop.end()])
                start = stop.end()
        yield from _parts(part[start:])


def _is_abbreviation(before_stop: str) -> bool:
    word = _LAST_WORD.findall(before_stop)[0].lower()
    return _ABBREVIATION.fullmatch(word) is not None


def _parts(sentence: str) -> Iterator[str]:
    tokens = sentence.split()
    count = -(-len(tokens) // MAX_WORDS)
    for index in range(count):
        yield " ".join(tokens[len(tokens) * index // count : len(tokens) * (index + 1) // count])


def _full_line_width(lines: list[str]) -> float:
    """Return the length from which a line counts as wrapped; infinite if the text is not."""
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
    return 0.65 * width if wrapped else float("inf")
