"""Exporting a model folder for use without this package."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from keras_steg.architectures.record import AudioArchitecture
from keras_steg.detect.folder import TFLITE, ModelFolder
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE
from keras_steg.errors import InputError
from keras_steg.files import AnyPath, atomic_file, atomic_folder, require_output, write_json
from keras_steg.models.weights import load_model
from keras_steg.muting import muted_stderr
from keras_steg.progress import console
from keras_steg.training import audio_export, score_export, text_export, vectors
from keras_steg.training.opening import AnyModel, opened
from keras_steg.training.predict import STEGO, probabilities

RATES = (0.05, DEFAULT_FALSE_ALARM_RATE, 0.001)
# How far an export's probability of stego may lie from Keras's.
TOLERANCES = {"float32": 1e-3, "float16": 0.05, "int8": 0.1}
TEST_INPUT, SCORE = "test_input.bin", "score.tflite"


def export(
    model: AnyModel,
    out: AnyPath,
    format: str = "tflite",
    precision: str | None = None,
    force: bool = False,
    **description: Any,
) -> list[Path]:
    """Write a model with its decision rule beside it. Returns what was written.

    Nothing is written unless the export agrees with Keras.

    Args:
        model: A pretrained name, a model folder, or a Keras model from one of the builders. The
            last has no thresholds; `save_model` or `calibrate` give it some.
        out: A TFLite file, or a SavedModel's folder.
        format: `tflite` or `saved-model`.
        precision: `float32`, `float16` or `int8`. By default the file is the one that `scan` runs.
        force: Replace files that exist, or an earlier SavedModel.
        description: For a Keras model, `preprocessor` and `arguments` as in `save_model`.
    """
    if format not in ("tflite", "saved-model"):
        raise InputError(f"the format is tflite or saved-model, not {format}")
    if precision not in (None, *TOLERANCES):
        raise InputError(f"the precision is one of {', '.join(TOLERANCES)}, not {precision}")
    with opened(model, **description) as folder:
        if Path(out).resolve().is_relative_to(folder.path.resolve()):
            raise InputError("is inside the model folder; name another output", out)
        if format == "tflite":
            written = _tflite(folder, Path(out), precision or folder.config["precision"], force)
        elif precision in (None, "float32"):
            written = _saved_model(folder, Path(out), force)
        else:
            raise InputError(f"a SavedModel is float32; {precision} is for TFLite")
        if cause := folder.config.get("no_thresholds"):
            console.print(f"the export has no thresholds: {cause}")
    return written


def _probes(folder: ModelFolder) -> np.ndarray:
    is_audio = isinstance(folder.architecture, AudioArchitecture)
    return audio_export.probes(folder) if is_audio else text_export.probes(folder)


def _saved_model(folder: ModelFolder, out: Path, force: bool) -> list[Path]:
    is_earlier = (out / "saved_model.pb").is_file()
    if is_earlier and not force:
        raise InputError("already exists; name another output, or replace it with --force", out)
    if is_earlier and folder.path.resolve().is_relative_to(out.resolve()):
        raise InputError("holds the model folder; name another output", out)
    import tensorflow as tf

    assets, probes = folder.config.get("assets", []), _probes(folder)
    with atomic_folder(out, force=is_earlier) as directory:
        keras_model = load_model(folder)
        if isinstance(folder.architecture, AudioArchitecture):
            audio_export.saved_model(folder.architecture, keras_model, directory)
        else:
            text_export.saved_model(keras_model, directory)
        with muted_stderr():
            loaded = tf.saved_model.load(directory)
        found = loaded.serve(probes).numpy()
        _check(found, keras_model.predict_on_batch(probes), "float32", folder)
        for name in assets:
            shutil.copyfile(folder.file(name), directory / name)
        write_json(directory / "verdict.json", _decision(folder, assets))
    return [out]


def _check(found: np.ndarray, wanted: np.ndarray, precision: str, folder: ModelFolder) -> float:
    difference = float(np.abs(found - wanted)[:, STEGO].max())
    if not difference <= TOLERANCES[precision]:
        cause = f"as {precision} it differs from Keras by {difference:.2g} in probability"
        raise InputError(f"{cause}, so nothing was exported", folder.path)
    console.print(f"agrees with Keras within {difference:.1g} on {len(found)} inputs")
    return difference


def _tflite(folder: ModelFolder, out: Path, precision: str, force: bool) -> list[Path]:
    stem, assets = out.name.removesuffix(".tflite"), folder.config.get("assets", [])
    has_score = isinstance(folder.architecture, AudioArchitecture) and folder.has_weights
    for_score = (SCORE, vectors.AUDIO, vectors.COEFFICIENTS) if has_score else ()
    names = (f"{stem}.{name}" for name in (*assets, *for_score, TEST_INPUT, "verdict.json"))
    for target in (out, *(out.parent / name for name in names)):
        require_output(target, *folder.path.iterdir(), force=force)
    stored = folder.config["precision"]
    model = load_model(folder) if folder.has_weights else None
    if precision == stored:
        content = folder.file(TFLITE).read_bytes()
    elif model is None:
        raise InputError(f"has no Keras weights, so it exports as {stored} alone", folder.path)
    elif isinstance(folder.architecture, AudioArchitecture):
        content = audio_export.tflite(folder.architecture, model, precision)
    else:
        content = text_export.tflite(model, precision)
    probes = _probes(folder)
    outputs = vectors.unit_outputs(content, probes)
    difference = None
    if model is None:
        console.print("not checked against Keras: the folder has no Keras weights")
    else:
        found, wanted = probabilities(folder, outputs), model.predict_on_batch(probes)
        difference = _check(found, wanted, precision, folder)

    beside = {name: folder.file(name).read_bytes() for name in assets}
    beside[TEST_INPUT] = probes[0].astype(probes.dtype.newbyteorder("<")).tobytes()
    test: dict[str, Any] = {"input": f"{stem}.{TEST_INPUT}", "dtype": probes.dtype.name}
    test |= {"shape": probes[:1].shape, "output": outputs[0].tolist()}
    test["tolerance"] = vectors.tolerance(
        outputs, vectors.unit_outputs(content, probes, xnnpack=False)
    )
    described = _decision(folder, [f"{stem}.{name}" for name in assets])
    described |= {"precision": precision, "difference_from_keras": difference, "test": test}
    if has_score:
        beside[SCORE] = score_export.tflite(folder, model, RATES)
        files, expected = vectors.for_audio(folder, content, beside[SCORE])
        beside |= files
        described["score"] = {"file": f"{stem}.{SCORE}", "false_alarm_rates": RATES}
        named = {"audio": f"{stem}.{vectors.AUDIO}", "qmdct": f"{stem}.{vectors.COEFFICIENTS}"}
        test["file"] = named | expected
    elif not isinstance(folder.architecture, AudioArchitecture):
        test["strings"] = vectors.for_text(folder)
    contents = {out: content} | {out.with_name(f"{stem}.{k}"): v for k, v in beside.items()}
    models = {out.name: content} | {p.name: v for p, v in contents.items() if p.suffix == ".tflite"}
    described["oldest_runtime"] = {name: vectors.oldest_runtime(v) for name, v in models.items()}
    for target, data in contents.items():
        with atomic_file(target) as scratch:
            scratch.write_bytes(data)
    write_json(rule := out.with_name(f"{stem}.verdict.json"), described)
    return [*contents, rule]


def _decision(folder: ModelFolder, assets: list[str]) -> dict[str, Any]:
    described = {k: v for k, v in folder.config.items() if k not in ("training", "sha256")}
    if "no_thresholds" in described:
        return described | {"thresholds": None, "assets": assets}
    tails = folder.thresholds.tails
    thresholds = {
        "method": "Interpolate linearly in the logarithm of the length; hold the end values.",
        "lengths": [tail.length for tail in tails],
        "by_false_alarm_rate": {
            str(rate): [folder.thresholds.at(tail.length, rate) for tail in tails] for rate in RATES
        },
    }
    return described | {"thresholds": thresholds, "assets": assets}
