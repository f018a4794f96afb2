"""Which reader a file needs. Its content decides, but for tables, which go by their extension.

A reader is imported when a file needs it, and its library with it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from keras_steg.containers.sniff import looks_like_media
from keras_steg.errors import InputError, WrongKindError
from keras_steg.files import sha256_of
from keras_steg.readers import foreign
from keras_steg.readers.part import LimitError, Part, as_input_error
from keras_steg.readers.workspace import MAX_DEPTH, Workspace
from keras_steg.text.document import Document
from keras_steg.text.files import HEAD_BYTES, decode, is_text

Reader = Callable[[Path, Workspace], Part]

_COMPRESSED = rb"\x1f\x8b\x08|BZh[1-9]1AY&SY|\xfd7zXZ\0"
_ZIP = (b"PK\3\4", b"PK\5\6", b"PK\7\x08")
_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_HEADERS = r"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+"
_MAILBOX = r"From .*\n>?(?:[!-9;-~]+:|From )"
_MAIL_HEADERS = {
    "from", "to", "date", "subject", "message-id", "received", "return-path", "delivered-to",
    "mime-version", "content-type", "content-transfer-encoding", "dkim-signature",
}  # fmt: skip
_WEB_PAGE = (
    r"(?is)\s*+(?:<\?xml[^>]*>\s*+|<!--.*?-->\s*+)*+<(?:!doctype\s+html|html|head|body|meta)\b"
)
_WEB_SUFFIXES = (".html", ".htm", ".xhtml")
# Extensions that promise a format which is told by its content.
_PROMISES = (".docx", ".doc", ".pdf", ".zip", ".tar", ".eml", ".mbox", ".srt", ".vtt", ".rtf")


@contextmanager
def opened(
    path: Path, column: str | None = None, author_column: str | None = None
) -> Iterator[Part]:
    """The parts of a file, which can be read until the block ends."""
    _require_file(path)
    with Workspace(path.stat().st_size, column, author_column) as workspace:
        yield attempt("", read_inner, path, workspace)


@contextmanager
def longest_text(path: Path, column: str | None = None) -> Iterator[Document]:
    """One text that stands for a file: its own, or that of its part or writer with the most."""
    with opened(path, column) as file:
        if file.error:
            raise type(file.error)(file.error.cause, path)
        texts = [
            part for part in (*file.leaves(), *file.pools) if isinstance(part.content, Document)
        ]
        if not texts:
            raise WrongKindError("holds no text", path)
        yield cast(Document, max(texts, key=lambda part: part.size).content)


def medium_of(path: Path) -> str:
    """`audio` or `text`: which of the two a file would be."""
    _require_file(path)
    return "audio" if looks_like_media(path) else "text"


def _require_file(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        next(path.iterdir(), None)  # raises why it cannot be listed
    if not path.is_file() and (path.is_symlink() or path.exists()):
        raise WrongKindError("is not a regular file, or a link to one", path)


def attempt(name: str, read: Callable[..., Part], *arguments: Any) -> Part:
    """A part's faults cost that part alone."""
    try:
        part = read(*arguments)
    except LimitError:
        raise
    except Exception as error:
        part = Part(error=as_input_error(error))
    part.name = name
    return part


def read_member(name: str, stored: Path, workspace: Workspace) -> Part:
    """A file that was inside another, and has been stored in the workspace."""
    workspace.count_parts()
    digest = sha256_of(stored)
    part = attempt(name, read_inner, stored, workspace)
    part.sha256 = digest
    if part.content is None:
        stored.unlink()
    return part


def read_inner(path: Path, workspace: Workspace) -> Part:
    if workspace.depth > MAX_DEPTH:
        raise InputError(f"lies more than {MAX_DEPTH} files deep")
    workspace.depth += 1
    try:
        return _reader(path)(path, workspace)
    finally:
        workspace.depth -= 1


def _reader(path: Path) -> Reader:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if head.startswith(_ZIP):
        from keras_steg.readers import zip_archive

        return zip_archive.read
    if head[257:262] == b"ustar" and b"\0" in head[:257]:
        from keras_steg.readers import tar_archive

        return tar_archive.read
    if re.match(_COMPRESSED, head):
        from keras_steg.readers import compressed

        return compressed.read
    if head.lstrip().startswith(b"%PDF-") or (path.suffix == ".pdf" and b"%PDF-" in head[:1024]):
        from keras_steg.readers import pdf

        return pdf.read
    if head.startswith(_OFFICE):
        from keras_steg.readers import office

        return office.read
    foreign.refuse_known(head)
    if looks_like_media(path):
        return _media
    if _is_mail(text := re.sub(r"\r\n?", "\n", decode(head)).lstrip("\n"), path):
        from keras_steg.readers import mail, mailbox

        return mailbox.read if text.startswith("From ") else mail.read
    if not is_text(head):
        raise foreign.refusal(path, head)
    return _text_reader(text, path)


def _media(path: Path, workspace: Workspace) -> Part:
    return Part(content=path, size=path.stat().st_size)


def _is_mail(head: str, path: Path) -> bool:
    if re.match(_MAILBOX, head):
        head = head.partition("\n")[2].removeprefix(">").removeprefix("From ")
    headers = re.match(_HEADERS, head + "\n")
    names = set(re.findall(r"(?m)^([!-9;-~]+):", headers[0].lower())) if headers else set()
    known = names & _MAIL_HEADERS
    if path.suffix.lower() in (".eml", ".mbox"):
        return bool(names)
    return len(known) >= 2 and bool(known - {"date", "subject", "to"})


def _text_reader(head: str, path: Path) -> Reader:
    from keras_steg.readers import slack, subtitles, table, telegram, whatsapp
    from keras_steg.text.tables import is_table

    if head.startswith("{\\rtf"):
        from keras_steg.readers import rich_text

        return rich_text.read
    if telegram.matches_json(head):
        return telegram.read_json
    if slack.matches(head):
        return slack.read
    if subtitles.format_in(head):
        return subtitles.read
    if re.match(_WEB_PAGE, head) or (path.suffix.lower() in _WEB_SUFFIXES and "<" in head):
        from keras_steg.readers import web_page

        return telegram.read_html if telegram.matches_html(head) else web_page.read
    if is_table(path):
        return table.read
    return whatsapp.read if whatsapp.matches(head) else _plain


def _plain(path: Path, workspace: Workspace) -> Part:
    from keras_steg.readers import plain

    part = plain.read(path, workspace)
    if path.suffix.lower() in _PROMISES:
        part.notes += (f"is named {path.suffix}, but was read as the plain text that it is",)
    return part
