"""From a Hugging Face model's files to a folder that `CausalModel` opens."""

import json
import math
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, in which most checkpoints are stored)
import numpy as np
from safetensors import SafetensorError, safe_open

from keras_steg.causal import layout
from keras_steg.causal.checkpoints import Checkpoint, Layer, Weights, read_checkpoint
from keras_steg.causal.graph import Function, TFLiteFile
from keras_steg.errors import InputError, UnsupportedError
from keras_steg.files import write_json

# A TFLite file holds 2 GiB, and a weight takes a byte.
_MOST_WEIGHTS = 1_900_000_000


def convert(files: Mapping[str, Path], out: Path) -> None:
    """Fill the folder `out`, given the path of each of `layout.SOURCE_FILES`."""
    try:
        config = json.loads(files[layout.SOURCE_CONFIG].read_bytes())
        checkpoint = read_checkpoint(config, _weights_of(files[layout.SOURCE_WEIGHTS]))
        (out / layout.NETWORK).write_bytes(_network(checkpoint).to_bytes())
    except InputError:
        raise
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"is not a usable causal model ({error!r})") from error
    np.save(out / layout.EMBEDDINGS, checkpoint.embeddings)
    if checkpoint.positions is not None:
        np.save(out / layout.POSITIONS, checkpoint.positions)
    shutil.copyfile(files[layout.TOKENIZER], out / layout.TOKENIZER)
    header = {"format_version": layout.FORMAT_VERSION, "shape": asdict(checkpoint.shape)}
    write_json(out / layout.HEADER, header)


def _weights_of(path: Path) -> Weights:
    """The file is opened anew for each array, so that what was read does not stay in memory."""
    with safe_open(path, "numpy") as stored:
        names = {_short(name): name for name in stored.keys()}  # noqa: SIM118
        count = sum(math.prod(stored.get_slice(name).get_shape()) for name in names.values())
    if count > _MOST_WEIGHTS:
        raise UnsupportedError(f"has more than {_MOST_WEIGHTS:,} weights")

    def weights(name: str) -> np.ndarray:
        with safe_open(path, "numpy") as stored:
            return np.require(stored.get_tensor(names[name]), np.float32, "W")

    return weights


def _short(name: str) -> str:
    return name.removeprefix("transformer.").removeprefix("model.")


def _network(checkpoint: Checkpoint) -> TFLiteFile:
    """All but attention, which is the only step in which one token looks at another."""
    file, width = TFLiteFile(), checkpoint.embeddings.shape[1]
    for index, layer in enumerate(checkpoint.layers):
        before = Function(file, layout.before_attention(index))
        normed = before.unit_scale(before.input("stream", width), checkpoint.epsilon)
        before.returns(before.balanced_dense(normed, *layer.attend))
        _after_attention(Function(file, layout.after_attention(index)), layer, checkpoint.epsilon)
    head = Function(file, layout.HEAD)
    normed = head.unit_scale(head.input("stream", width), checkpoint.epsilon)
    # Softmax ignores what all tokens share, and without it the rest is rounded more finely.
    head.returns(head.softmax(head.balanced_dense(normed, *checkpoint.head.centred())))
    return file


def _after_attention(f: Function, layer: Layer, epsilon: float) -> None:
    width, attended_width = layer.merge.kernel.shape
    stream, attended = f.input("stream", width), f.input("attended", attended_width)
    stream = f.add(stream, f.balanced_dense(attended, *layer.merge))
    normed = f.unit_scale(stream, epsilon)
    hidden = f.balanced_dense(normed, *layer.expand)
    if layer.gate is None:
        hidden = f.gelu(hidden)
    else:
        hidden = f.multiply(hidden, f.silu(f.balanced_dense(normed, *layer.gate)))
    f.returns(f.add(stream, f.dense(hidden, *layer.contract)))
