"""MS-TL's teacher: a BERT classifier from keras-hub, which the `hub` extra installs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import keras
from keras import ops

from keras_steg.errors import InputError

MOST_PIECES = 126


@dataclass(frozen=True)
class Teacher:
    """`model` maps token ids, where 0 pads, to two probabilities. `encode` makes those ids."""

    model: keras.Model
    encode: Callable[[Sequence[str]], list[list[int]]]


def require_hub() -> None:
    if not find_spec("keras_hub"):
        raise InputError(
            "MS-TL's teacher needs the hub extra: pip install 'keras-steg[hub]'. To do without, "
            "give `train` --teacher none, or give `reproduce` the other models with --model"
        )


def load_teacher(preset: str) -> Teacher:
    """A keras-hub BERT by its preset name, `hf://` address or folder, with a new output layer."""
    require_hub()
    try:
        from keras_hub.models import BertBackbone, BertTokenizer

        backbone, tokenizer = BertBackbone.from_preset(preset), BertTokenizer.from_preset(preset)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"cannot be loaded as a BERT teacher: {error}", preset) from error

    tokens = keras.Input((None,), dtype="int32", name="tokens")
    mask = ops.cast(ops.not_equal(tokens, 0), "int32")
    encoded = backbone({"token_ids": tokens, "padding_mask": mask, "segment_ids": 0 * mask})
    pooled = keras.layers.Dropout(0.1)(encoded["pooled_output"])
    outputs = keras.layers.Dense(2, "softmax", dtype="float32", name="classes")(pooled)

    def encode(texts: Sequence[str]) -> list[list[int]]:
        start, end = tokenizer.cls_token_id, tokenizer.sep_token_id
        return [[start, *map(int, row[:MOST_PIECES]), end] for row in tokenizer(list(texts))]

    return Teacher(keras.Model(tokens, outputs, name="teacher"), encode)
