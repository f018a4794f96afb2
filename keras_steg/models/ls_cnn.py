"""LS-CNN (Wen et al. 2019): parallel convolutions over word vectors."""

import keras

from keras_steg.layers.masked_conv import MaskedConv1D
from keras_steg.layers.masked_max import MaskedMax
from keras_steg.models.origin import noting_arguments
from keras_steg.models.text_parts import classifier, embed, token_input


@noting_arguments
def build_ls_cnn(
    vocab_size: int = 10_000,
    *,
    embedding_width: int = 300,
    filters: int = 100,
    dropout: float = 0.5,
) -> keras.Model:
    """(batch, length) token ids, where 0 pads, to (batch, 2) probabilities; class 1 is stego."""
    tokens = token_input()
    words = embed(tokens, vocab_size, embedding_width)
    found = (
        MaskedConv1D(filters, k, activation="relu", name=f"width{k}")(words) for k in (3, 4, 5)
    )
    return classifier(tokens, [MaskedMax()(x) for x in found], dropout, "ls_cnn")
