"""The two ends that the text rivals have in common."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import layers


def token_input() -> keras.KerasTensor:
    return keras.Input((None,), dtype="int32", name="tokens")


def embed(tokens: Any, vocab_size: int, width: int, name: str = "embedding") -> Any:
    """Look tokens up, masking id 0. Training starts a table named `word2vec` from word vectors."""
    return layers.Embedding(vocab_size, width, mask_zero=True, name=name)(tokens)


def classifier(tokens: Any, features: Sequence[Any], dropout: float, name: str) -> keras.Model:
    """The model that joins `features` and gives the probabilities of cover and stego."""
    joint = layers.Concatenate(name="joint")(features) if len(features) > 1 else features[0]
    if dropout:
        joint = layers.Dropout(dropout, name="dropout")(joint)
    outputs = layers.Dense(2, "softmax", dtype="float32", name="classes")(joint)
    return keras.Model(tokens, outputs, name=name)
