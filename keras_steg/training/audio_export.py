"""Audio detectors as TFLite files and SavedModels."""

from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.aac.stream import Stream
from keras_steg.aac.track import padded
from keras_steg.architectures.record import AudioArchitecture
from keras_steg.containers.encode import Encoding, chords, encode
from keras_steg.containers.piece import from_adts
from keras_steg.detect.audio_evidence import LOG_ODDS_LIMIT
from keras_steg.detect.checks.audio_network import FEWEST_UNITS
from keras_steg.detect.folder import HEAD, ModelFolder
from keras_steg.features.columns import HeadColumns
from keras_steg.features.units import ACTIVE_COEFFICIENTS, UNIT_FRAMES, active_units
from keras_steg.layers.grouped_conv import GroupedConv2D
from keras_steg.models.heads import evidence_model, head_model
from keras_steg.stego.audio import scheme_named
from keras_steg.training.convert import to_tflite, with_int8_weights, write_saved_model

RULE = """Cut each channel pair (or single channel, beside zeros) into units of {frames} frames; the
last unit may overlap the one before. Leave out units with fewer than {active} non-zero values. With
fewer than {fewest} time positions left the file is inconclusive. {window} For each length in
`windows`, and for the whole file, slide a window over the positions in steps of a sixth of its
length (at least 1, and ending flush), and take the logarithm of the mean of exp(score), with half
of the weight on the first window. The file's score is the largest of these. The verdict is stego if
it is above the threshold at a length of {frames} times the number of positions."""
MEAN_RULE = f"""A window's score is the mean over its units of log(output[1] / output[0]), each
clipped to plus or minus {LOG_ODDS_LIMIT:g}."""
HEAD_RULE = """Sum the model's outputs over a window's units and pass the sum to {file}. The
window's score is log(sum(exp(out[{stego}]))) - out[0]. out[{stego}] rank `schemes`, and
out[{rates}] are their rates."""


def write_assets(
    architecture: AudioArchitecture, model: keras.Model, directory: Path
) -> dict[str, Any]:
    """Write any head's TFLite file. Returns the medium's part of a folder's configuration."""
    config: dict[str, Any] = {"windows": architecture.windows}
    window = MEAN_RULE
    if architecture.head:
        head = head_model(model)
        (directory / HEAD).write_bytes(to_tflite(head, head.input_shape))
        at = HeadColumns.of_width(head.output_shape[-1])
        stego, rates = (f"{part.start}:{part.stop}" for part in (at.stego, at.rates))
        window, config["assets"] = HEAD_RULE.format(file=HEAD, stego=stego, rates=rates), [HEAD]
    rule = RULE.format(
        frames=UNIT_FRAMES, active=ACTIVE_COEFFICIENTS, fewest=FEWEST_UNITS, window=window
    )
    return config | {"rule": " ".join(rule.split())}


def tflite(architecture: AudioArchitecture, model: keras.Model, precision: str) -> bytes:
    """The part that runs on each unit: all of a model, or one with a head up to its evidence."""
    for layer in model._flatten_layers():
        if isinstance(layer, GroupedConv2D):
            layer.widest = 32
    network = evidence_model(model) if architecture.head else model
    shape = (1, *model.input_shape[1:])
    if precision != "int8":
        return to_tflite(network, shape, precision=precision)
    if architecture.precision != "int8":
        # Coefficients reach the thousands, so in eight bits a change by one would vanish.
        return with_int8_weights(to_tflite(network, shape, precision="float16"))
    call = partial(_keeping_exact, architecture.exact_tables)
    exact = keras.models.clone_model(
        network, clone_function=lambda layer: layer, call_function=call
    )
    return to_tflite(exact, shape, precision="int8")


def _keeping_exact(
    tables: tuple[str, ...], layer: keras.Operation, *args: Any, **kwargs: Any
) -> Any:
    """The converter quantises every constant table, so these are made to depend on the input."""
    if layer.name not in tables:
        return layer(*args, **kwargs)
    (tokens,) = args
    zero = ops.cast(ops.minimum(ops.min(tokens[:, 0, 0]), 0), "float32")
    return ops.take(zero + layer.get_weights()[0], tokens, axis=0)


def saved_model(architecture: AudioArchitecture, model: keras.Model, directory: Path) -> None:
    more = (
        {"evidence": evidence_model(model), "head": head_model(model)} if architecture.head else {}
    )
    write_saved_model(model, directory, model.input_shape, more=more)


def probes(folder: ModelFolder) -> np.ndarray:
    """Inputs to check an export with: units of a synthetic cover, and of three stego versions."""
    cover, rng = (
        Stream(from_adts(padded(encode(chords(1.6), Encoding())))).parse(),
        np.random.default_rng(0),
    )
    stego = [scheme_named(name).simulate(cover, 0.5, rng) for name in ("min", "sign", "hcm")]
    versions, view = [cover, *map(cover.with_values, stego)], folder.audio_architecture.view
    return np.array([view(unit) for one in versions for _, unit in active_units(one)], "float32")
