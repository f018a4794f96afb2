"""R-BiLSTM-C (Niu et al. 2019): residual convolutions on top of stacked BiLSTMs."""

import keras
from keras import layers

from keras_steg.layers.bilstm import BiLSTM
from keras_steg.layers.masked_conv import MaskedConv1D
from keras_steg.layers.masked_max import MaskedMax
from keras_steg.models.origin import noting_arguments
from keras_steg.models.text_parts import classifier, embed, token_input


@noting_arguments
def build_r_bilstm_c(
    vocab_size: int = 10_000,
    *,
    embedding_width: int = 300,
    units: int = 300,
    filters: int = 128,
    dropout: float = 0.5,
) -> keras.Model:
    """(batch, length) token ids, where 0 pads, to (batch, 2) probabilities; class 1 is stego."""
    tokens = token_input()
    tables = [embed(tokens, vocab_size, embedding_width, n) for n in ("embedding", "word2vec")]
    x = layers.Add(name="words")(tables)
    for level in (1, 2, 3):
        x = BiLSTM(units, name=f"bilstm{level}")(x)
    x = MaskedConv1D(filters, 1, name="narrow")(x)
    first, second = (MaskedConv1D(filters, 3, activation="relu", name=f"shared{k}") for k in (1, 2))
    pooled = []
    for width in (3, 5, 7):
        found = MaskedConv1D(filters, width, activation="relu", name=f"width{width}")(x)
        pooled.append(MaskedMax()(layers.Add()([found, second(first(found))])))
    return classifier(tokens, pooled, dropout, "r_bilstm_c")
