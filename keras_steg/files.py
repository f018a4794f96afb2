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

_PARTIAL = ".keras-steg-partial"

AnyPath = str | os.PathLike[str]


def _real(path: Path) -> Path:
    """Where `path` leads. Outputs are written there, so that links stay links."""
    return Path(os.path.realpath(path))


def _sibling(path: Path, mark: str) -> Path:
    """A hidden name beside `path` that keeps its extension, which libraries go by."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f"{mark}.{path.name[-50:]}")


def _require_plain(path: Path) -> None:
    if path.is_dir():
        raise InputError("is a folder; name a file", path)
    if path.exists() and not path.is_file():
        raise InputError("is a pipe or a device; name a file", path)


def refuse_overwrite(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that is one of the inputs, under any name."""
    if output.exists() and any(p and p.exists() and output.samefile(p) for p in inputs):
        raise InputError("is also an input; name another output", output)


def require_output(path: Path, *inputs: Path | None, force: bool = False) -> None:
    """Refuse an output file that must not or could not be written, before the work that fills it.

    `force` lets it replace a plain file, unless that is one of the `inputs`.
    """
    _require_plain(path)
    refuse_overwrite(path, *inputs)
    if os.path.lexists(path) and not force:
        raise InputError("already exists; name another output, or replace it with --force", path)
    nearest = next(folder for folder in _real(path).parents if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError("cannot be written", path)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has succeeded."""
    _require_plain(path)
    target = _real(path)
    scratch = _sibling(target, f".{secrets.token_hex(4)}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def require_vacant(path: Path) -> None:
    """Refuse an output folder that already holds something, other than a run's scratch folder."""
    if path.exists() and (not path.is_dir() or any(p.name != _PARTIAL for p in path.iterdir())):
        raise InputError("already exists; name a new or empty folder", path)


@contextmanager
def _workspace(scratch: Path, output: Path) -> Iterator[Path]:
    """Yield an empty folder inside `scratch`. The lock tells a running job from a killed one."""
    from filelock import FileLock, Timeout

    scratch.mkdir(exist_ok=True)
    lock, work = FileLock(scratch / "lock"), scratch / "work"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError("is being written by another run", output) from None
    try:
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        yield work
    finally:
        shutil.rmtree(work, ignore_errors=True)
        lock.release()
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def atomic_folder(path: Path, force: bool = False) -> Iterator[Path]:
    """Yield a scratch folder whose content goes to `path`, which must be new or empty.

    With `force` it may hold files already, and those of the same names are replaced.
    """
    if not (force and path.is_dir()):
        require_vacant(path)
    target = _real(path)
    # A folder that exists may be the working directory or a mount point, so it is filled in place.
    tag = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]
    scratch = target / _PARTIAL if target.is_dir() else _sibling(target, f"{_PARTIAL}-{tag}")
    with _workspace(scratch, path) as work:
        yield work
        if not target.exists():
            work.rename(target)
            return
        if not force:
            try:
                require_vacant(target)
            except InputError:
                kept = work.rename(target.with_name(f"{target.name}.{secrets.token_hex(4)}"))
                raise InputError(f"was filled meanwhile; the result is in {kept}", path) from None
        # A folder opens by its JSON header, so that comes last.
        for entry in sorted(work.iterdir(), key=lambda entry: entry.suffix == ".json"):
            if os.path.lexists(place := target / entry.name):
                place.rename(scratch / f"old.{secrets.token_hex(4)}")
            entry.rename(place)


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
