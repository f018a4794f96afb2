"""GPT-2 and Llama checkpoints in one form: dense layers around a stream, with plain RMS norms.

A norm's gain and bias are folded into the dense layers that read it. GPT-2's norms also subtract
the mean, which is instead taken out of all that is written to the stream.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from keras_steg.errors import UnsupportedError

Weights = Callable[[str], np.ndarray]


class Dense(NamedTuple):
    """`kernel` is (outputs, inputs). Its methods change it in place, to spare memory."""

    kernel: np.ndarray
    bias: np.ndarray

    def after_norm(self, gain: np.ndarray, shift: np.ndarray | None = None) -> "Dense":
        bias = self.bias if shift is None else self.bias + self.kernel @ shift
        return Dense(np.multiply(self.kernel, gain, out=self.kernel), bias)

    def centred(self) -> "Dense":
        """With outputs that sum to zero."""
        kernel = np.subtract(self.kernel, self.kernel.mean(axis=0), out=self.kernel)
        return Dense(kernel, self.bias - self.bias.mean())


class Layer(NamedTuple):
    """`attend` gives queries, keys and values. A `gate` makes it SwiGLU, and else it is GELU."""

    attend: Dense
    merge: Dense
    expand: Dense
    gate: Dense | None
    contract: Dense


@dataclass(frozen=True)
class Shape:
    """What running a converted model needs to know. Without `rope_theta` positions are learned."""

    layers: int
    heads: int
    key_heads: int
    head_width: int
    context: int
    first_token: int
    rope_theta: float | None = None


@dataclass(frozen=True)
class Checkpoint:
    shape: Shape
    epsilon: float
    embeddings: np.ndarray
    positions: np.ndarray | None
    layers: Iterator[Layer]
    head: Dense


def _unbiased(kernel: np.ndarray) -> Dense:
    return Dense(kernel, np.zeros(len(kernel), np.float32))


def _gpt2(config: Mapping[str, Any], weights: Weights) -> Checkpoint:
    def dense(name: str) -> Dense:
        return Dense(weights(f"{name}.weight").T, weights(f"{name}.bias"))

    def normed(layer: Dense, norm: str) -> Dense:
        return layer.after_norm(weights(f"{norm}.weight"), weights(f"{norm}.bias"))

    def layer(name: str) -> Layer:
        return Layer(
            attend=normed(dense(f"{name}.attn.c_attn"), f"{name}.ln_1"),
            merge=dense(f"{name}.attn.c_proj").centred(),
            expand=normed(dense(f"{name}.mlp.c_fc"), f"{name}.ln_2"),
            gate=None,
            contract=dense(f"{name}.mlp.c_proj").centred(),
        )

    _require(config, activation_function="gelu_new", scale_attn_by_inverse_layer_idx=False)
    heads, words, places = config["n_head"], weights("wte.weight"), weights("wpe.weight")
    shape = Shape(
        layers=config["n_layer"],
        heads=heads,
        key_heads=heads,
        head_width=config["n_embd"] // heads,
        context=len(places),
        first_token=config["bos_token_id"],
    )
    tied = config.get("tie_word_embeddings", True)
    return Checkpoint(
        shape,
        config["layer_norm_epsilon"],
        embeddings=(words - words.mean(axis=1, keepdims=True)).astype(np.float16),
        positions=places - places.mean(axis=1, keepdims=True),
        layers=(layer(f"h.{index}") for index in range(shape.layers)),
        head=normed(_unbiased(words if tied else weights("lm_head.weight")), "ln_f"),
    )


def _llama(config: Mapping[str, Any], weights: Weights) -> Checkpoint:
    def dense(*names: str) -> Dense:
        return _unbiased(np.concatenate([weights(f"{name}.weight") for name in names]))

    def layer(name: str) -> Layer:
        first_gain = weights(f"{name}.input_layernorm.weight")
        second_gain = weights(f"{name}.post_attention_layernorm.weight")
        projections = (f"{name}.self_attn.{part}_proj" for part in "qkv")
        return Layer(
            attend=dense(*projections).after_norm(first_gain),
            merge=dense(f"{name}.self_attn.o_proj"),
            expand=dense(f"{name}.mlp.up_proj").after_norm(second_gain),
            gate=dense(f"{name}.mlp.gate_proj").after_norm(second_gain),
            contract=dense(f"{name}.mlp.down_proj"),
        )

    _require(config, hidden_act="silu", attention_bias=False, mlp_bias=False, rope_scaling=None)
    rope = config.get("rope_parameters") or config
    _require(rope, rope_type="default")
    heads = config["num_attention_heads"]
    shape = Shape(
        layers=config["num_hidden_layers"],
        heads=heads,
        key_heads=config.get("num_key_value_heads") or heads,
        head_width=config.get("head_dim") or config["hidden_size"] // heads,
        context=config["max_position_embeddings"],
        first_token=config["bos_token_id"],
        rope_theta=rope.get("rope_theta", 10_000.0),
    )
    head = dense("embed_tokens" if config.get("tie_word_embeddings") else "lm_head")
    return Checkpoint(
        shape,
        config["rms_norm_eps"],
        embeddings=weights("embed_tokens.weight").astype(np.float16),
        positions=None,
        layers=(layer(f"layers.{index}") for index in range(shape.layers)),
        head=head.after_norm(weights("norm.weight")),
    )


def _require(config: Mapping[str, Any], **usual: Any) -> None:
    for key, value in usual.items():
        if config.get(key, value) != value:
            raise UnsupportedError(f"has `{key}` {config[key]}; only {value} is supported")


_FAMILIES = {"gpt2": _gpt2, "llama": _llama}


def read_checkpoint(config: Mapping[str, Any], weights: Weights) -> Checkpoint:
    """From a Hugging Face `config.json`, and a function that gives fresh float32 weights."""
    if (family := config.get("model_type")) not in _FAMILIES:
        raise UnsupportedError(f"is a {family} model; {' and '.join(_FAMILIES)} are supported")
    return _FAMILIES[family](config, weights)
