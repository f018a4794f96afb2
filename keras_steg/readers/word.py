"""Word's `.docx`: the body with its tables and text boxes, the notes, and the comments."""

import re
from collections.abc import Iterable, Iterator, Mapping
from zipfile import ZipFile

from lxml import etree

from keras_steg.errors import InputError
from keras_steg.readers import zip_archive
from keras_steg.readers.part import Part, with_attachments
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block

# The members with text, in order. A page's header is a title or a name, unless it has many words.
_TEXTS = [(r"document\d*", 1), ("footnotes|endnotes|comments", 1), (r"(?:head|foot)er\d*", 8)]
# What Word itself keeps in the file. Any other member is read as an attachment.
_OWN_MEMBERS = re.compile(
    r"\.(?:xml|rels|vml|bin|odttf|ttf|png|jpe?g|gif|bmp|tiff?|[ew]m[fz]|svg|wdp|dat|sigs)\Z"
    r"|^word/embeddings/.*\.xls.?\Z",
    re.IGNORECASE,
)
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\u00ad"}
# A second copy of a text box or of moved text, a paragraph's tab stops, and formulas.
_IGNORED = {"Fallback", "moveFrom", "pPr", "oMath"}


class _Collector:
    """The parser's target. A text box is a paragraph inside a paragraph."""

    def __init__(self) -> None:
        self.done: list[str] = []
        self._open: list[list[str]] = [[]]
        self._deleted: list[str] = []
        self._into: list[str] | None = None
        self._ignoring = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if name in _IGNORED or self._ignoring:
            self._ignoring += 1
        elif name == "p":
            self._open.append([])
        elif name in _CHARACTERS:
            self._open[-1].append(_CHARACTERS[name])
        elif name in ("t", "delText"):
            self._into = self._open[-1] if name == "t" else self._deleted

    def data(self, text: str) -> None:
        if self._into is not None:
            self._into.append(text)

    def end(self, tag: str) -> None:
        self._into = None
        if self._ignoring:
            self._ignoring -= 1
        elif tag.rpartition("}")[2] == "p":
            self.done += ["".join(self._open.pop()), "".join(self._deleted).strip()]
            self._deleted = []

    def close(self) -> None:
        pass


def _paragraphs(xml: Iterable[bytes], workspace: Workspace) -> Iterator[str]:
    collector = _Collector()
    parser = etree.XMLParser(target=collector, resolve_entities="internal", no_network=True)
    try:
        for chunk in xml:
            workspace.count_bytes(len(chunk))
            parser.feed(chunk)
            yield from filter(str.strip, collector.done)
            collector.done.clear()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"is a damaged Word document ({error})") from error


def read(archive: ZipFile, workspace: Workspace) -> Part:
    members = zip_archive.files_of(archive)

    def paragraphs() -> Iterator[str]:
        for names, fewest_words in _TEXTS:
            for member in members:
                if re.fullmatch(rf"word/(?:{names})\.xml", member.filename):
                    found = _paragraphs(zip_archive.chunks(archive, member), workspace)
                    yield from (text for text in found if len(text.split()) >= fewest_words)

    blocks = (Block(text, number, is_item=True) for number, text in enumerate(paragraphs(), 1))
    text = workspace.text_part(blocks, "paragraph", "text")
    others = [member for member in members if not _OWN_MEMBERS.search(member.filename)]
    return with_attachments([text], zip_archive.read_members(archive, others, workspace))
