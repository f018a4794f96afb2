"""BiLSTM-Dense (Yang et al. 2020): densely connected BiLSTMs with a feature pyramid."""

import keras
from keras import layers

from keras_steg.layers.bilstm import BiLSTM
from keras_steg.layers.last_step import LastStep
from keras_steg.models.origin import noting_arguments
from keras_steg.models.text_parts import classifier, embed, token_input


@noting_arguments
def build_bilstm_dense(
    vocab_size: int = 10_000, *, embedding_width: int = 256, units: int = 200
) -> keras.Model:
    """(batch, length) token ids, where 0 pads, to (batch, 2) probabilities; class 1 is stego."""
    tokens = token_input()
    first = BiLSTM(units, name="bilstm1")(embed(tokens, vocab_size, embedding_width))
    second = BiLSTM(units, name="bilstm2")(first)
    third = BiLSTM(units, name="bilstm3")(layers.Concatenate(name="both")([first, second]))
    pyramid = layers.Add(name="pyramid")([first, second, third])
    return classifier(tokens, [LastStep(name="last")(pyramid)], 0, "bilstm_dense")
