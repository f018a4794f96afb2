"""Letters of one script inside words of another, which they pass for."""

import string
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache

import regex

from keras_steg.detect.characters import plain_codes
from keras_steg.detect.characters.trace import Mark, Trace, clusters

# Scripts with twins of ASCII letters, and Roman numerals and other styled letters. Most small
# Greek letters are left out: they look different enough, and formulas mix them with Latin ones.
_FOREIGN = (
    r"[[\p{sc=Cyrillic}\p{sc=Armenian}\p{sc=Cherokee}\p{sc=Coptic}\p{sc=Lisu}\p{sc=Greek}"
    r"\u2160-\u217f\u212a\uff21-\uff5a\U0001d5a0-\U0001d5d3]&&[\p{L}\p{Nl}]]"
)
_SMALL_GREEK = frozenset("αγιινρϱσυ")
_MEETING = regex.compile(rf"{_FOREIGN}(?:(?<=[A-Za-z].)|(?=[A-Za-z]))", regex.V1)
_FOREIGN_LETTER = regex.compile(_FOREIGN, regex.V1)
_LETTERS = regex.compile(r"[\p{L}\p{Nl}]{0,40}")
_LETTERS_BACK = regex.compile(r"(?r)[\p{L}\p{Nl}]{0,40}")
_GAP, _NEIGHBOURHOOD = 400, 60
_FEWEST_SWAPS, _FEWEST_WORDS, _FEWEST_KINDS = 16, 6, 3
_FEWEST_OWN = 6


@cache
def _ascii_twins() -> dict[str, str]:
    """The ASCII letter that each foreign letter passes for, by Unicode's list of confusables."""
    from confusable_homoglyphs.confusables import confusables_data

    twins = {}
    for letter in string.ascii_letters:
        for glyph in (entry["c"] for entry in confusables_data.get(letter, ())):
            if _FOREIGN_LETTER.fullmatch(glyph) and glyph not in _SMALL_GREEK:
                # The list files everything that looks like a capital I under the small l.
                twins[glyph] = "I" if letter == "l" and glyph.isupper() else letter
    return twins


def traces(text: str) -> Iterator[Trace]:
    words = list(_mixed_words(text))
    for in_latin in (True, False):
        for marks in clusters((mark for mark, host in words if host == in_latin), _GAP):
            if len({mark.text for mark in marks}) >= _FEWEST_WORDS and (
                trace := _judged(text, marks, in_latin)
            ):
                yield trace


def _mixed_words(text: str) -> Iterator[tuple[Mark, bool]]:
    """Each word that passes for one of a single script, and whether that script is Latin."""
    position = 0
    while meeting := _MEETING.search(text, position):
        before = _LETTERS_BACK.match(text, position, meeting.start())
        after = _LETTERS.match(text, meeting.start())
        word, position = Mark(before.start(), before[0] + after[0]), after.end()
        twins, foreign = _ascii_twins(), _FOREIGN_LETTER.findall(word.text)
        as_latin = all(letter in twins for letter in foreign)
        as_foreign = all(c in _passing_as_foreign() for c in word.text if c.isascii())
        if as_latin and as_foreign:
            around = text[max(word.start - _NEIGHBOURHOOD, 0) : word.stop + _NEIGHBOURHOOD]
            yield word, all(letter in twins for letter in _FOREIGN_LETTER.findall(around))
        elif as_latin or as_foreign:
            yield word, as_latin


@cache
def _passing_as_foreign() -> frozenset[str]:
    """The ASCII letters that have a twin in the basic Greek or Cyrillic alphabet."""
    return frozenset(
        letter for twin, letter in _ascii_twins().items() if "\u0391" <= twin <= "\u045f"
    )


def _judged(text: str, marks: list[Mark], in_latin: bool) -> Trace | None:
    """A keyboard or a spelling habit swaps a letter every time or hardly ever. Data does neither.

    No habit puts several kinds of foreign letter into Latin words.
    """
    twins, start, stop = _ascii_twins(), marks[0].start, marks[-1].stop
    letters = "".join(mark.text for mark in marks)
    if in_latin:
        swaps = Counter(twins[letter] for letter in letters if letter in twins)
    else:
        swaps = Counter(filter(str.isascii, letters))
        # Formulas such as λx.λy.x draw on few letters of the other script, and words on many.
        own = {letter for letter in letters if not letter.isascii() and letter not in twins}
        if len(own - _SMALL_GREEK) < _FEWEST_OWN:
            return None
    slots = [c for c in text[start:stop] if twins.get(c, c) in swaps]
    places = Counter(twins.get(c, c) for c in slots)
    undecided = sum(n >= 3 and 0.1 < n / places[letter] < 0.85 for letter, n in swaps.items())
    is_unheard_of = in_latin and (undecided > 0 or len(swaps) >= _FEWEST_KINDS)
    is_coded = is_unheard_of or undecided >= _FEWEST_KINDS
    if not is_coded or swaps.total() < _FEWEST_SWAPS:
        return None
    swapped = [letter.isascii() != in_latin for letter in slots]
    example = next(letter for letter in letters if letter.isascii() != in_latin)
    carrier = f"{swaps.total():,} look-alike letters, such as {unicodedata.name(example)},"
    message = plain_codes.from_symbols(swapped[swapped.index(True) :], padding=False)
    return Trace("look-alikes", f"{carrier} inside words", start, stop, len(slots), message)
