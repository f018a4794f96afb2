"""One mail: its bodies, its attachments, and the mails inside it."""

import mimetypes
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.parser import BytesParser
from email.utils import collapse_rfc2231_value, parseaddr
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, cast

from keras_steg.errors import InputError, WrongKindError
from keras_steg.readers import mail_text
from keras_steg.readers.formats import attempt, read_member
from keras_steg.readers.part import Part, UnreadableError, with_attachments
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block
from keras_steg.text.files import HEAD_BYTES, TextFile, decode, encoding_of, is_text

MAX_BYTES = 64 << 20  # a mail is parsed whole
MAX_DEPTH, MAX_ENTITIES = 40, 10_000

_ENCRYPTED = {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}
_NOT_CONTENT = {
    "application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature",
    "application/pgp-keys", "message/delivery-status", "message/disposition-notification",
    "text/rfc822-headers",
}  # fmt: skip
_CARDS = {"text/calendar": "a calendar entry", "text/vcard": "a card", "text/x-vcard": "a card"}
# Longer text before or after the parts is more than the usual word on MIME.
_PREAMBLE_CHARACTERS = 400
_BODY_NAMES = {"text/plain": "body", "text/html": "body (HTML)"}
_ENCODING = "Content-Transfer-Encoding"
_HEADER_CHARACTERS = 200


def read(path: Path, workspace: Workspace) -> Part:
    with open_mail(path, workspace) as file:
        return part_of(parse(file.read(MAX_BYTES + 1)), workspace)


def open_mail(path: Path, workspace: Workspace) -> BinaryIO:
    """Mail is bytes, unless an editor or a shell has saved it as UTF-16."""
    with path.open("rb") as file:
        is_wide = encoding_of(file.read(HEAD_BYTES)).startswith("utf_16")
    if is_wide:
        path = workspace.store(path.name, (block.encode() for block in TextFile(path).blocks()))
    return path.open("rb")


def parse(data: bytes) -> Message:
    if len(data) > MAX_BYTES:
        raise InputError(f"is a mail of more than {MAX_BYTES >> 20} MiB")

    entities = count(1)

    class Counted(Message):
        """Stops the parser at the limits, before it has done the work."""

        depth = 0

        def set_raw(self, name: str, value: str) -> None:
            """Parsing a header's parameters takes quadratic time."""
            super().set_raw(name, value[:HEAD_BYTES])

        def attach(self, payload: Any) -> None:
            if next(entities) > MAX_ENTITIES:
                raise InputError(f"is a mail of more than {MAX_ENTITIES:,} MIME parts")
            payload.depth = self.depth + 1
            if payload.depth > MAX_DEPTH:
                raise InputError(f"is a mail nested more than {MAX_DEPTH} deep")
            super().attach(payload)

    return BytesParser(Counted).parsebytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n"))


def sender_of(mail: Message) -> str:
    written = _header(mail.get("From", ""))
    return parseaddr(written)[1].lower() if "@" in written else written


def described(mail: Message) -> str:
    """What a person needs to find the mail again."""
    names = ("From", "Date", "Subject")
    return "; ".join(f"{name}: {_header(mail[name])}" for name in names if name in mail)


def _header(value: Any) -> str:
    try:
        text = str(make_header(decode_header(str(value)[: 5 * _HEADER_CHARACTERS])))
    except (HeaderParseError, LookupError, ValueError):
        text = str(value)
    return " ".join(text[:_HEADER_CHARACTERS].split())


def part_of(mail: Message, workspace: Workspace) -> Part:
    bodies: list[Part] = []
    attachments: list[Part] = []
    seen: set[str] = set()
    for entity in _entities(mail):
        name = _header(entity.get_filename() or "")
        kind = _type_of(entity)
        if kind in _BODY_NAMES and not name:
            bodies.append(attempt(_BODY_NAMES[kind], _body, entity, seen, workspace))
        else:
            what = "message" if kind.startswith("message/") else "attachment"
            name = name or f"{what} {len(attachments) + 1}{_extension(kind)}"
            attachments.append(attempt(name, _attachment, entity, name, workspace))
    bodies = [body for body in bodies if body.size or body.error or body.parts]
    workspace.count_parts(len(bodies[1:]))
    if not bodies and not attachments:
        bodies = [workspace.text_part([], "line")]
    return with_attachments(bodies, attachments)


def _extension(kind: str) -> str:
    return "" if kind.startswith("message/") else mimetypes.guess_extension(kind) or ""


def _type_of(entity: Message) -> str:
    """A multipart whose boundary never comes is shown as text by mail programs."""
    kind = entity.get_content_type()
    return "text/plain" if kind.startswith("multipart/") and not entity.is_multipart() else kind


