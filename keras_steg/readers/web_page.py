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
_WHITE = " \t\r\n\f"
_SPACES = re.compile(f"[{_WHITE}]{{2,}}|[\r\n]")
_DECLARED = re.compile(r"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)=["' ]*([\w-]+)""", re.I)


class Paragraph(NamedTuple):
    """`classes` are those of the nearest elements around it, the innermost last."""

    text: str
    classes: tuple[str, ...]


class _Collector:
    """The parser's target. It builds no tree, so neither size nor depth costs memory.

    White space that has a line end in it, or stands alone between tags, is the source's layout.
    Any other is kept as it was written.
    """

    def __init__(self) -> None:
        self.done: list[Paragraph] = []
        self._classes = [""] * _KEPT_CLASSES
        self._run: list[str] = []  # the text since the last tag
        self._pieces: list[str] = []
        self._has_own_words = self._owes_space = False
        self._anchors: list[bool] = [False]  # whether each open one is a link
        self._ignoring = self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._end_run()
        if tag == "br":
            self._pieces.append("\n")
        elif tag == "a":
            self._anchors.append("href" in attributes)
        elif tag not in _INLINE:
            self.close()
            self._classes.append(attributes.get("class", ""))
        self._count(tag, 1)

    def end(self, tag: str) -> None:
        self._end_run()
        if tag == "a":
            self._anchors.pop()
        elif tag != "br" and tag not in _INLINE:
            self.close()
            self._classes.pop()
        self._count(tag, -1)

    def _count(self, tag: str, step: int) -> None:
        if tag in _NOT_TEXT:
            self._ignoring += step
        elif tag == "pre":
            self._preformatted += step

    def data(self, text: str) -> None:
        if not self._ignoring:
            self._run.append(text)

    def _end_run(self) -> None:
        run, self._run = "".join(self._run), []
        self._has_own_words |= not self._anchors[-1] and any(map(str.isalpha, run))
        if self._preformatted:
            self._pieces += [run] if run else []
            return
        words = run.lstrip(_WHITE)
        self._owes_space |= words != run
        if not words:
            return
        if self._owes_space and self._pieces and self._pieces[-1][-1] not in _WHITE:
            self._pieces.append(" ")
        inner = words.rstrip(_WHITE)
        self._owes_space = _is_layout(words[len(inner) :])
        written = inner if self._owes_space else words
        self._pieces.append(_SPACES.sub(lambda gap: " " if _is_layout(gap[0]) else gap[0], written))

    def close(self) -> None:
        """End the paragraph."""
        self._end_run()
        text = "".join(self._pieces).strip("\r\n")
        is_links = not self._has_own_words and any(map(str.isalpha, text))
        if text.strip() and not (is_links and len(text.split()) < _MENU_WORDS):
            self.done.append(Paragraph(text, tuple(self._classes[-_KEPT_CLASSES:])))
        self._pieces, self._has_own_words = [], False


def _is_layout(gap: str) -> bool:
    return "\n" in gap or "\r" in gap


def paragraphs(markup: Iterable[str]) -> Iterator[Paragraph]:
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    parser.feed(b" ")
    for piece in markup:
        parser.feed(piece.encode("utf-8", "replace"))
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
