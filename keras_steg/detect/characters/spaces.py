"""Spaces of other widths in place of the plain one."""

from collections.abc import Iterator

import regex

from keras_steg.detect.characters import plain_codes
from keras_steg.detect.characters.trace import Mark, Trace, capacity, clusters, is_coded_run, varies

_ODD = r"[\p{Zs}--\x20]"
_ODD_RUN = regex.compile(rf"{_ODD}\p{{Zs}}*", regex.V1)
_RUN = regex.compile(r"\p{Zs}+")
# Typesetters bind numbers, signs and short words to their neighbours, and indent with wide spaces.
_TYPESET = regex.compile(
    r"(?<!\p{L}{3}[,.]?)[\xa0\u2009\u202f]|[\xa0\u2009\u202f](?!\p{L})"
    r"|(?<![\x21-\x7e])\u3000|\u3000(?![\x21-\x7e])|(?<=\p{sc=Mongolian})\u202f|\p{Zs}{2}"
)
_LAYOUT = frozenset(" \xa0\u3000")
_GAP, _FEWEST_MARKS = 400, 12


def traces(text: str) -> Iterator[Trace]:
    odd = (Mark(run.start(), run[0]) for run in _ODD_RUN.finditer(text))
    for marks in clusters(odd, _GAP):
        start, stop = marks[0].start, marks[-1].stop
        if runs := [m.text for m in marks if not set(m.text) <= _LAYOUT and is_coded_run(m.text)]:
            spaces, padding = "".join(runs), None
        elif len(marks) >= _FEWEST_MARKS and varies(_free_choices(text, start, stop), 0.75):
            spaces, padding = "".join(run[0] for run in _RUN.findall(text, start, stop)), " "
        else:
            continue
        carrier = f"{len(spaces):,} spaces of {len(set(spaces))} kinds"
        message = plain_codes.from_symbols(spaces, padding)
        yield Trace("odd-spaces", carrier, start, stop, capacity(spaces), message)


def _free_choices(text: str, start: int, stop: int) -> list[str]:
    runs = _RUN.finditer(text, start, stop)
    return [run[0] for run in runs if not _TYPESET.match(text, run.start())]
