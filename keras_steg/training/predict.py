"""One way to ask a model for its outputs, whether it is in Keras or in a TFLite file."""

from collections.abc import Callable

import keras
import numpy as np

from keras_steg.architectures.record import AudioArchitecture
from keras_steg.data.text_batches import compiled_per_shape
from keras_steg.detect.folder import HEAD, ModelFolder
from keras_steg.detect.runtime import Runtime
from keras_steg.features.columns import HeadColumns

Predict = Callable[[np.ndarray], np.ndarray]
STEGO = 1  # the class, and its column among a model's two probabilities
_SENTENCES_A_CALL = 32


def in_keras(model: keras.Model) -> Predict:
    def predict(batch: np.ndarray) -> np.ndarray:
        """Where each shape is compiled, batches are filled up to a power of two."""
        size = 1 << (len(batch) - 1).bit_length() if compiled_per_shape() else len(batch)
        return model.predict_on_batch(batch[np.arange(size) % len(batch)])[: len(batch)]

    return predict


def in_tflite(runtime: Runtime, rows: int = 1) -> Predict:
    """On every core, `rows` at a time. An audio file takes one unit."""

    def predict(batch: np.ndarray) -> np.ndarray:
        return np.concatenate(list(runtime.map(np.split(batch, range(rows, len(batch), rows)))))

    return predict


def probabilities(folder: ModelFolder, outputs: np.ndarray) -> np.ndarray:
    """Of cover and stego, from the outputs of a folder's `model.tflite` at any precision."""
    if not (isinstance(folder.architecture, AudioArchitecture) and folder.architecture.head):
        return outputs
    judged = folder.run(HEAD)(outputs).astype(float)
    at = HeadColumns.of_width(judged.shape[1])
    cover = np.exp(judged[:, at.cover] - np.logaddexp.reduce(judged[:, at.logits], 1)[:, None])
    return np.hstack([cover, 1 - cover])


def as_scan_does(folder: ModelFolder) -> Predict:
    """The probabilities of the files that `scan` runs."""
    is_audio = isinstance(folder.architecture, AudioArchitecture)
    network = in_tflite(folder.runtime, 1 if is_audio else _SENTENCES_A_CALL)
    return lambda batch: probabilities(folder, network(batch))
