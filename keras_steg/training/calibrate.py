"""`calibrate`: a copy of a model, with thresholds from files that are known to be clean."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from keras_steg.detect.folder import TFLITE, UNCALIBRATED, WEIGHTS, write_config
from keras_steg.detect.scan import walk
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE, require_rate
from keras_steg.errors import InputError, WrongKindError
from keras_steg.files import AnyPath, atomic_folder, require_vacant, sha256_of
from keras_steg.progress import console
from keras_steg.readers.formats import medium_of
from keras_steg.report.words import printable
from keras_steg.training.calibration import files_needed, thresholds_from
from keras_steg.training.covers import Cover, score_covers
from keras_steg.training.opening import AnyModel, opened


def _covers(paths: Iterable[str], kind: str, column: str | None) -> Iterator[Cover]:
    """The files of one medium. Copies count once, and unusable files are named."""
    seen = set()
    for name, _ in walk(paths):
        try:
            if medium_of(path := Path(name)) != kind:
                continue
            if (digest := sha256_of(path)) in seen:
                raise InputError("is a copy of another file")
            seen.add(digest)
            yield Cover(path, name, column=column)
        except WrongKindError:
            continue
        except (InputError, OSError) as error:
            console.print(printable(f"left out {name}: {getattr(error, 'cause', error)}"))


def _require_enough(count: int, kind: str, rate: float) -> None:
    if count >= files_needed(rate):
        return
    cause = f"{count} usable {kind} files are too few: a false-alarm rate of {rate:g} takes "
    cause += str(files_needed(rate))
    if count >= 15:
        cause += f"; these are enough for {math.ceil(3000 / count) / 1000:g}"
    raise InputError(cause)


def calibrate(
    model: AnyModel,
    covers: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    column: str | None = None,
    **description: Any,
) -> Path:
    """Write a model folder with thresholds from clean files and folders. Returns its path.

    Args:
        model: A pretrained name, a model folder, or a Keras model from one of the builders.
        covers: Each file must come from a recording or document of its own.
        out: A new or empty folder.
        false_alarm_rate: It takes 3 / `false_alarm_rate` files.
        column: Where the text is, in CSV and JSON Lines files.
        description: For a Keras model, `preprocessor` and `arguments` as in `save_model`.
    """
    require_rate(false_alarm_rate)
    require_vacant(out := Path(out))
    names = [os.fspath(c) for c in ([covers] if isinstance(covers, str | os.PathLike) else covers)]
    with opened(model, **description) as folder:
        is_new = folder.config.get("no_thresholds") == UNCALIBRATED
        old = None if is_new else folder.thresholds
        found = list(_covers(names, folder.kind, column))
        _require_enough(len(found), folder.kind, false_alarm_rate)
        scored = list(score_covers(found, folder, quiet=False))
        _require_enough(len(scored), folder.kind, false_alarm_rate)
        config = folder.description | {
            "name": out.resolve().name,
            "thresholds": thresholds_from(scored, false_alarm_rate, old).to_json(),
            "calibration": {"from": folder.identity, "false_alarm_rate": false_alarm_rate},
        }
        with atomic_folder(out) as directory:
            for name in (TFLITE, *config.get("assets", ())):
                shutil.copyfile(folder.file(name), directory / name)
            if folder.has_weights:
                shutil.copyfile(folder.file(WEIGHTS), directory / WEIGHTS)
            write_config(directory, **config)
    return out
