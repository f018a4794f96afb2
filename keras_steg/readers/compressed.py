"""A file compressed by gzip, bzip2 or xz. It is judged as the file inside, under its own name."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError
from keras_steg.readers.formats import read_inner
from keras_steg.readers.part import LimitError, Part
from keras_steg.readers.workspace import Workspace, bomb_cause, unpacking_limit

_FORMATS: dict[bytes, tuple[str, Any]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    b"BZ": ("bzip2", bz2.open),
    b"\xfd7": ("xz", lzma.open),
}
_SUFFIX = re.compile(r"\.(?:gz|bz2|xz)\Z", re.IGNORECASE)
_CHUNK_BYTES = 1 << 18


def read(path: Path, workspace: Workspace) -> Part:
    losses: list[tuple[str, float]] = []

    def chunks() -> Iterator[bytes]:
        with path.open("rb") as packed:
            form, opener = _FORMATS[packed.peek(2)[:2]]
            size = 0
            try:
                with opener(packed) as file:
                    while chunk := file.read1(_CHUNK_BYTES):
                        size += len(chunk)
                        if size > unpacking_limit(packed.tell()):
                            raise LimitError(bomb_cause(packed.tell()))
                        yield chunk
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                if not size:
                    raise InputError(f"broken {form}: {error}") from error
                rest = 1 - packed.tell() / path.stat().st_size
                losses.append((f"the {form} stream breaks after {size:,} bytes: {error}", rest))

    part = read_inner(workspace.store(_SUFFIX.sub("", path.name), chunks()), workspace)
    for note, share in losses:
        part.add_loss(note, share)
    return part
