"""BiLSTM-SDC."""

import keras_steg
from keras_steg.architectures.record import TextArchitecture

BILSTM_SDC = TextArchitecture(name="bilstm_sdc", builder=lambda: keras_steg.build_bilstm_sdc)
