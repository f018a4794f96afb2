"""A detector on a pretrained BERT-style encoder."""

import json
import re
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import layers

from keras_steg.errors import InputError
from keras_steg.layers.encoder_block import EPSILON, PARTS, EncoderBlock
from keras_steg.layers.masked_mean import MaskedMean
from keras_steg.layers.token_and_position import TokenAndPosition
from keras_steg.models.hub import hub_file
from keras_steg.models.origin import noting_arguments
from keras_steg.text.vocabulary import END_TOKEN, PAD_TOKEN, START_TOKEN, UNKNOWN_TOKEN, Vocabulary

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
POSITIONS = 128


@noting_arguments
def build_text_encoder(
    vocab_size: int = 27_562,
    *,
    width: int = 384,
    depth: int = 6,
    heads: int = 12,
    dropout: float = 0.1,
) -> keras.Model:
    """(batch, length) word-piece ids, where 0 pads, to (batch, 2) probabilities; 1 is stego.

    The defaults fit all-MiniLM-L6-v2. The weights are random until `Encoder.fill` sets them.
    """
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    hidden = TokenAndPosition(vocab_size, POSITIONS, width, name="embedding")(tokens)
    hidden = layers.LayerNormalization(epsilon=EPSILON, name="embedding_norm")(hidden)
    for index in range(depth):
        hidden = EncoderBlock(heads, dropout, name=f"block{index}")(hidden)
    features = layers.Dropout(dropout)(MaskedMean(name="mean")(hidden))
    classes = layers.Dense(
        2, "softmax", kernel_initializer="zeros", dtype="float32", name="classes"
    )
    return keras.Model(tokens, classes(features), name="text_encoder")


@dataclass(frozen=True)
class Encoder:
    """A pretrained uncased BERT, cut down to the pieces that normalised English can hold."""

    vocabulary: Vocabulary
    arguments: dict[str, Any]
    weights: list[np.ndarray]

    @classmethod
    def load(cls, name: str = DEFAULT_ENCODER) -> "Encoder":
        """Read a Hugging Face model of type `bert`, by its name or from its folder."""
        from safetensors.numpy import load_file

        try:
            config = json.loads(hub_file(name, "config.json").read_bytes())
            if config.get("model_type") != "bert":
                raise ValueError(f"its type is {config.get('model_type')}, not bert")
            pieces = hub_file(name, "vocab.txt").read_text(encoding="utf-8").split("\n")
            return cls._from_checkpoint(
                config, pieces, load_file(hub_file(name, "model.safetensors"))
            )
        except (OSError, ValueError, KeyError) as error:
            raise InputError(f"is not a usable encoder: {error}", name) from error

    @classmethod
    def _from_checkpoint(
        cls, config: dict[str, Any], pieces: list[str], tensors: dict[str, np.ndarray]
    ) -> "Encoder":
        kept = [pieces.index(token) for token in (PAD_TOKEN, UNKNOWN_TOKEN, START_TOKEN, END_TOKEN)]
        kept += [i for i, piece in enumerate(pieces) if re.fullmatch("(##)?[a-z0-9]+", piece)]
        named = {
            key.removeprefix("bert.").replace("gamma", "weight").replace("beta", "bias"): value
            for key, value in tensors.items()
        }
        first_segment = named["embeddings.token_type_embeddings.weight"][0]
        weights = [
            named["embeddings.word_embeddings.weight"][kept],
            named["embeddings.position_embeddings.weight"][:POSITIONS] + first_segment,
        ]
        depth = config["num_hidden_layers"]
        blocks = [f"encoder.layer.{index}.{part}" for index in range(depth) for part in PARTS]
        for part in ("embeddings.LayerNorm", *blocks):
            weights += [named[f"{part}.weight"].T, named[f"{part}.bias"]]
        arguments = {"vocab_size": len(kept), "width": config["hidden_size"], "depth": depth}
        arguments["heads"] = config["num_attention_heads"]
        return cls(Vocabulary(pieces[index] for index in kept), arguments, weights)

    def fill(self, model: keras.Model) -> None:
        """Set all weights but the output layer's of `build_text_encoder(**self.arguments)`."""
        own = model.get_weights()
        if [w.shape for w in own[:-2]] != [w.shape for w in self.weights]:
            raise InputError(f"the pretrained encoder fixes these settings: {self.arguments}")
        model.set_weights([*self.weights, *own[-2:]])
