"""Speed of the text side, against the same network in stock Keras layers."""


import keras
from keras import layers, ops


def stock_bilstm_sdc(vocab_size: int) -> keras.Model:
    """BiLSTM-SDC as one would write it from the paper: float32, and padding left unmasked."""
    tokens = keras.Input((None,), dtype="int32")
    tables = [layers.Embedding(vocab_size, 300)(tokens) for _ in range(2)]
    words = ops.squeeze(layers.Conv2D(1, 1)(ops.stack(tables, axis=-1)), -1)
    context = layers.Bidirectional(layers.LSTM(200, return_sequences=True))(words)
    weights = layers.Softmax(axis=1)(layers.Dense(1, "tanh")(context / 200**0.5))
    features = []
    for width in (1, 3, 5, 7):
        seen = words
        for size in (1, width, 3):
            found = layers.Conv1D(100, size, padding="same", activation="relu")(seen)
            seen = layers.Concatenate()([seen, found])
        last = layers.Conv1D(300, 3, padding="same", activation="relu")(seen)
        features.append(layers.GlobalMaxPooling1D()(last + words))
    joint = layers.Concatenate()([*features, (context * weights)[:, -1]])
    return keras.Model(tokens, layers.Dense(2, "softmax")(layers.Dropout(0.5)(joint)))
