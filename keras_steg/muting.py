"""Keeping native libraries quiet."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

_MUTING = RLock()


@contextmanager
def muted_stderr() -> Iterator[None]:
    """Drop what native libraries print to standard error."""
    with _MUTING:
        saved = os.dup(2)
        try:
            with Path(os.devnull).open("wb") as null:
                os.dup2(null.fileno(), 2)
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
