"""Characters that show as nothing: Unicode's default-ignorable code points."""

from collections.abc import Iterator

import regex

from keras_steg.detect.characters import plain_codes
from keras_steg.detect.characters.trace import (
    Mark,
    Trace,
    capacity,
    clusters,
    is_chart,
    is_coded_run,
    varies,
)

_JOINERS = r"[\u200b-\u200d\u2060\u034f\u17b4\u17b5\u180b-\u180f\p{Bidi_Control}]"
# The other scripts shape their letters with joiners, or part their words with a zero-width space.
_SIMPLE_SCRIPTS = ("Latin", "Greek", "Cyrillic", "Han", "Hiragana", "Katakana", "Hangul", "Common")
_SIMPLE = "".join(rf"\p{{sc={script}}}" for script in _SIMPLE_SCRIPTS)
_COMPLEX = rf"[[\p{{L}}\p{{M}}\p{{N}}\p{{P}}]--[{_SIMPLE}\p{{DI}}\u0300-\u036f]]"
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"
_TAG_LETTER, _TAG_DIGIT = r"\U000e0061-\U000e007a", r"\U000e0030-\U000e0039"
# Whole runs that have a purpose.
_EXPLAINED = "|".join(
    [
        r"\xad",
        r"[\ufe0e\ufe0f]{1,3}",
        rf"(?<={_EMOJI})\ufe0f?\u200d(?={_EMOJI})",
        rf"(?<=\U0001f3f4)[{_TAG_LETTER}]{{2}}[{_TAG_LETTER}{_TAG_DIGIT}]{{1,4}}\U000e007f",
        r"(?<=\p{Ideographic})[\U000e0100-\U000e011f]",
        r"(?<=[^\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{Emoji}\x00-\x7f]|0)[\ufe00-\ufe06]",
        rf"(?<={_COMPLEX}){_JOINERS}{{1,4}}",
        rf"{_JOINERS}{{1,4}}(?={_COMPLEX})",
        r"(?<![a-z])\p{Bidi_Control}{1,6}",
        r"\p{Bidi_Control}{1,6}(?![a-z])",
        r"[\u115f\u1160]{1,2}",
    ]
)
_STRAY_RUN = regex.compile(
    rf"(?=\p{{DI}})(?<!\p{{DI}})(?!(?:{_EXPLAINED})(?!\p{{DI}}))\p{{DI}}+", regex.V1
)
_TAG = regex.compile(r"[\U000e0000-\U000e007f]")
_SELECTOR = regex.compile(r"[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Where a message can be written as a character that is there or not.
_SLOTS = [regex.compile(slot) for slot in (r"\p{Ll}(\p{DI}*)", r"(\p{DI}* \p{DI}*)", r".(\p{DI}*)")]
_GAP, _FEWEST_BYTES, _FEWEST_KINDS, _FEWEST_MARKS = 400, 4, 3, 16


def traces(text: str) -> Iterator[Trace]:
    runs = (Mark(run.start(), run[0]) for run in _STRAY_RUN.finditer(text))
    for marks in clusters(runs, _GAP):
        symbols, place = "".join(m.text for m in marks), (marks[0].start, marks[-1].stop)
        if len(symbols) < _FEWEST_BYTES:
            continue
        found = _as_bytes(symbols, place) or _as_digits(marks, symbols, place)
        if not found and len(marks) >= _FEWEST_MARKS:
            found = _as_presence(text, place)
        if found:
            yield found


def _as_bytes(symbols: str, place: tuple[int, int]) -> Trace | None:
    """There are 128 tags and 256 variation selectors, so each can stand for a byte."""
    for pattern, name in ((_TAG, "tag characters"), (_SELECTOR, "variation selectors")):
        found = "".join(pattern.findall(symbols))
        if len(found) >= _FEWEST_BYTES and len(set(found)) >= _FEWEST_KINDS and not is_chart(found):
            data = bytes(map(_byte_of, map(ord, found)))
            message = plain_codes.as_text(data.strip(b"\x01\x7f"))
            carrier = f"{len(found):,} {name}"
            return Trace(name.replace(" ", "-"), carrier, *place, 8 * len(found), message)
    return None


def _byte_of(code: int) -> int:
    if code >= 0xE0100:
        return code - 0xE0100 + 16
    return code - (0xE0000 if code >= 0xE0000 else 0xFE00)


def _as_digits(marks: list[Mark], symbols: str, place: tuple[int, int]) -> Trace | None:
    """A few kinds of character as digits, or the lengths of their runs."""
    runs = [mark.text for mark in marks]
    if any(map(is_coded_run, runs)) or (varies(symbols) and not is_chart(symbols)):
        bits, message = capacity(symbols), plain_codes.from_symbols(symbols)
    elif varies(runs, commonest=0.6) and not is_chart(symbols):
        bits, message = capacity(runs), None
    else:
        return None
    return Trace("zero-width", f"{len(symbols):,} zero-width characters", *place, bits, message)


def _as_presence(text: str, place: tuple[int, int]) -> Trace | None:
    """A character after some letters or words, and not after others."""
    stretch = text[max(place[0] - 1, 0) : place[1] + 1]
    for slot in _SLOTS:
        filled = [found.strip(" ") != "" for found in slot.findall(stretch)]
        # Hints for breaking long words come between syllables, and never letter after letter.
        adjacent = sum(a and b for a, b in zip(filled, filled[1:], strict=False))
        if varies(filled, commonest=0.7) and 4 * adjacent >= sum(filled):
            carrier = f"the places of {sum(filled):,} zero-width characters"
            message = plain_codes.from_symbols(filled, padding=False)
            return Trace("zero-width", carrier, *place, len(filled), message)
    return None
