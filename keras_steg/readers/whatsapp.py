"""WhatsApp's chat exports, from Android and iOS.

The time stamp follows the phone's locale, so it is matched by its shape and never parsed.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_steg.readers import plain
from keras_steg.readers.authors import by_author
from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.files import TextFile
from keras_steg.text.tables import Row

_MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufeff"
_GAP = rf"[{_MARKS}]?[-/.\u5e74\u6708][ {_MARKS}]?"
_DATE = rf"\d{{1,4}}{_GAP}(?:\d{{1,4}}|[^\W\d]{{3,9}}){_GAP}\d{{1,4}}"
_TIME = r"\d{1,2}(?:[:.h]| h )\d\d(?:[:.]\d\d)?"
# Around the time stand words such as `PM`, `klo`, `à` and `in the afternoon`.
_WORDS = r"[^\d\[\]:]{0,20}?"
_STAMP = rf"(?:{_DATE}[^\d\[\]:]{{1,20}}{_TIME}|{_WORDS}{_TIME}{_WORDS}{_DATE}){_WORDS}"
_OLD_IOS_STAMP = rf"(?!\d{{4}}-){_DATE}\.?,? {_TIME}(?:\s[AaPp]\.?\s?[Mm]\.?)?"
_START = re.compile(
    rf"(?P<marks>[{_MARKS}]*)(?:\[{_STAMP}\] |{_STAMP}\s[-\u2013] |{_OLD_IOS_STAMP}: )"
    r"(?:(?P<author>(?:(?!: )[^\r\n]){1,100}):(?: |(?=[\r\n])|\Z))?"
)
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb'
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b")
# What the app writes into a message. iOS starts such words with a left-to-right mark.
_NOTICE = re.compile(
    r"\A\u200e[^\u200b-\u200f]{0,400}(?:\u200e[^\u200b-\u200f]{1,60}){0,3}\Z"
    r"|\A\u200e?[^\n]{1,200}\.\w{2,5} \([^()\n]{1,40}\)(?=\r?\n|\Z)"
    r"|\A(?:This message was deleted|You deleted this message|null)\.?\Z"
    r"|(?:\A| )\u200e?<[^<>\n]{1,80}>\Z"
    r"|@\u2068[^\u2069\n]{1,100}\u2069"
)
_OMITTED = re.compile(r" ?\u200e[^\u200b-\u200f\n]{1,60}\Z")


def matches(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip()]
    starts = [_START.match(line) for line in lines]
    authors = [start["author"] for start in starts if start and start["author"]]
    levels = sum(bool(_LOG_LEVEL.search(start[0])) for start in starts if start)
    stamped = sum(start is not None for start in starts)
    is_stamped = (any(starts[:5]) and stamped > 1) or 2 * stamped >= len(lines)
    return is_stamped and len(authors) > 2 * levels


def read(path: Path, workspace: Workspace) -> Part:
    file = TextFile(path, plain.MAX_BYTES)
    sizes = {"written": 0, "notices": 0}

    def written() -> Iterator[Row]:
        for notice, row in _messages(file.lines()):
            sizes["written"] += len(row.text)
            sizes["notices"] += len(notice)
            yield row

    part = by_author(written(), "line", workspace)
    if sizes["notices"] > sizes["written"]:  # a diary, perhaps
        note = "was read as a WhatsApp chat, which leaves out the lines that name no writer"
        part.add_loss(note, sizes["notices"] / sum(sizes.values()))
    return plain.with_stray_bytes(part, file)


def _messages(lines: Iterable[str]) -> Iterator[tuple[str, Row]]:
    """A line without a stamp continues the message before it."""
    start, first = None, 1
    held: list[str] = []
    for number, line in enumerate(lines, 1):
        if following := _START.match(line):
            yield _message(start, first, held)
            start, first, held = following, number, [line[following.end() :]]
        else:
            held.append(line)
    yield _message(start, first, held)


def _message(start: re.Match[str] | None, number: int, lines: list[str]) -> tuple[str, Row]:
    """The line of a notice by the app, such as that someone joined, and what a person wrote."""
    if start is None:
        return "", Row("".join(lines), number)
    # An open quote means that the colon belongs to a group's new subject, and follows no name.
    if start["author"] is None or sum(map(start["author"].count, _QUOTES)) % 2:
        return lines[0], Row("".join(lines[1:]), number)
    text = _NOTICE.sub("", "".join(lines).rstrip("\r\n"))
    if "\u200e" in start["marks"]:  # iOS: a caption, and then `image omitted`
        text = _OMITTED.sub("", text)
    return "", Row(text, number, " ".join(start["author"].strip(f"~ \u202f{_MARKS}").split()))
