"""Exporting a model folder for use without this package."""

import shutil
from pathlib import Path
from typing import Any

from keras_steg.detect.folder import TFLITE, ModelFolder
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE, MARGIN
from keras_steg.errors import InputError
from keras_steg.files import atomic_file, atomic_folder, write_json

RATES = (0.05, DEFAULT_FALSE_ALARM_RATE, 0.001)


def export(model: str | Path, out: Path, form: str) -> list[Path]:
    """Write `tflite` or `saved-model`, with the decision rule beside it. Returns what was written.

    Files that a folder lists under `assets` in its configuration, such as a vocabulary, go along.
    """
    folder = ModelFolder.open(model)
    if out.resolve().is_relative_to(folder.path.resolve()):
        raise InputError("is inside the model folder; name another output", out)
    assets = folder.config.get("assets", [])
    if form == "saved-model":
        from keras_steg.training.task import task_class

        with atomic_folder(out) as directory:
            task_class(folder.kind).export_saved_model(folder, directory)
            for name in assets:
                shutil.copyfile(folder.file(name), directory / name)
            write_json(directory / "verdict.json", _decision(folder, assets))
        return [out]

    stem = out.name.removesuffix(".tflite")
    copies = {out: TFLITE} | {out.with_name(f"{stem}.{name}"): name for name in assets}
    for target, name in copies.items():
        with atomic_file(target) as scratch:
            shutil.copyfile(folder.file(name), scratch)
    rule = out.with_name(f"{stem}.verdict.json")
    write_json(rule, _decision(folder, [f"{stem}.{name}" for name in assets]))
    return [*copies, rule]


def _decision(folder: ModelFolder, assets: list[str]) -> dict[str, Any]:
    tails = folder.thresholds.tails
    thresholds = {
        "method": "Interpolate linearly in the logarithm of the length; hold the end values.",
        "lengths": [tail.length for tail in tails],
        "by_false_alarm_rate": {
            str(rate): [tail.threshold(MARGIN * rate) for tail in tails] for rate in RATES
        },
    }
    described = {key: value for key, value in folder.config.items() if key != "training"}
    return described | {"thresholds": thresholds, "assets": assets}
