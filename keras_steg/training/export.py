"""Exporting a model folder for use without this package."""

import shutil
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from keras_steg.detect.folder import HEAD, TFLITE, WEIGHTS, ModelFolder
from keras_steg.detect.runtime import Runtime, muted_stderr
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE, MARGIN
from keras_steg.errors import InputError
from keras_steg.files import atomic_file, atomic_folder, require_output, write_json
from keras_steg.models.carrier_net import CLASSES
from keras_steg.models.weights import load_model
from keras_steg.progress import console
from keras_steg.training.convert import scan_precision

RATES = (0.05, DEFAULT_FALSE_ALARM_RATE, 0.001)
# How far an export's probability of stego may lie from Keras's.
TOLERANCES = {"float32": 1e-3, "float16": 0.05, "int8": 0.1}
TEST_INPUT = "test_input.bin"


def export(
    model: str | Path, out: Path, form: str, precision: str | None = None, force: bool = False
) -> list[Path]:
    """Write `tflite` or `saved-model`, with the decision rule beside it. Returns what was written.

    Nothing is written unless the export agrees with Keras. Without a `precision`, the TFLite file
    is the one that `scan` runs. Files that a folder lists under `assets` go along.
    `force` replaces files that exist, or an earlier SavedModel.
    """
    folder = ModelFolder.open(model)
    if out.resolve().is_relative_to(folder.path.resolve()):
        raise InputError("is inside the model folder; name another output", out)
    if form == "tflite":
        return _tflite(folder, out, precision or _stored_precision(folder), force)
    if precision not in (None, "float32"):
        raise InputError(f"a SavedModel is float32; {precision} is for TFLite")
    is_earlier = (out / "saved_model.pb").is_file()
    if is_earlier and not force:
        raise InputError("already exists; name another output, or replace it with --force", out)
    if is_earlier and folder.path.resolve().is_relative_to(out.resolve()):
        raise InputError("holds the model folder; name another output", out)
    import tensorflow as tf

    assets, probes = folder.config.get("assets", []), _medium(folder).probes(folder)
    with atomic_folder(out, force=is_earlier) as directory:
        _medium(folder).saved_model(keras_model := load_model(folder), directory)
        with muted_stderr():
            loaded = tf.saved_model.load(directory)
        found = loaded.serve(probes).numpy()[:, 1]
        _check(found, keras_model.predict_on_batch(probes)[:, 1], "float32", folder)
        for name in assets:
            shutil.copyfile(folder.file(name), directory / name)
        write_json(directory / "verdict.json", _decision(folder, assets))
    return [out]


def _stored_precision(folder: ModelFolder) -> str:
    """Carrier networks from before the census had scales were stored as float32."""
    is_older = folder.architecture == "carrier_net" and "census_scales" not in folder.config
    return "float32" if is_older else scan_precision(folder.architecture)


def _medium(folder: ModelFolder) -> Any:
    """The module with the medium's `tflite`, `saved_model` and `probes`."""
    return import_module(f"keras_steg.training.{folder.kind}_export")


def stego_probabilities(folder: ModelFolder, outputs: np.ndarray) -> np.ndarray:
    """From the outputs of a folder's `model.tflite`, at any precision."""
    if HEAD not in folder.config.get("assets", ()):
        return outputs[:, 1]
    logits = folder.run(HEAD)(outputs)[:, :CLASSES]
    return 1 - np.exp(logits[:, 0] - np.logaddexp.reduce(logits, axis=1))


def _check(found: np.ndarray, wanted: np.ndarray, precision: str, folder: ModelFolder) -> float:
    difference = float(np.abs(found - wanted).max())
    if not difference <= TOLERANCES[precision]:
        cause = f"as {precision} it differs from Keras by {difference:.2g} in probability"
        raise InputError(f"{cause}, so nothing was exported", folder.path)
    console.print(f"agrees with Keras within {difference:.1g} on {len(found)} inputs")
    return difference


def _tflite(folder: ModelFolder, out: Path, precision: str, force: bool) -> list[Path]:
    stem, assets = out.name.removesuffix(".tflite"), folder.config.get("assets", [])
    names = (f"{stem}.{name}" for name in (*assets, TEST_INPUT, "verdict.json"))
    for target in (out, *(out.parent / name for name in names)):
        require_output(target, *folder.path.iterdir(), force=force)
    is_scans = precision == _stored_precision(folder)
    model = load_model(folder) if (folder.path / WEIGHTS).exists() else None
    if model is None and not is_scans:
        only = _stored_precision(folder)
        raise InputError(f"has no Keras weights, so it exports as {only} alone", folder.path)
    content = (
        folder.file(TFLITE).read_bytes() if is_scans else _medium(folder).tflite(model, precision)
    )
    probes = _medium(folder).probes(folder)
    with TemporaryDirectory() as directory:
        Path(directory, TFLITE).write_bytes(content)
        outputs = np.concatenate(list(Runtime(Path(directory, TFLITE)).map(probes[:, None])))
    difference = None
    if model is None:
        console.print("not checked against Keras: the folder has no Keras weights")
    else:
        found, wanted = stego_probabilities(folder, outputs), model.predict_on_batch(probes)[:, 1]
        difference = _check(found, wanted, precision, folder)

    beside = {name: folder.file(name).read_bytes() for name in assets}
    beside[TEST_INPUT] = probes[0].astype(probes.dtype.newbyteorder("<")).tobytes()
    contents = {out: content} | {out.with_name(f"{stem}.{k}"): v for k, v in beside.items()}
    for target, data in contents.items():
        with atomic_file(target) as scratch:
            scratch.write_bytes(data)
    test = {"input": f"{stem}.{TEST_INPUT}", "dtype": probes.dtype.name}
    test |= {"shape": probes[:1].shape, "output": outputs[0].tolist()}
    described = _decision(folder, [f"{stem}.{name}" for name in assets])
    described |= {"precision": precision, "difference_from_keras": difference, "test": test}
    write_json(rule := out.with_name(f"{stem}.verdict.json"), described)
    return [*contents, rule]


def _decision(folder: ModelFolder, assets: list[str]) -> dict[str, Any]:
    tails = folder.thresholds.tails
    thresholds = {
        "method": "Interpolate linearly in the logarithm of the length; hold the end values.",
        "lengths": [tail.length for tail in tails],
        "by_false_alarm_rate": {
            str(rate): [tail.threshold(MARGIN * rate) for tail in tails] for rate in RATES
        },
    }
    described = {k: v for k, v in folder.config.items() if k not in ("training", "sha256")}
    return described | {"thresholds": thresholds, "assets": assets}
