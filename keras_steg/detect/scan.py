"""From a path to a verdict."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

from keras_steg.detect.folder import ModelFolder, shipped
from keras_steg.detect.parts import SMALL_BYTES, failure, judge_file
from keras_steg.detect.result import ScanResult
from keras_steg.detect.text_reader import require_reader
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE, require_rate
from keras_steg.errors import InputError
from keras_steg.files import AnyPath, sha256_of
from keras_steg.parallel import Cluster, ordered_futures
from keras_steg.readers.formats import opened
from keras_steg.readers.part import Part, as_input_error
from keras_steg.text.document import Document

_OPENING = Lock()
_shipped_model = cache(ModelFolder.open)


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


class Scanner:
    """Scans files, opening each model once. `models` replace the defaults of their media.

    `reader` is the rank check's language model: a name on Hugging Face, a folder, or `none`.
    """

    def __init__(
        self,
        models: Iterable[AnyPath] = (),
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        column: str | None = None,
        author_column: str | None = None,
        reader: AnyPath | None = None,
    ) -> None:
        require_rate(false_alarm_rate)
        self.reader = require_reader(None if reader is None else os.fspath(reader))
        self.false_alarm_rate = false_alarm_rate
        self.column, self.author_column = column, author_column
        self.skipped: list[ScanResult] = []
        self._models: dict[str, ModelFolder] = {}
        for folder in map(ModelFolder.open, models):
            folder.require_thresholds()
            if self._models.setdefault(folder.kind, folder) is not folder:
                raise InputError(f"is a second {folder.kind} model; give one", folder.path)

    def file(self, path: AnyPath) -> ScanResult:
        """The file's own result. Those of its members, mails or authors are its `parts`."""
        return _as_error(self._examine(os.fspath(path)))

    def text(self, text: str) -> ScanResult:
        """The result for a string, which is taken as plain text."""
        if not isinstance(text, str):
            raise TypeError(f"the text must be a str, not {type(text).__name__}")
        digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
        result = self._judge(Part(content=Document.of(text)), self.false_alarm_rate)
        return replace(result, sha256=digest)

    def paths(self, paths: Iterable[str], cluster: Cluster | None = None) -> Iterator[ScanResult]:
        """Results for files and folders, in order. Foreign files in folders go to `skipped`."""
        job = self._remote_job() if cluster else self._if_small
        for (path, in_folder), future in ordered_futures(job, walk(paths), cluster):
            if type(future.exception()).__name__ == "KilledWorker":
                yield ScanResult(path=path, verdict="error", reason="each worker that took it died")
                continue
            result = future.result() or self._examine(path)
            if result.verdict == "skipped" and in_folder:
                self.skipped.append(result)
            else:
                yield _as_error(result)

    def _if_small(self, entry: tuple[str, bool]) -> ScanResult | None:
        with suppress(OSError, ValueError):
            if Path(entry[0]).stat().st_size > SMALL_BYTES:
                return None
        return self._examine(entry[0])

    def _remote_job(self) -> Callable[[tuple[str, bool]], ScanResult | None]:
        """Workers open the same models: the shipped ones by name, and the others by path."""
        names = {path: name for name, path in shipped().items()}
        models = tuple(names.get(f.path, str(f.path.absolute())) for f in self._models.values())
        settings = models, self.false_alarm_rate, self.column, self.author_column, self.reader
        return partial(_on_worker, settings, uuid4().hex, Path.cwd())

    def _examine(self, name: str, base: str | Path = "") -> ScanResult:
        """The verdict is `skipped` for a file of another kind."""
        path = Path(base, name)
        try:
            with opened(path, self.column, self.author_column) as file:
                result = judge_file(file, name, self._judge, self.false_alarm_rate)
            if result.verdict == "skipped":
                return result
            return replace(result, sha256=sha256_of(path))
        except Exception as error:  # one file must not end the scan of a disk
            return replace(failure(as_input_error(error, path)), path=name)

    def _judge(self, part: Part, false_alarm_rate: float) -> ScanResult:
        """Only the medium in use is imported."""
        content = part.content
        kind = "audio" if isinstance(content, Path) else "text"
        try:
            if isinstance(content, Path):
                from keras_steg.detect import audio

                tracks = audio.read(content)
                folder = self._model(kind, audio.DEFAULT_MODEL)
                result = audio.judge(tracks, folder, false_alarm_rate)
            else:
                from keras_steg.detect import text

                folder = self._model(kind, text.DEFAULT_MODEL)
                result = text.judge(
                    content or Document.of(""), folder, false_alarm_rate, self.reader
                )
        except Exception as error:  # nor one part that of its file
            return failure(as_input_error(error, content), kind)
        return replace(result, kind=kind, model=folder.identity)

    def _model(self, kind: str, default: str) -> ModelFolder:
        with _OPENING:
            return self._models.get(kind) or _shipped_model(default)


def _as_error(result: ScanResult) -> ScanResult:
    """A file that was asked for by name is never skipped."""
    return replace(result, verdict="error") if result.verdict == "skipped" else result


@lru_cache(maxsize=2)
def _worker_scanner(settings: tuple[Any, ...], run: str) -> Scanner:
    return Scanner(*settings)


def _on_worker(
    settings: tuple[Any, ...], run: str, base: Path, entry: tuple[str, bool]
) -> ScanResult:
    with _OPENING:
        scanner = _worker_scanner(settings, run)
    return scanner._examine(entry[0], base)


def scan(
    path: AnyPath,
    model: AnyPath | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    column: str | None = None,
    author_column: str | None = None,
    reader: AnyPath | None = None,
) -> ScanResult:
    """Judge one file. A file that cannot be read gives the verdict `error`.

    The results of an archive's members, a mailbox's mails or a chat's authors are in `parts`.

    Args:
        path: The file.
        model: A pretrained name or a model folder, in place of its medium's default.
        false_alarm_rate: The largest share of innocent files that may be called stego.
        column: Where the text is, in a CSV or JSON Lines file.
        author_column: Where its writer's name is, if not under a usual name such as `author`.
        reader: The rank check's language model: a name on Hugging Face, a folder, or `none`.
    """
    models = [] if model is None else [model]
    return Scanner(models, false_alarm_rate, column, author_column, reader).file(path)


def scan_text(
    text: str,
    model: AnyPath | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    reader: AnyPath | None = None,
) -> ScanResult:
    """Judge a string, as `scan` would a plain text file that holds it."""
    return Scanner([] if model is None else [model], false_alarm_rate, reader=reader).text(text)
