"""Keras models to TFLite and SavedModel. This needs the TensorFlow backend."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.errors import InputError
from keras_steg.muting import muted_stderr

Shape = tuple[int | None, ...]
_SMALLEST_INT8_KERNEL = 4096  # LARXNet's first layers are smaller, and need their precision


def _serving(model: keras.Model) -> Callable[[Any], Any]:
    return lambda inputs: model(inputs, training=False)


def write_saved_model(
    model: keras.Model,
    directory: Path,
    shape: Shape,
    dtype: str = "float32",
    more: Mapping[str, keras.Model] | None = None,
) -> None:
    """Write a SavedModel whose `serve` and `serving_default` run the model.

    `more` names further endpoints, which are parts of the model with float32 inputs.
    """
    if keras.backend.backend() != "tensorflow":
        raise InputError("exporting needs KERAS_BACKEND=tensorflow; checkpoints work on either")
    import tensorflow as tf

    archive = keras.export.ExportArchive()
    archive.track(model)
    signature = [tf.TensorSpec(shape, dtype, name="inputs")]
    archive.add_endpoint("serve", _serving(model), input_signature=signature)
    for name, part in (more or {}).items():
        archive.add_endpoint(name, _serving(part), [tf.TensorSpec(part.input_shape, name="inputs")])
    with contextlib.redirect_stdout(io.StringIO()):
        archive.write_out(str(directory))


def to_tflite(
    model: keras.Model, shape: Shape, dtype: str = "float32", precision: str = "float32"
) -> bytes:
    """Convert with built-in ops only, and weights in `float32`, `float16` or `int8`.

    With int8 weights, a layer's input is quantised as it runs, so no sample data is needed.
    """
    with tempfile.TemporaryDirectory() as directory, muted_stderr():
        write_saved_model(model, Path(directory), shape, dtype)
        return _converted(directory, precision)


def function_to_tflite(
    function: Callable[[Any], Any], spec: Any, model: keras.Model | None
) -> bytes:
    """Convert a TensorFlow function of one input, which may call `model`."""
    import tensorflow as tf

    module: Any = tf.Module()
    module.held = [weight.value for weight in model.weights] if model else []
    module.serve = tf.function(function, input_signature=[spec])
    with tempfile.TemporaryDirectory() as directory, muted_stderr():
        tf.saved_model.save(module, directory, module.serve)
        return _converted(directory, "float32")


def _converted(saved_model: str, precision: str) -> bytes:
    import tensorflow as tf

    converter = tf.lite.TFLiteConverter.from_saved_model(saved_model, ["serving_default"])
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
    converter.optimizations = [] if precision == "float32" else [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_types = [tf.float16] if precision == "float16" else []
    return converter.convert()


def with_int8_weights(float16: bytes) -> bytes:
    """Store a float16 file's larger kernels as int8. Its arithmetic stays in float32."""
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.tools import flatbuffer_utils

    model: Any = flatbuffer_utils.read_model_from_bytearray(bytearray(float16))
    for tensor in model.subgraphs[0].tensors:
        is_kernel = tensor.type == schema.TensorType.FLOAT16 and len(tensor.shape) > 1
        if is_kernel and np.prod(tensor.shape) >= _SMALLEST_INT8_KERNEL:
            halves = np.frombuffer(model.buffers[tensor.buffer].data, np.float16)
            rows = halves.astype("float32").reshape(tensor.shape[0], -1)
            scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / 127
            model.buffers[tensor.buffer].data = (
                np.round(rows / scales[:, None]).astype("i1").tobytes()
            )
            tensor.type, tensor.quantization = (
                schema.TensorType.INT8,
                schema.QuantizationParametersT(),
            )
            tensor.quantization.scale, tensor.quantization.zeroPoint = scales, [0] * len(scales)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
