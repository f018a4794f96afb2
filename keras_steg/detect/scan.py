"""From a path to a verdict.

Each medium has a module here with `DEFAULT_MODEL`, `read(path, column)` and
`judge(content, folder, false_alarm_rate)`. `read` raises `WrongKindError` for a file that is not
of its medium, and any other `InputError` for one that is but cannot be used.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from keras_steg.aac.sniff import looks_like_media
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE, MAX_FALSE_ALARM_RATE
from keras_steg.errors import InputError, WrongKindError

Model = str | os.PathLike[str]


def _medium(kind: str) -> ModuleType:
    return import_module(f"keras_steg.detect.{kind}")


@cache
def _default_model(kind: str) -> ModelFolder:
    return ModelFolder.open(_medium(kind).DEFAULT_MODEL)


class Scanner:
    """Scans files, opening each model once. `models` replace the defaults of their media."""

    def __init__(
        self,
        models: Iterable[Model] = (),
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        column: str | None = None,
    ) -> None:
        if not 0 < false_alarm_rate <= MAX_FALSE_ALARM_RATE:
            raise InputError(f"the false-alarm rate must be in (0, {MAX_FALSE_ALARM_RATE}]")
        self.false_alarm_rate, self.column = false_alarm_rate, column
        self.skipped: list[ScanResult] = []
        self._models: dict[str, ModelFolder] = {}
        for folder in map(ModelFolder.open, models):
            if self._models.setdefault(folder.kind, folder) is not folder:
                raise InputError(f"is a second {folder.kind} model; give one", folder.path)

    def file(self, path: Model) -> ScanResult:
        return self._examine(os.fspath(path))[0]

    def paths(self, paths: Iterable[str]) -> Iterator[ScanResult]:
        """Results for files and folders. Foreign files in folders go to `skipped` instead."""
        for path in paths:
            if Path(path).is_dir():
                yield from self._folder(path)
            else:
                yield self.file(path)

    def _folder(self, root: str) -> Iterator[ScanResult]:
        unlisted: list[OSError] = []
        for parent, folders, names in os.walk(root, onerror=unlisted.append):
            folders.sort()
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for name in sorted(names + links):
                result, foreign = self._examine(os.path.join(parent, name))  # noqa: PTH118
                if foreign:
                    self.skipped.append(result)
                else:
                    yield result
        for error in unlisted:
            yield ScanResult(path=error.filename, verdict="error", reason=error.strerror)

    def _examine(self, path: str) -> tuple[ScanResult, bool]:
        """The result, and whether the file is neither AAC nor text."""
        file, kind, digest = Path(path), None, None
        try:
            if file.exists() and not file.is_file():
                raise WrongKindError("is not a regular file")
            kind = "audio" if looks_like_media(file) else "text"
            content = _medium(kind).read(file, self.column)
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            folder = self._models.get(kind) or _default_model(kind)
            result = _medium(kind).judge(content, folder, self.false_alarm_rate)
            return replace(
                result, path=path, kind=kind, sha256=digest, model=folder.identity
            ), False
        except InputError as error:
            foreign = isinstance(error, WrongKindError)
            reason = error.cause if error.path in (None, file, path) else str(error)
        except OSError as error:
            foreign, reason = False, error.strerror or str(error)
        kind = None if foreign else kind
        failure = ScanResult(path=path, kind=kind, verdict="error", reason=reason, sha256=digest)
        return failure, foreign


def scan(
    path: Model,
    model: Model | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    column: str | None = None,
) -> ScanResult:
    """Judge one AAC or text file. A file that cannot be read gives the verdict `error`.

    Args:
        path: The file.
        model: A pretrained name or a model folder, in place of its medium's default.
        false_alarm_rate: The largest share of innocent files that may be called stego.
        column: Where the text is, in a CSV or JSON Lines file.
    """
    return Scanner([] if model is None else [model], false_alarm_rate, column).file(path)
