"""The two parts of a model with a head; see `architectures.record.Head`."""

from typing import Any

import keras
from keras import ops

from keras_steg.features.columns import HeadColumns


def evidence_model(model: keras.Model) -> keras.Model:
    """The part that runs on each unit."""
    return keras.Model(model.input, model.get_layer("evidence").output)


def head_model(model: keras.Model) -> keras.Model:
    """The part that judges sums of evidence."""
    return model.get_layer("head")


def verdict_of(outputs: Any) -> Any:
    """From a head's outputs to the probabilities of cover and stego, with which a model ends."""
    at = HeadColumns.of_width(outputs.shape[-1])
    classes = ops.softmax(outputs[:, at.logits])
    stego = ops.sum(classes[:, at.stego], -1, keepdims=True)
    return ops.concatenate([classes[:, at.cover], stego], -1)
