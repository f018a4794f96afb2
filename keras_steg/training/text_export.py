"""Text detectors as TFLite files and SavedModels that take any batch of token ids."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.detect import text_scores
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.preprocess import TextPreprocessor
from keras_steg.layers.bilstm import BiLSTM
from keras_steg.layers.fused_embedding import FusedEmbedding
from keras_steg.text.normalise import NORMALISATION
from keras_steg.text.vocabulary import VOCABULARY_FILE, Vocabulary
from keras_steg.training.convert import to_tflite, write_saved_model

SHAPE = (None, None)
# What an interpreter allocates until it is resized: room for any sentence that `scan` makes.
DEFAULT_SHAPE = (1, 64)
_SENTENCES = (
    "the harbour was empty by the time that we had found our tickets",
    "i think it is a good movie and i think it is a good movie",
    "a man is on a table with a of people in the",
    "see you there",
)


def write_assets(preprocessor: TextPreprocessor, directory: Path) -> dict[str, Any]:
    """Write the word lists. Returns the medium's part of a folder's configuration."""
    preprocessor.vocabulary.save(directory)
    common = "".join(f"{word}\n" for word in sorted(preprocessor.common))
    (directory / text_scores.COMMON_WORDS_FILE).write_bytes(common.encode())
    return {
        "input": "int32 token ids of shape (sentences, tokens), padded with 0; it can be resized",
        "normalisation": NORMALISATION,
        "tokens": preprocessor.vocabulary.rule,
        "rule": text_scores.RULE,
        "assets": [VOCABULARY_FILE, text_scores.COMMON_WORDS_FILE],
    }


def tflite(model: keras.Model, precision: str) -> bytes:
    from ai_edge_litert.schema_py_generated import Model

    content = bytearray(to_tflite(_for_serving(model), SHAPE, "int32", precision))
    graph = Model.GetRootAs(content).Subgraphs(0)
    graph.Tensors(graph.Inputs(0)).ShapeAsNumpy()[:] = DEFAULT_SHAPE
    return bytes(content)


def saved_model(model: keras.Model, directory: Path) -> None:
    write_saved_model(_for_serving(model), directory, SHAPE, "int32")


def probes(folder: ModelFolder) -> np.ndarray:
    """Inputs to check an export with."""
    vocabulary, ids = Vocabulary.load(folder.path), np.zeros((len(_SENTENCES), 64), np.int32)
    for row, sentence in zip(ids, _SENTENCES, strict=True):
        found = vocabulary.encode(sentence.split())
        row[: len(found)] = found
    return ids


def _for_serving(model: keras.Model) -> keras.Model:
    """The same function, with one embedding table and a loop that needs no tensor lists."""

    def replace(layer: keras.Layer) -> keras.Layer:
        if not isinstance(layer, FusedEmbedding):
            return layer
        table = keras.ops.convert_to_numpy(layer.folded_table())
        return keras.layers.Embedding(*table.shape, weights=table, mask_zero=True, name=layer.name)

    def call(layer: keras.Layer, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop("mask", None)
        if isinstance(layer, BiLSTM):
            kwargs["scan"] = _concatenating_scan
        return layer(*args, **kwargs)

    return keras.models.clone_model(model, clone_function=replace, call_function=call)


def _concatenating_scan(step: Callable[..., Any], state: Any, steps: Any) -> tuple[Any, Any]:
    import tensorflow as tf

    def body(index: Any, state: Any, outputs: Any) -> tuple[Any, Any, Any]:
        state, output = step(state, tf.gather(steps, index))
        return index + 1, state, tf.concat([outputs, output[None]], 0)

    _, state, outputs = tf.while_loop(
        lambda index, *_: index < tf.shape(steps)[0],
        body,
        (0, state, state[None]),
        shape_invariants=(tf.TensorShape([]), state.shape, [None] + state.shape),
    )
    return state, outputs[1:]
