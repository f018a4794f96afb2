"""PDF: the text of each page, and the attached files."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from threading import RLock

import pypdfium2 as pdfium
from pypdfium2 import raw

from keras_steg.errors import InputError
from keras_steg.readers.formats import read_member
from keras_steg.readers.part import Part, UnreadableError, with_attachments
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block

MAX_PAGES = 10_000

_PDFIUM = RLock()  # the library is not safe among threads
# A page with a picture and fewer letters than this is taken for a scan.
_FEWEST_LETTERS = 20
# PDFium's marks for a hyphen that ends a line, and the codes of glyphs that name no character.
_ARTEFACTS = re.compile("[\ufffe\x02\u00ad](?:\r\n)?|[\0-\x08\x0e-\x1f\uffff]")
_PAGE_NUMBER = re.compile(r"(?:page )?[-\u2013 ]*\d+(?: (?:of|/) \d+)?[-\u2013 ]*", re.IGNORECASE)


def read(path: Path, workspace: Workspace) -> Part:
    with _PDFIUM, path.open("rb") as file:
        try:
            with closing(pdfium.PdfDocument(file)) as pdf:
                text = _text(pdf, workspace)
                attached = [
                    (one.get_name(), workspace.store(one.get_name(), [bytes(one.get_data())]))
                    for one in map(pdf.get_attachment, range(pdf.count_attachments()))
                ]
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("is an encrypted PDF") from error
            raise InputError(f"is a damaged PDF ({error})") from error
    return with_attachments([text], [read_member(name, one, workspace) for name, one in attached])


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
            if sum(map(str.isalpha, text)) < _FEWEST_LETTERS and any(
                page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            ):
                return None
    except pdfium.PdfiumError:
        return None
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if not _PAGE_NUMBER.fullmatch(line))
