"""An ensemble of Fisher discriminants (Kodovský, Fridrich and Holub 2012), as a Keras model."""

import keras
from keras import layers, ops


def discriminant_ensemble(features: int, learners: int, name: str) -> keras.Model:
    """(batch, features) to (batch, 2): the mean of the learners' probabilities.

    A learner is a column of one dense kernel, and is zero outside its subspace.
    `keras_steg.training.discriminants` sets the weights.
    """
    inputs = keras.Input((features,), name="features")
    votes = layers.Dense(learners, "sigmoid", dtype="float32", name="learners")(inputs)
    stego = ops.mean(votes, axis=1, keepdims=True)
    return keras.Model(inputs, ops.concatenate([1 - stego, stego], axis=1), name=name)
