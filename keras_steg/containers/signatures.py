"""File types by their first bytes. A pattern too short to be safe from chance is tied to byte 0."""

import re

ARCHIVES_AND_DOCUMENTS = {
    "a zip archive": rb"PK\x03\x04[\x00-\x3f]\x00..[\x00-\x0e\x5d-\x63]\x00|PK\x05\x06\x00{4}",
    "a gzip file": rb"\A\x1f\x8b\x08[\x00-\x1f]",
    "a Zstandard file": rb"\A\x28\xb5\x2f\xfd",
    "a bzip2 file": rb"BZh[1-9]1AY&SY",
    "an xz file": rb"\xfd7zXZ\x00\x00",
    "a 7-Zip archive": rb"7z\xbc\xaf\x27\x1c\x00",
    "a RAR archive": rb"Rar!\x1a\x07[\x00\x01]",
    "a tar archive": rb"ustar(?:\x0000|  \x00)",
    "a PDF document": rb"%PDF-[12]\.\d",
    "an Office document": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "an SQLite database": rb"SQLite format 3\x00",
    "a Linux program": rb"\x7fELF[\x01\x02][\x01\x02]\x01",
    "a Windows program": rb"MZ[\x90P]\x00[\x02\x03]\x00\x00\x00",
    "a file encrypted by OpenSSL": rb"Salted__",
    "a file encrypted by age": rb"age-encryption\.org/",
    "a PGP message": rb"-----BEGIN PGP MESSAGE",
}
PICTURES = {
    "a JPEG picture": rb"\xff\xd8\xff(?:[\xe0-\xef]..(?:JFIF|Exif|Adob|ICC_)|\xdb\x00[C\x84]\x00)",
    "a PNG picture": rb"\x89PNG\r\n\x1a\n",
    "a GIF picture": rb"GIF8[79]a",
    "a WebP picture": rb"RIFF....WEBP",
}
SOUNDS = {
    "a WAV recording": rb"RIFF....WAVE",
    "an Ogg recording": rb"OggS\x00\x02\x00\x00",
    "a FLAC recording": rb"fLaC[\x00\x80]\x00\x00\x22",
}
_TAR_MARK = 257  # where a tar archive has its signature


def first_signature(data: bytes, types: dict[str, bytes]) -> tuple[int, str] | None:
    """Where the first file of one of the `types` starts in `data`, and what it is."""
    found = []
    for name, pattern in types.items():
        if match := re.search(pattern, data, re.DOTALL):
            before = _TAR_MARK if name == "a tar archive" else 0
            found.append((max(match.start() - before, 0), name))
    return min(found, default=None)
