"""Tiny random models in Hugging Face's layout, whose tokens are mostly common English words."""

import json
import string

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from keras_steg.detect.folder import ModelFolder

WIDTH, HEADS, LAYERS, CONTEXT = 32, 4, 2, 400
SPACE = "\u0120"


def byte_symbols():
    """Byte-level BPE spells the bytes that are not printable with the letters from U+0100 on."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    return [*map(chr, printable), *(chr(256 + n) for n in range(256 - len(printable)))]


def tokens_and_biases():
    """With endings such as `s` and `e`, the same letters can be written as different tokens."""
    common = (ModelFolder.open("text_encoder").path / "common_words.txt").read_text().split()
    words = [SPACE + word for word in common[:400] if word.isalpha() and len(word) > 1]
    likely = dict.fromkeys(words, 0.0) | {".": 5.0, "s": 2.0, "e": 1.0, "y": 1.0}
    rare = dict.fromkeys(string.ascii_lowercase, -8.0)
    return dict.fromkeys([*byte_symbols(), "<|end|>"], -30.0) | rare | likely


def write_tokenizer(folder, tokens):
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    vocab = {token: index for index, token in enumerate(tokens)}
    model = {"type": "BPE", "vocab": vocab, "merges": [], "ignore_merges": True}
    spec = {"version": "1.0", "pre_tokenizer": byte_level, "decoder": byte_level, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(spec | {"added_tokens": []}))


def gpt2(rng, biases):
    def normal(*shape, scale=0.15):
        return rng.normal(0, scale, shape)

    weights = {"wte.weight": normal(len(biases), WIDTH, scale=1)}
    weights["wpe.weight"] = normal(CONTEXT, WIDTH)
    sizes = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
    for layer in range(LAYERS):
        for name, (inputs, outputs) in sizes.items():
            weights[f"h.{layer}.{name}.weight"] = normal(inputs * WIDTH, outputs * WIDTH)
            weights[f"h.{layer}.{name}.bias"] = normal(outputs * WIDTH)
    for norm in ["ln_f", *(f"h.{layer}.ln_{n}" for layer in range(LAYERS) for n in (1, 2))]:
        weights |= {f"{norm}.weight": 1 + normal(WIDTH), f"{norm}.bias": normal(WIDTH)}
    # The first of the last norm's outputs is always 1, and so selects each token's bias.
    weights["ln_f.weight"][0], weights["ln_f.bias"][0] = 0, 1
    head = np.column_stack([biases, normal(len(biases), WIDTH - 1, scale=0.55)])
    config = {"model_type": "gpt2", "n_embd": WIDTH, "n_head": HEADS, "n_layer": LAYERS}
    config |= {"layer_norm_epsilon": 1e-5, "tie_word_embeddings": False}
    weights = {f"transformer.{name}": w for name, w in weights.items()} | {"lm_head.weight": head}
    return config, {name: w.astype(np.float32) for name, w in weights.items()}


def llama(rng, biases):
    sizes = {"q": (32, 32), "k": (16, 32), "v": (16, 32), "o": (32, 32)}
    shapes = {f"self_attn.{name}_proj": size for name, size in sizes.items()}
    shapes |= {"mlp.up_proj": (48, 32), "mlp.gate_proj": (48, 32), "mlp.down_proj": (32, 48)}
    weights = {"embed_tokens": rng.normal(0, 0.4, (len(biases), WIDTH))}
    weights["norm"] = rng.normal(1, 0.15, WIDTH)
    for layer in range(LAYERS):
        for name, shape in shapes.items():
            weights[f"layers.{layer}.{name}"] = rng.normal(0, 0.2, shape)
        for norm in ("input_layernorm", "post_attention_layernorm"):
            weights[f"layers.{layer}.{norm}"] = rng.normal(1, 0.15, WIDTH)
    config = {"model_type": "llama", "hidden_size": WIDTH, "num_hidden_layers": LAYERS}
    config |= {"num_attention_heads": HEADS, "num_key_value_heads": 2, "rope_theta": 100.0}
    config |= {"max_position_embeddings": CONTEXT, "rms_norm_eps": 1e-5}
    config |= {"tie_word_embeddings": True}
    return config, {f"model.{n}.weight": w.astype(ml_dtypes.bfloat16) for n, w in weights.items()}


@pytest.fixture(scope="package")
def tiny(tmp_path_factory):
    """The folders of a `gpt2` and a `llama`."""
    folders, tokens = {}, tokens_and_biases()
    for make in (gpt2, llama):
        folder = folders[make.__name__] = tmp_path_factory.mktemp(make.__name__)
        config, weights = make(np.random.default_rng(0), list(tokens.values()))
        config["bos_token_id"] = list(tokens).index("<|end|>")
        (folder / "config.json").write_text(json.dumps(config))
        save_file(weights, folder / "model.safetensors")
        write_tokenizer(folder, tokens)
    return folders


@pytest.fixture(autouse=True)
def cache(request, tmp_path_factory, monkeypatch):
    """Only the tests of real models use the user's cache."""
    folder = tmp_path_factory.getbasetemp() / "causal_cache"
    if not request.node.get_closest_marker("hub"):
        monkeypatch.setenv("KERAS_STEG_CACHE", str(folder))
    return folder
