"""The causal language model with which the rank check reads."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from keras_steg.causal.store import open_model
from keras_steg.errors import InputError

if TYPE_CHECKING:
    from keras_steg.causal.ranks import Ranks

DEFAULT_READER = "distilbert/distilgpt2"
NO_READER = "none"
VARIABLE = "KERAS_STEG_READER"
STEP_TOKENS = 48
_LONGEST_SENTENCE = 20_000  # characters
# A reader that could not be had is not asked for again, file after file, for this long.
_PATIENCE_SECONDS = 600

_LOCK = Lock()
_OPENED: dict[str, "Reader"] = {}
_FAILED: dict[str, tuple[float, InputError]] = {}


class Reader:
    def __init__(self, name: str) -> None:
        self.name, self._model = name, open_model(name)
        self.context = self._model.shape.context

    def encode(self, text: str) -> list[int]:
        """The tokens of a sentence's start. A lone surrogate is no text to the tokeniser."""
        return self._model.encode(text[:_LONGEST_SENTENCE].encode(errors="replace").decode())

    def ranks(self, tokens: Sequence[int]) -> Iterator["Ranks"]:
        """Of `STEP_TOKENS` tokens at a time."""
        from keras_steg.causal.ranks import read_ranks

        return read_ranks(self._model, tokens, STEP_TOKENS)


def chosen_reader(name: str | None = None) -> str:
    return name or os.environ.get(VARIABLE) or DEFAULT_READER


def require_reader(name: str | None) -> str | None:
    """A reader that is asked for by name must be there. Return a name that holds in any folder."""
    if name is None or name == NO_READER:
        return name
    name = str(Path(name).absolute()) if Path(name).is_dir() else name
    open_reader(name)
    return name


def open_reader(name: str) -> Reader:
    """Each reader is loaded once in a process."""
    with _LOCK:
        if name not in _OPENED:
            if name in _FAILED and time.monotonic() < _FAILED[name][0]:
                raise _FAILED[name][1].with_traceback(None)
            try:
                _OPENED[name] = Reader(name)
            except InputError as error:
                _FAILED[name] = time.monotonic() + _PATIENCE_SECONDS, error
                raise
        return _OPENED[name]
