"""The word-level LSTM language model that writes stego text."""

import keras
from keras import layers

from keras_steg.layers.tied_embedding import TiedEmbedding
from keras_steg.text.language_model import LanguageModel
from keras_steg.text.vocabulary import Vocabulary


def build_language_model(
    vocab_size: int = 10_000, units: int = 256, depth: int = 2, dropout: float = 0.15
) -> keras.Model:
    """(batch, length) token ids to (batch, length, vocab_size) logits of each next word.

    Id 0 starts a sentence as an input, and ends it as a target.
    """
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    words = TiedEmbedding(vocab_size, units, name="words")
    hidden = words(tokens)
    # JAX's cuDNN kernel is experimental, and takes float32 only.
    cudnn = False if keras.backend.backend() == "jax" else "auto"
    for index in range(depth):
        hidden = layers.Dropout(dropout)(hidden)
        hidden = layers.LSTM(units, return_sequences=True, use_cudnn=cudnn, name=f"lstm{index}")(
            hidden
        )
    logits = words(layers.Dropout(dropout, name="state")(hidden), reverse=True)
    return keras.Model(tokens, logits, name="language_model")


def among_candidates(model: keras.Model) -> keras.Model:
    """The same weights, from token ids, candidates and their offsets to the candidates' logits."""
    candidates = keras.Input((), dtype="int32", name="candidates")
    offsets = keras.Input((), name="offsets")
    state = model.get_layer("state").output
    logits = model.get_layer("words")(state, reverse=True, among=candidates)
    return keras.Model([*model.inputs, candidates, offsets], logits + offsets)


def lstm_layers(model: keras.Model) -> list[layers.LSTM]:
    return [layer for layer in model.layers if isinstance(layer, layers.LSTM)]


def quantise(model: keras.Model, vocabulary: Vocabulary) -> LanguageModel:
    """Return the form of a trained model that the schemes use, which needs no Keras."""
    embedding, bias = model.get_layer("words").get_weights()
    lstms = [layer.get_weights() for layer in lstm_layers(model)]
    return LanguageModel.from_weights(vocabulary, embedding, bias, lstms)
