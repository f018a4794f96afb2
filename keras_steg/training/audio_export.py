"""Audio detectors as TFLite files and SavedModels."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.aac.stream import Stream
from keras_steg.aac.track import padded
from keras_steg.containers.encode import Encoding, chords, encode
from keras_steg.containers.piece import from_adts
from keras_steg.detect.folder import ModelFolder
from keras_steg.features.units import active_units
from keras_steg.features.views import view_of
from keras_steg.layers.grouped_conv import GroupedConv2D
from keras_steg.stego.audio import scheme_named
from keras_steg.training.carrier import evidence_model
from keras_steg.training.convert import to_tflite, with_int8_weights, write_saved_model


def unit_network(model: keras.Model) -> keras.Model:
    """The part that runs on each unit: all of a model, or a carrier network up to its evidence."""
    return evidence_model(model) if model.name == "carrier_net" else model


def tflite(model: keras.Model, precision: str) -> bytes:
    for layer in model._flatten_layers():
        if isinstance(layer, GroupedConv2D):
            layer.widest = 32
    network, shape = unit_network(model), (1, *model.input_shape[1:])
    if precision != "int8":
        return to_tflite(network, shape, precision=precision)
    if model.name != "carrier_net":
        # Coefficients reach the thousands, so in eight bits a change by one would vanish.
        return with_int8_weights(to_tflite(network, shape, precision="float16"))
    exact = keras.models.clone_model(
        network, clone_function=lambda layer: layer, call_function=_keeping_tables_exact
    )
    return to_tflite(exact, shape, precision="int8")


def _keeping_tables_exact(layer: keras.Operation, *args: Any, **kwargs: Any) -> Any:
    """The census needs more than eight bits, and the converter quantises every constant table."""
    if layer.name not in ("census", "codewords"):
        return layer(*args, **kwargs)
    (tokens,) = args
    zero = ops.cast(ops.minimum(ops.min(tokens[:, 0, 0]), 0), "float32")
    return ops.take(zero + layer.get_weights()[0], tokens, axis=0)


def saved_model(model: keras.Model, directory: Path) -> None:
    more = {}
    if model.name == "carrier_net":
        more = {"evidence": evidence_model(model), "head": model.get_layer("head")}
    write_saved_model(model, directory, model.input_shape, more=more)


def probes(folder: ModelFolder) -> np.ndarray:
    """Inputs to check an export with: units of a synthetic cover, and of three stego versions."""
    cover, rng = (
        Stream(from_adts(padded(encode(chords(1.6), Encoding())))).parse(),
        np.random.default_rng(0),
    )
    stego = [scheme_named(name).simulate(cover, 0.5, rng) for name in ("min", "sign", "hcm")]
    versions, view = [cover, *map(cover.with_values, stego)], view_of(folder.architecture)
    return np.array([view(unit) for one in versions for _, unit in active_units(one)], "float32")
