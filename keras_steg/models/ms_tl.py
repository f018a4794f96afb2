"""MS-TL (Peng et al. 2021): a CNN and a BiLSTM that first learn from a fine-tuned BERT."""

import keras

from keras_steg.layers.bilstm import BiLSTM
from keras_steg.layers.last_step import LastStep
from keras_steg.layers.masked_conv import MaskedConv1D
from keras_steg.layers.masked_max import MaskedMax
from keras_steg.models.origin import noting_arguments
from keras_steg.models.text_parts import classifier, embed, token_input

STUDENTS = ("cnn_features", "bilstm_features")  # the layers that end the two students


@noting_arguments
def build_ms_tl(
    vocab_size: int = 10_000,
    *,
    embedding_width: int = 300,
    filters: int = 100,
    units: int = 200,
    dropout: float = 0.5,
) -> keras.Model:
    """(batch, length) token ids, where 0 pads, to (batch, 2) probabilities; class 1 is stego.

    This is the two students, joined. `keras_steg.training.distil` teaches them.
    """
    tokens = token_input()
    local, context = (embed(tokens, vocab_size, embedding_width, f"words{k}") for k in (1, 2))
    local = MaskedConv1D(filters, 3, activation="relu", name="cnn")(local)
    context = BiLSTM(units, name="bilstm")(context)
    features = [MaskedMax(name=STUDENTS[0])(local), LastStep(name=STUDENTS[1])(context)]
    return classifier(tokens, features, dropout, "ms_tl")
