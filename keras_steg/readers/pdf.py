"""PDF: the text of each page, and the attached files."""

import re
import zlib
from collections.abc import Iterator
from contextlib import closing
from mmap import ACCESS_READ, mmap
from pathlib import Path
from threading import RLock

import pypdfium2 as pdfium
from pypdfium2 import raw

from keras_steg.errors import InputError
from keras_steg.readers.formats import read_member
from keras_steg.readers.part import Part, UnreadableError, with_attachments
from keras_steg.readers.workspace import MAX_DEPTH, Workspace
from keras_steg.text.document import Block

MAX_PAGES = 10_000

_PDFIUM = RLock()  # the library is not safe among threads
# A page with fewer letters is taken for a scan if it has a picture, or over so many drawn shapes.
_FEWEST_LETTERS, _OUTLINES = 20, 200
# PDFium's marks for a hyphen that ends a line, and the codes of glyphs that name no character.
_ARTEFACTS = re.compile("[\ufffe\x02\u00ad](?:\r\n)?|[\0-\x08\x0e-\x1f\uffff]")
_STREAM = re.compile(rb"stream(?<!endstream)\r?\n")
_DEFLATED = re.compile(rb"/Filter\s*\[?\s*/FlateDecode")
_PICTURE = re.compile(rb"/Subtype\s*/Image")
_STEP_BYTES = 1 << 13
_PAGE_NUMBER = re.compile(r"(?:page )?[-\u2013 ]*\d+(?: (?:of|/) \d+)?[-\u2013 ]*", re.IGNORECASE)


def read(path: Path, workspace: Workspace) -> Part:
    broken = _try_streams(path, workspace)
    with _PDFIUM, path.open("rb") as file:
        try:
            with closing(pdfium.PdfDocument(file)) as pdf:
                text = _text(pdf, workspace)
                if broken and not text.error:  # each may have been a page's
                    text.add_loss(f"damaged streams: {broken}", broken / len(pdf))
                attached = [
                    (one.get_name(), workspace.store(one.get_name(), [bytes(one.get_data())]))
                    for one in map(pdf.get_attachment, range(pdf.count_attachments()))
                ]
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("is an encrypted PDF") from error
            raise InputError(f"is a damaged PDF ({error})") from error
    return with_attachments([text], [read_member(name, one, workspace) for name, one in attached])


def _try_streams(path: Path, workspace: Workspace) -> int:
    """Refuse a bomb, and count the damaged streams.

    PDFium unpacks a page's streams whole and without limit, and is silent on their damage.
    """
    broken = end = 0
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        while found := _STREAM.search(content, end):
            start, end = found.end(), content.find(b"endstream", found.end())
            end = len(content) if end < 0 else end
            entries = content[max(found.start() - 1024, 0) : found.start()].rpartition(b"obj")[2]
            if not _PICTURE.search(entries):  # pictures are never unpacked
                is_whole = _inflates(content[start:end], workspace)
                broken += not is_whole and _DEFLATED.search(entries) is not None
        return 0 if content.find(b"/Encrypt") >= 0 else broken


def _inflates(stream: bytes, workspace: Workspace, depth: int = 0) -> bool:
    """Whether it unpacks without fault. A stream may be packed several times over."""
    inflater, inner = zlib.decompressobj(), bytearray()
    try:
        for at in range(0, len(stream), _STEP_BYTES):
            if inflater.eof:
                break
            workspace.count_bytes(len(chunk := inflater.decompress(stream[at : at + _STEP_BYTES])))
            if inner or (not at and chunk.startswith(b"x")):
                inner += chunk
    except zlib.error:
        return False
    if inner and depth < MAX_DEPTH:
        _inflates(bytes(inner), workspace, depth + 1)
    return True


def _text(pdf: pdfium.PdfDocument, workspace: Workspace) -> Part:
    if len(pdf) > MAX_PAGES:
        raise InputError(f"is a PDF of more than {MAX_PAGES:,} pages")
    unread: list[int] = []

    def blocks() -> Iterator[Block]:
        for number in range(1, len(pdf) + 1):
            text = _page_text(pdf, number)
            if text is None:
                unread.append(number)
            else:
                workspace.count_bytes(len(text))
                yield Block(text, number, is_item=True)

    part = workspace.text_part(blocks(), "page", "text")
    if not part.size:
        return Part("text", error=UnreadableError("is a PDF without text; its pages may be scans"))
    if unread:
        note = f"no text could be read on {len(unread)} of {len(pdf)} pages, from page {unread[0]}"
        part.add_loss(note, len(unread) / len(pdf))
    return part


def _page_text(pdf: pdfium.PdfDocument, number: int) -> str | None:
    """None for a scan or a damaged page. A PDF places glyphs, so its spaces are only guesses."""
    try:
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as found:
            text = _ARTEFACTS.sub("", found.get_text_range())
            if sum(map(str.isalpha, text)) < _FEWEST_LETTERS and (
                any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
                or raw.FPDFPage_CountObjects(page) > _OUTLINES
            ):
                return None
    except pdfium.PdfiumError:
        return None
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if not _PAGE_NUMBER.fullmatch(line))
