"""TS-BiRNN (Yang et al. 2019): two stacked BiLSTMs."""

import keras

from keras_steg.layers.bilstm import BiLSTM
from keras_steg.layers.last_step import LastStep
from keras_steg.models.origin import noting_arguments
from keras_steg.models.text_parts import classifier, embed, token_input


@noting_arguments
def build_ts_birnn(
    vocab_size: int = 10_000, *, embedding_width: int = 256, units: int = 100, dropout: float = 0.5
) -> keras.Model:
    """(batch, length) token ids, where 0 pads, to (batch, 2) probabilities; class 1 is stego.

    `dropout` acts between the two layers.
    """
    tokens = token_input()
    x = BiLSTM(units, name="bilstm1")(embed(tokens, vocab_size, embedding_width))
    x = BiLSTM(units, name="bilstm2")(keras.layers.Dropout(dropout, name="between")(x))
    return classifier(tokens, [LastStep(name="last")(x)], 0, "ts_birnn")
