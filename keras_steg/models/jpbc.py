"""JPBC, a rival of LARXNet on hand-made features."""

import keras

from keras_steg.features.jpbc import SIZE
from keras_steg.models.discriminants import discriminant_ensemble
from keras_steg.models.origin import noting_arguments


@noting_arguments
def build_jpbc(*, learners: int = 101) -> keras.Model:
    """`features.jpbc.jpbc_features` (batch, 3630) to the probabilities of cover and stego."""
    return discriminant_ensemble(SIZE, learners, "jpbc")
