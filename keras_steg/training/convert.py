"""Keras models to TFLite and SavedModel. This needs the TensorFlow backend."""

import contextlib
import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras

from keras_steg.detect.runtime import muted_stderr
from keras_steg.errors import InputError

Shape = tuple[int | None, ...]


def write_saved_model(
    model: keras.Model,
    directory: Path,
    shape: Shape,
    dtype: str = "float32",
    call: Callable[[Any], Any] | None = None,
) -> None:
    """Write a SavedModel whose `serve` and `serving_default` run `call`, or else the model."""
    if keras.backend.backend() != "tensorflow":
        raise InputError("exporting needs KERAS_BACKEND=tensorflow; checkpoints work on either")
    import tensorflow as tf

    archive = keras.export.ExportArchive()
    archive.track(model)
    serve = call or (lambda inputs: model(inputs, training=False))
    signature = [tf.TensorSpec(shape, dtype, name="inputs")]
    archive.add_endpoint("serve", lambda inputs: serve(inputs), input_signature=signature)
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
