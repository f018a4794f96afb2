"""The detectors that BiLSTM-SDC's paper compares it with."""

import keras_steg
from keras_steg.architectures.record import TextArchitecture


def _distilling() -> type:
    from keras_steg.training.distil import DistillingTrainer

    return DistillingTrainer


LS_CNN = TextArchitecture(name="ls_cnn", builder=lambda: keras_steg.build_ls_cnn)
TS_BIRNN = TextArchitecture(name="ts_birnn", builder=lambda: keras_steg.build_ts_birnn)
R_BILSTM_C = TextArchitecture(name="r_bilstm_c", builder=lambda: keras_steg.build_r_bilstm_c)
BILSTM_DENSE = TextArchitecture(name="bilstm_dense", builder=lambda: keras_steg.build_bilstm_dense)
MS_TL = TextArchitecture(
    name="ms_tl",
    builder=lambda: keras_steg.build_ms_tl,
    trainer=_distilling,
    teacher="hf://google-bert/bert-base-uncased",
)
