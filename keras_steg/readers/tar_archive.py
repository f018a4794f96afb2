"""Tar archives. A compressed one has been unpacked by now."""

import tarfile
from collections.abc import Iterator
from pathlib import Path

from keras_steg.errors import InputError
from keras_steg.readers.formats import attempt, read_member
from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace, bomb_cause, unpacking_limit

_CHUNK_BYTES = 1 << 20


def read(path: Path, workspace: Workspace) -> Part:
    """Links, folders and devices hold nothing, and are passed over."""
    parts: list[Part] = []
    part, size = Part(parts=parts), path.stat().st_size

    def one(member: tarfile.TarInfo) -> Part:
        if member.size > unpacking_limit(size):  # a sparse file
            raise InputError(bomb_cause(size))
        return read_member(member.name, workspace.store(member.name, chunks(member)), workspace)

    def chunks(member: tarfile.TarInfo) -> Iterator[bytes]:
        try:
            if file := archive.extractfile(member):
                yield from iter(lambda: file.read(_CHUNK_BYTES), b"")
        except tarfile.TarError as error:
            raise InputError(f"is cut short in its tar archive ({error})") from error

    # The members are copies of bytes that have been counted already.
    workspace.count_bytes(-size)
    try:
        # With `ignore_zeros`, a damaged header costs its member, and joined archives are read on.
        with tarfile.open(path, "r:", ignore_zeros=True) as archive:
            end = lost = 0
            for member in archive:
                lost += _bytes_between(path, end, member.offset)
                end = archive.offset
                if member.isfile():
                    parts.append(attempt(member.name, one, member))
                else:
                    workspace.count_parts()
            lost += _bytes_between(path, end, size)
    except tarfile.TarError as error:
        if not part.parts:
            raise InputError(f"is a damaged tar archive ({error})") from error
        lost = _bytes_between(path, end, size)
    if lost:
        part.add_loss(f"left out {lost:,} bytes that belong to no member", lost / size)
    return part


def _bytes_between(path: Path, start: int, end: int) -> int:
    """How many are not padding."""
    if start >= end:
        return 0
    with path.open("rb") as file:
        file.seek(start)
        chunks = (file.read(min(_CHUNK_BYTES, end - at)) for at in range(start, end, _CHUNK_BYTES))
        return sum(len(chunk) - chunk.count(0) for chunk in chunks)
