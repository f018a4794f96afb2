"""The detector on a pretrained encoder."""

import keras_steg
from keras_steg.architectures.record import TextArchitecture


def _trainer() -> type:
    from keras_steg.training.text_trainers import EncoderTrainer

    return EncoderTrainer


TEXT_ENCODER = TextArchitecture(
    name="text_encoder",
    builder=lambda: keras_steg.build_text_encoder,
    trainer=_trainer,
    precision="int8",
    words_of="text_encoder",
)
