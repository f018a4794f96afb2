"""LARXNet."""

import keras_steg
from keras_steg.architectures.record import AudioArchitecture
from keras_steg.features.units import qmdct_matrix

LARXNET = AudioArchitecture(
    name="larxnet",
    builder=lambda: keras_steg.build_larxnet,
    view=qmdct_matrix,
    crop_shape=(None, None, 1),
)