def _entities(entity: Message) -> Iterator[Message]:
    kind = entity.get_content_type()
    if kind.startswith("multipart/") and entity.is_multipart() and kind not in _ENCRYPTED:
        for inner in cast(list[Message], entity.get_payload()):
            yield from _entities(inner)
        for outside in (entity.preamble or "", entity.epilogue or ""):
            if len(outside.strip()) > _PREAMBLE_CHARACTERS:
                (unseen := Message()).set_payload(outside)
                yield unseen
    elif kind not in _NOT_CONTENT:
        yield entity


def _payload(entity: Message) -> bytes:
    # The library leaves the content undecoded if anything follows the encoding's name.
    if named := re.match(r"\W*([\w-]+)", str(entity.get(_ENCODING, ""))):
        entity.replace_header(_ENCODING, named[1])
    data = cast(bytes | None, entity.get_payload(decode=True)) or b""
    if any(type(defect).__name__ == "InvalidBase64LengthDefect" for defect in entity.defects):
        # The library hands back the undecoded text. It was cut one character into a group.
        entity.set_payload(data.rstrip(b"=")[:-1].decode("ascii", "ignore"))
        return cast(bytes, entity.get_payload(decode=True))
    return data


def _text(entity: Message, data: bytes) -> str:
    """Mail that is labelled as ASCII or Latin-1 is often UTF-8 or Windows-1252."""
    charset = entity.get_content_charset("us-ascii")
    if charset in ("us-ascii", "iso-8859-1", "utf-8"):
        return decode(data)
    try:
        return data.decode(charset, "replace").lstrip("\ufeff")
    except (LookupError, ValueError):
        return decode(data)


def _parameter(entity: Message, name: str) -> str:
    return collapse_rfc2231_value(entity.get_param(name, "")).lower()


def _body(entity: Message, seen: set[str], workspace: Workspace) -> Part:
    """It is empty if it says, to the character, what an earlier body did."""
    if not is_text((data := _payload(entity))[:HEAD_BYTES]):
        return read_member("", workspace.store("", [data]), workspace)  # whatever its label says
    text = _text(entity, data)
    if mail_text.ENCRYPTED.search(text):
        secret = Part("encrypted text", error=UnreadableError("is encrypted with PGP"))
        rest = workspace.text_part(mail_text.blocks(text), "line", "other text")
        return Part(parts=[rest, secret]) if rest.size else secret
    if entity.get_content_type() == "text/html":
        blocks, unit = list(_html_blocks(text)), "paragraph"
    else:
        flowed, joined = _parameter(entity, "format"), _parameter(entity, "delsp")
        blocks, unit = list(mail_text.blocks(text, flowed == "flowed", joined == "yes")), "line"
    words = " ".join(word for block in blocks for word in block.text.split())
    part = workspace.text_part([] if words in seen else blocks, unit)
    seen.add(words)
    if lost := text.count("\ufffd"):
        part.add_loss(f"{lost:,} of its characters could not be decoded", lost / len(text))
    return part


def _html_blocks(markup: str) -> Iterator[Block]:
    from keras_steg.readers import web_page

    for number, paragraph in enumerate(web_page.paragraphs([markup]), 1):
        text = "".join(block.text for block in mail_text.blocks(paragraph.text))
        yield Block(text.removesuffix("\n"), number, is_item=True)


def _attachment(entity: Message, name: str, workspace: Workspace) -> Part:
    kind = entity.get_content_type()
    if kind in _ENCRYPTED:
        is_signed = _parameter(entity, "smime-type") == "signed-data"
        raise UnreadableError("is wrapped in an S/MIME signature" if is_signed else "is encrypted")
    if kind in _CARDS:
        raise WrongKindError(f"is not AAC or prose, but {_CARDS[kind]}")
    if entity.is_multipart():  # the parser has opened a mail inside this one
        inner = cast(list[Message], entity.get_payload())[0]
        if str(entity.get(_ENCODING)).strip().lower() != "base64":
            part = part_of(inner, workspace)
            part.notes += tuple(filter(None, [described(inner)]))
            return part
        inner[_ENCODING] = "base64"  # it took the encoded mail for a body
        return read_member(name, workspace.store("mail.eml", [_payload(inner)]), workspace)
    data = _payload(entity)
    if entity.get_content_charset() and kind.startswith("text/") and is_text(data[:HEAD_BYTES]):
        data = _text(entity, data).encode("utf-8", "replace")
    suffixed = name if "." in name else f"{name}{_extension(kind)}"
    return read_member(name, workspace.store(suffixed, [data]), workspace)
