"""Errors that a user's input causes, as opposed to bugs."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from os import PathLike


class InputError(ValueError):
    """Input that cannot be used. `cause` says why, and `path` names the file if there is one."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None) -> None:
        super().__init__(cause if path is None else f"{path}: {cause}")
        self.cause = cause
        self.path = path

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.cause, self.path)


class UnsupportedError(InputError):
    """Well-formed input of a kind that the package does not handle."""


class WrongKindError(UnsupportedError):
    """A file that is not of the medium asked for. A folder scan skips these."""


def require_gensim(purpose: str) -> None:
    if not find_spec("gensim"):
        raise InputError(f"gensim is needed for {purpose}: pip install 'keras-steg[vectors]'")


@contextmanager
def naming(path: str | PathLike[str]) -> Iterator[None]:
    """Say of any `InputError` from the block that it is about `path`."""
    try:
        yield
    except InputError as error:
        raise type(error)(error.cause, path) from None
