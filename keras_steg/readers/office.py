"""Microsoft's compound files. Word's `.doc` is read, by [MS-DOC], and the others are named."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from olefile import OleFileIO

from keras_steg.errors import InputError, WrongKindError
from keras_steg.readers.part import Part, UnopenedError, UnreadableError
from keras_steg.readers.workspace import Workspace
from keras_steg.text.document import Block

MAX_BYTES = 64 << 20  # its streams are read whole

_UNOPENED = {
    "Workbook": "an Excel 97 workbook",
    "Book": "an Excel 95 workbook",
    "PowerPoint Document": "a PowerPoint 97 presentation",
    "__properties_version1.0": "an Outlook message (MSG)",
}
# Places in the File Information Block, which starts the stream `WordDocument`.
_VERSION_AT, _FLAGS_AT, _PIECE_TABLE_AT = 0x02, 0x0A, 0x1A2
_FIRST_VERSION = 0xC0  # Word 97
_IS_ENCRYPTED, _USES_SECOND_TABLE, _IS_EIGHT_BIT = 1 << 8, 1 << 9, 1 << 30
_PROPERTIES = 1
# A field's code stands between its start and either its separator or its end.
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*")
_MARKS = {0x0B: "\n", 0x1E: "-", 0x1F: "\u00ad", 0x07: "\r", 0x0C: "\r"}
_CHARACTERS = dict.fromkeys(set(range(0x20)) - set(b"\t\r")) | _MARKS


def read(path: Path, workspace: Workspace) -> Part:
    try:
        with path.open("rb") as source, OleFileIO(source) as file:
            if file.exists("EncryptedPackage"):
                raise UnreadableError("is an encrypted Office document")
            if not file.exists("WordDocument"):
                for name in filter(file.exists, _UNOPENED):
                    raise UnopenedError(f"is {_UNOPENED[name]}, which is not read")
                raise WrongKindError("is not AAC or text, but a Microsoft compound file")
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"is a Word 97 document of more than {MAX_BYTES >> 20} MiB")
            text = "".join(_pieces(file, workspace))
    except (OSError, struct.error, IndexError) as error:
        raise InputError(f"is a damaged Office 97 file ({error})") from error
    paragraphs = _FIELD_CODE.sub("", text).translate(_CHARACTERS).split("\r")
    numbered = enumerate(filter(str.strip, paragraphs), 1)
    blocks = (Block(text, number, is_item=True) for number, text in numbered)
    return workspace.text_part(blocks, "paragraph")


def _pieces(file: OleFileIO, workspace: Workspace) -> Iterator[str]:
    """The text lies in pieces, which a table in a second stream puts in order."""
    stream = file.openstream("WordDocument").read()
    (version,), (flags,) = (struct.unpack_from("<H", stream, at) for at in (_VERSION_AT, _FLAGS_AT))
    if flags & _IS_ENCRYPTED:
        raise UnreadableError("is an encrypted Word document")
    if version < _FIRST_VERSION:
        raise UnopenedError("is a document of Word 95 or before, which is not read")
    table = file.openstream("1Table" if flags & _USES_SECOND_TABLE else "0Table").read()
    (at,) = struct.unpack_from("<I", stream, _PIECE_TABLE_AT)
    while table[at] == _PROPERTIES:
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    # The table has the positions of the pieces and of their end, and then 8 bytes on each piece.
    count = (struct.unpack_from("<I", table, at + 1)[0] - 4) // 12
    positions = struct.unpack_from(f"<{count + 1}I", table, at + 5)
    for piece in range(count):
        (start,) = struct.unpack_from("<2xI", table, at + 5 + 4 * len(positions) + 8 * piece)
        length = max(positions[piece + 1] - positions[piece], 0)
        workspace.count_bytes(length)
        if start & _IS_EIGHT_BIT:
            start = (start ^ _IS_EIGHT_BIT) // 2
            yield stream[start : start + length].decode("cp1252", "replace")
        else:
            yield stream[start : start + 2 * length].decode("utf-16-le", "replace")
