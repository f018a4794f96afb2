"""From a path to a verdict.

A reader raises `WrongKindError` for a file that is not of its medium, and any other `InputError`
for one that is but cannot be used.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

from keras_steg.containers.sniff import looks_like_media
from keras_steg.detect.folder import ModelFolder, shipped
from keras_steg.detect.result import ScanResult
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE, require_rate
from keras_steg.errors import InputError, WrongKindError
from keras_steg.files import sha256_of
from keras_steg.parallel import Cluster, ordered_futures

Model = str | os.PathLike[str]
Examined = tuple[ScanResult, bool]
_SMALL_BYTES = 1 << 19
_OPENING = Lock()


Judge = Callable[[ModelFolder, float], ScanResult]
_shipped_model = cache(ModelFolder.open)


def _read(file: Path, kind: str, column: str | None) -> tuple[Judge, str]:
    """What judges the file, and its default model. Only the medium in use is imported."""
    if kind == "audio":
        from keras_steg.detect import audio

        return partial(audio.judge, audio.read(file)), audio.DEFAULT_MODEL
    from keras_steg.detect import text
    from keras_steg.readers import plain

    return partial(text.judge, plain.read(file, column)), text.DEFAULT_MODEL


def walk(paths: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each file, and whether a folder held it. Links to folders come as files, and are not entered.

    So does a folder that cannot be listed, for its reader to report.
    """
    for root in paths:
        if not os.path.isdir(root):  # noqa: PTH112
            yield root, False
            continue
        pending = [root]
        while pending:
            try:
                with os.scandir(folder := pending.pop()) as listing:
                    entries = sorted((e.is_dir(follow_symlinks=False), e.path) for e in listing)
            except OSError:
                yield folder, False
                continue
            yield from ((path, True) for is_folder, path in entries if not is_folder)
            pending += [path for is_folder, path in reversed(entries) if is_folder]


def medium_of(file: Path) -> str:
    """`audio` or `text`: which of the two a file would be."""
    if file.is_dir() and not file.is_symlink():
        next(file.iterdir(), None)  # raises why it cannot be listed
    if not file.is_file() and (file.is_symlink() or file.exists()):
        raise WrongKindError("is not a regular file, or a link to one", file)
    return "audio" if looks_like_media(file) else "text"


class Scanner:
    """Scans files, opening each model once. `models` replace the defaults of their media."""

    def __init__(
        self,
        models: Iterable[Model] = (),
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        column: str | None = None,
    ) -> None:
        require_rate(false_alarm_rate)
        self.false_alarm_rate, self.column = false_alarm_rate, column
        self.skipped: list[ScanResult] = []
        self._models: dict[str, ModelFolder] = {}
        for folder in map(ModelFolder.open, models):
            if self._models.setdefault(folder.kind, folder) is not folder:
                raise InputError(f"is a second {folder.kind} model; give one", folder.path)

    def file(self, path: Model) -> ScanResult:
        return self.examine(os.fspath(path))[0]

    def paths(self, paths: Iterable[str], cluster: Cluster | None = None) -> Iterator[ScanResult]:
        """Results for files and folders, in order. Foreign files in folders go to `skipped`."""
        job = self._remote_job() if cluster else self._if_small
        for (path, in_folder), future in ordered_futures(job, walk(paths), cluster):
            if type(future.exception()).__name__ == "KilledWorker":
                yield ScanResult(path=path, verdict="error", reason="each worker that took it died")
                continue
            result, foreign = future.result() or self.examine(path)
            if foreign and in_folder:
                self.skipped.append(replace(result, path=path))
            else:
                yield replace(result, path=path)

    def _if_small(self, entry: tuple[str, bool]) -> Examined | None:
        """Small files share the cores. A large one fills them alone, where Ctrl-C can stop it."""
        with suppress(OSError, ValueError):
            if Path(entry[0]).stat().st_size > _SMALL_BYTES:
                return None
        return self.examine(entry[0])

    def _remote_job(self) -> Callable[[tuple[str, bool]], Examined | None]:
        """Workers open the same models: the shipped ones by name, and the others by path."""
        names = {path: name for name, path in shipped().items()}
        models = tuple(names.get(f.path, str(f.path.absolute())) for f in self._models.values())
        settings = models, self.false_alarm_rate, self.column
        return partial(_on_worker, settings, uuid4().hex, Path.cwd())

    def examine(self, path: str) -> Examined:
        """The result, and whether the file is neither AAC nor text."""
        file, kind = Path(path), None
        try:
            judge, default = _read(file, kind := medium_of(file), self.column)
            with _OPENING:
                folder = self._models.get(kind) or _shipped_model(default)
            result = judge(folder, self.false_alarm_rate)
            known: Any = {
                "path": path,
                "kind": kind,
                "sha256": sha256_of(file),
                "model": folder.identity,
            }
            return replace(result, **known), False
        except InputError as error:
            foreign = isinstance(error, WrongKindError)
            reason = error.cause if error.path in (None, file, path) else str(error)
        except OSError as error:
            foreign, reason = False, error.strerror or str(error)
        except Exception as error:  # one file must not end the scan of an archive
            foreign, reason = False, f"could not be processed ({error!r:.200})"
        kind = None if foreign else kind
        return ScanResult(path=path, kind=kind, verdict="error", reason=reason), foreign


@lru_cache(maxsize=2)
def _worker_scanner(settings: tuple[Any, ...], run: str) -> Scanner:
    return Scanner(*settings)


def _on_worker(
    settings: tuple[Any, ...], run: str, base: Path, entry: tuple[str, bool]
) -> Examined:
    with _OPENING:
        scanner = _worker_scanner(settings, run)
    return scanner.examine(str(base / entry[0]))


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
