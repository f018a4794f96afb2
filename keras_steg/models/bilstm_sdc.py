"""BiLSTM-SDC: a BiLSTM with attention beside short-cut dense CNNs."""

import keras
from keras import layers

from keras_steg.layers.bilstm import BiLSTM
from keras_steg.layers.fused_embedding import FusedEmbedding
from keras_steg.layers.last_step import LastStep
from keras_steg.layers.masked_max import MaskedMax
from keras_steg.layers.scaled_dot_attention import ScaledDotAttention
from keras_steg.layers.shortcut_dense_cnn import ShortcutDenseCNN
from keras_steg.models.origin import noting_arguments


@noting_arguments
def build_bilstm_sdc(
    vocab_size: int = 10_000,
    *,
    embedding_width: int = 300,
    units: int = 200,
    filters: int = 100,
    dropout: float = 0.5,
    shortcut: bool = True,
    dense: bool = True,
    serial: bool = False,
    attention: bool = True,
    max_pool: bool = False,
) -> keras.Model:
    """(batch, length) token ids, where 0 pads, to (batch, 2) probabilities; class 1 is stego.

    The defaults are the paper's, and the last five keywords give its variants.

    Args:
        vocab_size: The number of token ids, padding included.
        embedding_width: Of both tables.
        units: Of each LSTM direction.
        filters: Of the first three convolutions in each branch.
        dropout: Before the output layer.
        shortcut: False is Table 4's "w/o sc".
        dense: False is Table 4's "w/o dense"; without both it is "w/o both".
        serial: Table 5's serial model, whose CNNs read the attentional BiLSTM's output.
        attention: False leaves it out, as in Figure 3.
        max_pool: Pool the BiLSTM's steps, as the conclusion says. Equation 9 keeps the last.
    """
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    words = FusedEmbedding(vocab_size, embedding_width, name="embedding")(tokens)
    context = BiLSTM(units, name="bilstm")(words)
    if attention:
        context = ScaledDotAttention(units, name="attention")(context)
    local = ShortcutDenseCNN(filters=filters, shortcut=shortcut, dense=dense, name="sdc")
    if serial:
        features = local(context)
    else:
        summary = MaskedMax(name="max") if max_pool else LastStep(name="last")
        features = layers.Concatenate(name="joint")([local(words), summary(context)])
    features = layers.Dropout(dropout, name="dropout")(features)
    outputs = layers.Dense(2, "softmax", dtype="float32", name="classes")(features)
    return keras.Model(tokens, outputs, name="bilstm_sdc")
