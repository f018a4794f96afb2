"""Keras models to TFLite and SavedModel. This needs the TensorFlow backend."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import keras

from keras_steg.detect.runtime import muted_stderr
from keras_steg.errors import InputError

Shape = tuple[int | None, ...]


def _serving(model: keras.Model) -> Callable[[Any], Any]:
    return lambda inputs: model(inputs, training=False)


def write_saved_model(
    model: keras.Model,
    directory: Path,
    shape: Shape,
    dtype: str = "float32",
    call: Callable[[Any], Any] | None = None,
    more: Mapping[str, keras.Model] | None = None,
) -> None:
    """Write a SavedModel whose `serve` and `serving_default` run `call`, or else the model.

    `more` names further endpoints, which are parts of the model with float32 inputs.
    """
    if keras.backend.backend() != "tensorflow":
        raise InputError("exporting needs KERAS_BACKEND=tensorflow; checkpoints work on either")
    import tensorflow as tf

    archive = keras.export.ExportArchive()
    archive.track(model)
    serve = call or _serving(model)
    signature = [tf.TensorSpec(shape, dtype, name="inputs")]
    archive.add_endpoint("serve", lambda inputs: serve(inputs), input_signature=signature)
    for name, part in (more or {}).items():
        archive.add_endpoint(name, _serving(part), [tf.TensorSpec(part.input_shape, name="inputs")])
    with contextlib.redirect_stdout(io.StringIO()):
        archive.write_out(str(directory))


def to_tflite(
    model: keras.Model,
    shape: Shape,
    dtype: str = "float32",
    call: Callable[[Any], Any] | None = None,
    configure: Callable[[Any], None] | None = None,
) -> bytes:
    """Convert with built-in ops only. `configure` may set quantisation on the converter."""
    with tempfile.TemporaryDirectory() as directory, muted_stderr():
        write_saved_model(model, Path(directory), shape, dtype, call)
        import tensorflow as tf

        converter = tf.lite.TFLiteConverter.from_saved_model(directory, ["serving_default"])
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if configure:
            configure(converter)
        return converter.convert()
