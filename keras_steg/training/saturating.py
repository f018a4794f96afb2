"""A form of LARXNet that learns much sooner, and folds exactly into the paper's.

Raw coefficients reach the thousands while embedding moves them by one, so the paper's stem spends
a long time learning to ignore the large ones. Here it has 32 units that saturate, most of which
start as steps between neighbouring small values. Each is the difference of two of the paper's 64
ReLU units: clip(z, 0, 1) = relu(z) - relu(z - 1).
"""

from typing import Any

import keras
import numpy as np

from keras_steg.layers.fixed_hpf import FixedHPF
from keras_steg.models.larxnet import build_larxnet
from keras_steg.training.audio import AudioTask
from keras_steg.training.precision import dtype_policy
from keras_steg.training.schedule import Epoch
from keras_steg.training.trainer import Trainer

UNITS = 32
STEPS = [(1, -k) for k in range(-7, 7)] + [(1 / 6, -k) for k in range(-3, 3)]  # slope, offset


def _body(model: keras.Model) -> list[keras.layers.Layer]:
    return model.layers[model.layers.index(model.get_layer("stem_relu")) + 1 :]


def build_saturating(input_shape: tuple[int | None, ...] = (50, 1024, 1)) -> keras.Model:
    inputs, stem = (
        keras.Input(input_shape),
        keras.layers.Conv2D(UNITS, 3, padding="same", name="stem"),
    )
    x = keras.layers.ReLU(max_value=1, name="stem_relu")(stem(FixedHPF()(inputs)))
    for layer in _body(build_larxnet()):
        x = type(layer).from_config(layer.get_config())(x)
    kernel, bias = stem.get_weights()
    kernel[..., : len(STEPS)], bias[:] = 0, 0.5
    kernel[1, 1, 0, : len(STEPS)], bias[: len(STEPS)] = zip(*STEPS, strict=True)
    stem.set_weights([kernel, bias])
    return keras.Model(inputs, x)


def fold(saturating: keras.Model, sample: np.ndarray) -> keras.Model:
    """The same function as `build_larxnet()`.

    The stem's normalisation holds the statistics of the `sample` units and undoes them, so that
    fine-tuning starts from a consistent state.
    """
    model, stem = build_larxnet(), saturating.get_layer("stem")
    kernel, bias = (np.concatenate([w, w], -1) for w in stem.get_weights())
    bias[UNITS:] -= 1
    model.get_layer("stem").set_weights([kernel, bias])
    outputs = keras.Model(model.input, model.get_layer("stem").output).predict(sample, verbose=0)
    mean, variance = outputs.mean((0, 1, 2), float), outputs.var((0, 1, 2), float)
    norm = model.get_layer("stem_norm")
    norm.set_weights([np.sqrt(variance + norm.epsilon), mean, mean, variance])
    for source, target in zip(_body(saturating), _body(model), strict=True):
        pairs = zip(source.get_weights(), target.get_weights(), strict=True)
        target.set_weights(
            [w if w.shape == t.shape else np.concatenate([w, -w], 2) for w, t in pairs]
        )
    return model


class SaturatingTrainer(Trainer[AudioTask]):
    """Trains a new LARXNet of the paper's size in this form."""

    def build(self, keywords: dict[str, Any]) -> keras.Model:
        return build_saturating(**keywords)

    def finish(self, task: AudioTask) -> keras.Model:
        units, _ = task.batches("train", Epoch(steps=1))[0]
        with dtype_policy("float32"):
            return fold(self.model, units)
