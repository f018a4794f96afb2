"""Writing files so that a crash or a mistake loses nothing."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError


def _sibling(path: Path) -> Path:
    """A hidden name beside `path` that keeps its extension, which libraries go by."""
    path = path.absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{secrets.token_hex(4)}.{path.name[-200:]}")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has succeeded."""
    if path.is_dir():
        raise InputError("is a folder; name a file", path)
    scratch = _sibling(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def require_writable(path: Path) -> None:
    """Refuse an output file that could not be written, before the work that fills it."""
    if path.is_dir() or not os.access(_sibling(path).parent, os.W_OK):
        raise InputError("cannot be written", path)


def require_vacant(path: Path) -> None:
    """Refuse an output folder that already holds something."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError("already exists; name a new or empty folder", path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path`, which must be new or empty."""
    require_vacant(path)
    scratch = _sibling(path)
    scratch.mkdir()
    try:
        yield scratch
        scratch.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def refuse_overwrite(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that is one of the inputs, under any name."""
    if output.exists() and any(p and p.exists() and output.samefile(p) for p in inputs):
        raise InputError("is also an input; name another output", output)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, value: Any) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text(json.dumps(value, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def read_versioned(path: Path, what: str, version: int) -> dict[str, Any]:
    """Read the JSON header of a model folder or data set, whose format is at most `version`."""
    if not path.is_file():
        raise InputError(f"is not {what}: it has no {path.name}", path.parent)
    try:
        header = json.loads(path.read_bytes())
        found = int(header["format_version"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"is not the header of {what} ({error!r})", path) from error
    if found > version:
        raise InputError(f"has format version {found}; upgrade keras-steg to open it", path)
    if found < 1:
        raise InputError(f"has format version {found}, which no release wrote", path)
    return header
