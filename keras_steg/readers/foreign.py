"""Naming the formats that have no reader."""

from pathlib import Path

from keras_steg.errors import InputError, WrongKindError
from keras_steg.readers.part import UnopenedError, UnreadableError

# Those that hold text or other files, by their first bytes.
_UNOPENED = {
    b"7z\xbc\xaf\x27\x1c": "a 7-Zip archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"\x04\x22\x4d\x18": "an LZ4 file",
    b"MSCF\0": "a Cabinet archive",
    b"!BDN": "an Outlook mailbox (PST)",
    b"\x78\x9f\x3e\x22": "an Outlook attachment (TNEF)",
    b"SQLite format 3\0": "an SQLite database",
    b"%!PS": "a PostScript file",
    b"\xff\xfe\0\0": "text in UTF-32",
    b"\0\0\xfe\xff": "text in UTF-32",
}
_ENCRYPTED = (b"-----BEGIN PGP MESSAGE-----", b"age-encryption.org/", b"Salted__")
_ENCRYPTED_SUFFIXES = (".gpg", ".pgp", ".p7m")


def refuse_known(head: bytes) -> None:
    if head.startswith(_ENCRYPTED):
        raise UnreadableError("is encrypted")
    for start, name in _UNOPENED.items():
        if head.startswith(start):
            raise UnopenedError(f"is {name}, which is not read")


def refusal(path: Path, head: bytes) -> InputError:
    """For binary data. The name comes from the content alone."""
    import puremagic

    if path.suffix.lower() in _ENCRYPTED_SUFFIXES:
        return UnreadableError("is encrypted")
    try:
        found = [one for one in puremagic.magic_string(head) if len(one.byte_match) > 1]
    except (puremagic.PureError, ValueError):
        found = []
    what = found[0].name or found[0].extension if found else "binary data"
    return WrongKindError(f"is not AAC or text, but {what}")
