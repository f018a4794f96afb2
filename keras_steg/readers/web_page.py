"""HTML: the paragraphs that a page holds, without its markup, scripts and menus."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from keras_steg.readers import plain
from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block
from keras_steg.text.files import TextFile

MAX_BYTES = 64 << 20

_INLINE = {
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em",
    "font", "i", "img", "ins", "kbd", "mark", "nobr", "o:p", "q", "rb", "rt", "ruby", "s", "samp",
    "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
}  # fmt: skip
_NOT_TEXT = {
    "script", "style", "title", "svg", "math", "select", "datalist", "button", "time", "rt",
    "iframe", "noembed", "noframes", "xml",
}  # fmt: skip
# With fewer words than this, a paragraph of nothing but links is an entry of a menu.
_MENU_WORDS = 8
_KEPT_CLASSES = 4
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAK = "\0"  # no parsed text holds it
_DECLARED = re.compile(r"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)=["' ]*([\w-]+)""", re.I)


class Paragraph(NamedTuple):
    """`classes` are those of the nearest elements around it, the innermost last."""

    text: str
    classes: tuple[str, ...]


class _Collector:
    """The parser's target. It builds no tree, so neither size nor depth costs memory."""

    def __init__(self) -> None:
        self.done: list[Paragraph] = []
        self._classes = [""] * _KEPT_CLASSES
        self._pieces: list[str] = []
        self._has_own_words = self._at_tag = False
        self._ignoring = self._links = self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            self._pieces.append(_BREAK)
        elif tag not in _INLINE:
            self.close()
            self._classes.append(attributes.get("class", ""))
        self._count(tag, 1)

    def end(self, tag: str) -> None:
        if tag != "br" and tag not in _INLINE:
            self.close()
            self._classes.pop()
        self._count(tag, -1)

    def _count(self, tag: str, step: int) -> None:
        self._at_tag = True
        if tag in _NOT_TEXT:
            self._ignoring += step
        elif tag == "a":
            self._links += step
        elif tag == "pre":
            self._preformatted += step

    def comment(self, text: str) -> None:
        self._at_tag = True

    def data(self, text: str) -> None:
        if self._ignoring:
            return
        # Spaces on both sides of a tag show as one.
        if self._at_tag and self._pieces and self._pieces[-1].endswith(" "):
            text = text if self._preformatted else text.lstrip(" ")
        self._at_tag = False
        if text:
            self._pieces.append(text)
            self._has_own_words |= not self._links and any(map(str.isalpha, text))

    def close(self) -> None:
        """End the paragraph."""
        text = "".join(self._pieces)
        if not self._preformatted:
            text = _BREAK.join(map(_without_layout, text.split(_BREAK)))
        text = text.replace(_BREAK, "\n").strip("\r\n")
        is_menu = self._pieces and not self._has_own_words and len(text.split()) < _MENU_WORDS
        if text.strip() and not (is_menu and any(map(str.isalpha, text))):
            self.done.append(Paragraph(text, tuple(self._classes[-_KEPT_CLASSES:])))
        self._pieces, self._has_own_words = [], False


def _without_layout(line: str) -> str:
    """White space with a line end in it is the source's layout. Any other is as it was written."""
    if "\n" not in line and "\r" not in line:
        return line.lstrip(" \t")

    def replaced(found: re.Match[str]) -> str:
        if "\n" not in found[0] and "\r" not in found[0]:
            return found[0]
        return "" if found.end() == len(line) else " "

    return _SPACES.sub(replaced, line).lstrip(" \t")


def paragraphs(markup: Iterable[str]) -> Iterator[Paragraph]:
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    parser.feed(b" ")
    for piece in markup:
        parser.feed(piece.replace(_BREAK, "").encode("utf-8", "replace"))
        yield from collector.done
        collector.done.clear()
    parser.close()
    yield from collector.done


def read(path: Path, workspace: Workspace) -> Part:
    file = TextFile(path, MAX_BYTES)
    # Saved pages are often turned into UTF-8 and keep their old label, so valid UTF-8 outranks it.
    if file.encoding == "cp1252" and (declared := _DECLARED.search(next(file.blocks()))):
        with suppress(LookupError):
            name = codecs.lookup(declared[1]).name
            b"a".decode(name, "replace")  # raises for a codec that is not one of text
            if name not in ("ascii", "iso8859-1") and not name.startswith(("utf-16", "utf-32")):
                file.encoding = name
    found = enumerate(paragraphs(file.blocks()), 1)
    blocks = (Block(paragraph.text, number, is_item=True) for number, paragraph in found)
    return plain.with_stray_bytes(workspace.text_part(blocks, "paragraph"), file)
