"""An mbox file, one mail at a time."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from keras_steg.readers import mail
from keras_steg.readers.formats import attempt
from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block, Document

# Mails of fewer characters are also judged together: by sender, if one has sent POOL_MAILS.
SHORT_MAIL, POOL_MAILS = 400, 3

_HEADER = re.compile(rb">?[!-9;-~]+:|>From ")
_TIME = re.compile(rb"\d:\d\d")
_ESCAPED = re.compile(rb">+From ")


def read(path: Path, workspace: Workspace) -> Part:
    short: dict[str, list[tuple[int, Part]]] = defaultdict(list)

    def one(number: int, data: bytes) -> Part:
        parsed = mail.parse(data)
        part = mail.part_of(parsed, workspace)
        part.notes += tuple(filter(None, [mail.described(parsed)]))
        part.sha256 = hashlib.sha256(data).hexdigest()
        body = next(iter(part.parts), part)
        if isinstance(body.content, Document) and 0 < body.size < SHORT_MAIL:
            short[mail.sender_of(parsed)].append((number, body))
        return part

    parts = []
    for number, data in enumerate(_mails(mail.open_mail(path, workspace)), 1):
        workspace.count_parts()
        parts.append(attempt(f"message {number}", one, number, data))
    if len(parts) == 1 and path.suffix.lower() != ".mbox":  # a mail saved with its envelope
        return parts[0]
    pools = {
        f"the short messages from {sender}, together": mails
        for sender, mails in short.items()
        if len(mails) >= POOL_MAILS
    }
    others = [one for mails in short.values() if len(mails) < POOL_MAILS for one in mails]
    if len(others) > 1:
        pools["the short messages, together"] = sorted(others, key=lambda pair: pair[0])
    return Part(parts=parts, pools=[_pool(name, mails, workspace) for name, mails in pools.items()])


def _pool(name: str, mails: list[tuple[int, Part]], workspace: Workspace) -> Part:
    def blocks() -> Iterator[Block]:
        for number, body in mails:
            if isinstance(body.content, Document):
                yield from (Block(one.text, number, is_item=True) for one in body.content.blocks())

    pool = Part(
        name, Document(blocks, "message", workspace.memo), sum(body.size for _, body in mails)
    )
    for _, body in mails:
        body.size = 0
    return pool


def _mails(file: BinaryIO) -> Iterator[bytes]:
    """Many writers do not escape `From ` in a body, so a new mail needs a header after it.

    Of a mail that is too large, no more is held than shows that.
    """
    held, separator, after_blank = bytearray(), b"", True
    with file:
        next((line for line in file if b"From " in line), None)
        for line in iter(partial(file.readline, mail.MAX_BYTES), b""):
            if separator and _HEADER.match(line):
                yield bytes(held)
                held, separator = bytearray(), b""
            elif separator:
                held += separator
                separator = b""
            if line.startswith(b"From ") and (after_blank or _TIME.search(line)):
                separator = line
            elif len(held) <= mail.MAX_BYTES:
                held += line[1:] if line.startswith(b">") and _ESCAPED.match(line) else line
            after_blank = line in (b"\n", b"\r\n")
    yield bytes(held + separator)
