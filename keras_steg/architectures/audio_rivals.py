"""The detectors that LARXNet's paper compares it with."""

import keras_steg
from keras_steg.architectures.record import AudioArchitecture
from keras_steg.features.jpbc import jpbc_features
from keras_steg.features.mdi2 import mdi2_features
from keras_steg.features.spectrogram import log_spectrogram
from keras_steg.features.units import qmdct_matrix


def _solver() -> type:
    from keras_steg.training.discriminants import DiscriminantTrainer

    return DiscriminantTrainer


SPEC_RESNET = AudioArchitecture(
    name="spec_resnet",
    builder=lambda: keras_steg.build_spec_resnet,
    view=log_spectrogram,
    crop_shape=(None, None, 1),
)
WASDN = AudioArchitecture(name="wasdn", builder=lambda: keras_steg.build_wasdn, view=qmdct_matrix)
MDI2 = AudioArchitecture(
    name="mdi2", builder=lambda: keras_steg.build_mdi2, view=mdi2_features, trainer=_solver
)
JPBC = AudioArchitecture(
    name="jpbc", builder=lambda: keras_steg.build_jpbc, view=jpbc_features, trainer=_solver
)
