"""A Hugging Face causal model as the language model of the text schemes."""

import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from keras import ops

from keras_steg.errors import InputError
from keras_steg.models.hub import NEEDS_HUB, hub_file
from keras_steg.stego.generation import MAX_WORDS
from keras_steg.text.language_model import word_weights
from keras_steg.text.vocabulary import PAD_TOKEN, UNKNOWN_TOKEN, Vocabulary

# Byte-level and SentencePiece vocabularies mark the start of a word with one of these.
_WHOLE_WORD = re.compile("[\u0120\u2581]([A-Z]?[a-z]{2,}|[A-Za-z][a-z]|[AaI])")


class CausalLanguageModel:
    """Offers the model's whole-word tokens as words, so that a text has only one reading.

    Its arithmetic is floating point, so sender and receiver need the same kind of processor and
    the same library versions. See `keras_steg.text.language_model.NextWords`.

    Args:
        name: A GPT-2 or Llama-style model that keras-hub converts, such as `distilbert/distilgpt2`,
            or its folder.
    """

    exact = False

    def __init__(self, name: str) -> None:
        try:
            import keras_hub
        except ImportError as error:
            raise InputError(NEEDS_HUB) from error
        try:
            pieces = json.loads(hub_file(name, "tokenizer.json").read_bytes())["model"]["vocab"]
            preset = name if Path(name).is_dir() else f"hf://{name}"
            self._model = keras_hub.models.CausalLM.from_preset(preset, preprocessor=None)
            full_stop = pieces["."]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"is not a usable causal model: {error}", name) from error
        spellings = defaultdict(list)
        for piece in sorted(pieces, key=pieces.get):
            if word := _WHOLE_WORD.fullmatch(piece):
                spellings[word[1].lower()].append(pieces[piece])
        self.vocabulary = Vocabulary([PAD_TOKEN, UNKNOWN_TOKEN, *spellings])
        tokens = [[full_stop], [full_stop], *spellings.values()]
        # A word is as likely as its likelier spelling, and is fed back in its commoner one.
        self._common, self._rare = (np.array([ids[end] for ids in tokens]) for end in (0, -1))

    def start(self, rows: int) -> np.ndarray:
        config = self._model.backbone.get_config()
        heads = config.get("num_heads") or config["num_query_heads"]
        cached = config.get("num_key_value_heads", heads)
        shape = (config["num_layers"], 2, MAX_WORDS, cached, config["hidden_dim"] // heads)
        return np.zeros((rows, *shape), np.float32)

    def __call__(
        self, state: np.ndarray, previous: np.ndarray, position: int
    ) -> tuple[np.ndarray, np.ndarray]:
        tokens = ops.convert_to_tensor(self._common[previous, None], "int32")
        logits, _, cache = self._model.call_with_cache(
            tokens, ops.convert_to_tensor(state), position
        )
        logits = ops.convert_to_numpy(logits)[:, 0]
        logits = np.ascontiguousarray(np.maximum(logits[:, self._common], logits[:, self._rare]))
        ones = np.ones(logits.shape[1], np.float32)
        return word_weights(logits, ones, 0 * ones), ops.convert_to_numpy(cache)
