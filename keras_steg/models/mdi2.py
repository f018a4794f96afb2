"""MDI2, a rival of LARXNet on hand-made features."""

import keras

from keras_steg.features.mdi2 import SIZE
from keras_steg.models.discriminants import discriminant_ensemble
from keras_steg.models.origin import noting_arguments


@noting_arguments
def build_mdi2(*, learners: int = 101) -> keras.Model:
    """`features.mdi2.mdi2_features` (batch, 1296) to the probabilities of cover and stego."""
    return discriminant_ensemble(SIZE, learners, "mdi2")
