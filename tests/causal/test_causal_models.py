"""Conversion and the cache, against the architectures written out in plain NumPy."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from keras_steg.causal.model import Memory
from keras_steg.causal.ranks import BANDS, ranks_of
from keras_steg.causal.store import converted, open_model
from keras_steg.errors import InputError


def softmax(x):
    return (e := np.exp(x - x.max(-1, keepdims=True))) / e.sum(-1, keepdims=True)


def attention(q, k, v):
    """Each is (heads, tokens, width)."""
    future = np.triu(np.full((q.shape[1],) * 2, -np.inf), 1)
    out = softmax(q @ k.swapaxes(1, 2) / np.sqrt(q.shape[2]) + future) @ v
    return out.swapaxes(0, 1).reshape(q.shape[1], -1)


def heads(x):
    return x.reshape(len(x), -1, 8).swapaxes(0, 1)


def plain_gpt2(w, ids):
    def norm(x, name):
        standard = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return standard * w[f"transformer.{name}.weight"] + w[f"transformer.{name}.bias"]

    def dense(x, name):
        return x @ w[f"transformer.{name}.weight"] + w[f"transformer.{name}.bias"]

    x = w["transformer.wte.weight"][ids] + w["transformer.wpe.weight"][: len(ids)]
    for h in ("h.0", "h.1"):
        parts = np.split(dense(norm(x, f"{h}.ln_1"), f"{h}.attn.c_attn"), 3, axis=1)
        x = x + dense(attention(*map(heads, parts)), f"{h}.attn.c_proj")
        u = dense(norm(x, f"{h}.ln_2"), f"{h}.mlp.c_fc")
        x = x + dense(u / 2 * (1 + np.tanh(0.797885 * (u + 0.044715 * u**3))), f"{h}.mlp.c_proj")
    return softmax(norm(x, "ln_f") @ w["lm_head.weight"].T)


def plain_llama(w, ids):
    def norm(x, name):
        return x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-5) * w[f"model.{name}.weight"]

    def dense(x, name):
        return x @ w[f"model.{name}.weight"].T

    def turned(x):
        angles = np.outer(np.arange(len(ids)), 100.0 ** -(np.arange(4) / 4))
        z = (x[..., :4] + 1j * x[..., 4:]) * np.exp(1j * angles)
        return np.concatenate([z.real, z.imag], -1)

    x = w["model.embed_tokens.weight"][ids]
    for h in ("layers.0", "layers.1"):
        n = norm(x, f"{h}.input_layernorm")
        q, k, v = (heads(dense(n, f"{h}.self_attn.{part}_proj")) for part in "qkv")
        attended = attention(turned(q), turned(k).repeat(2, 0), v.repeat(2, 0))
        x = x + dense(attended, f"{h}.self_attn.o_proj")
        n = norm(x, f"{h}.post_attention_layernorm")
        gate, up = dense(n, f"{h}.mlp.gate_proj"), dense(n, f"{h}.mlp.up_proj")
        x = x + dense(gate / (1 + np.exp(-gate)) * up, f"{h}.mlp.down_proj")
    return softmax(dense(norm(x, "norm"), "embed_tokens"))


@pytest.mark.parametrize(("family", "plain"), [("gpt2", plain_gpt2), ("llama", plain_llama)])
def test_a_converted_model_agrees_with_its_source(tiny, family, plain):
    model, ids = open_model(str(tiny[family])), np.random.default_rng(0).integers(0, 600, 40)
    weights = load_file(tiny[family] / "model.safetensors")
    expected = plain({name: w.astype(float) for name, w in weights.items()}, ids)
    memory = Memory(model.shape, 1, len(ids))
    states = [model.states(part[None], memory)[0] for part in np.split(ids, [25, 26])]
    found = model.probabilities(np.concatenate(states))
    assert np.abs(found - expected).sum(axis=1).mean() < 0.1
    assert np.abs(found - np.roll(expected, 1, axis=0)).sum(axis=1).mean() > 1


def test_ranks_and_masses_are_those_of_a_full_sort():
    probabilities = np.random.default_rng(0).dirichlet(np.ones(500), 200).astype(np.float32)
    order = np.argsort(-probabilities, axis=1)
    ranks = ranks_of(probabilities, order[np.arange(200), np.arange(200)])
    assert ranks.band.tolist() == [sum(rank >= first for first in BANDS) - 1 for rank in range(200)]
    masses = np.add.reduceat(np.take_along_axis(probabilities, order, 1), BANDS, axis=1)
    np.testing.assert_allclose(np.exp(ranks.log_masses), masses, rtol=1e-4)


def test_download_converts_once_and_its_folder_can_be_copied(cli, tiny, tmp_path, cache):
    folder = Path(cli("download", tiny["gpt2"]).stdout.strip())
    written = (folder / "model.tflite").stat().st_mtime_ns
    assert cache in folder.parents and converted(f"hf:{tiny['gpt2']}") == folder
    assert (folder / "model.tflite").stat().st_mtime_ns == written
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert open_model(str(copy)).encode("the") == open_model(str(folder)).encode("the")
    (copy / "model.tflite").write_bytes(b"cut")
    assert "is damaged" in cli("download", copy, status=1).stderr


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", json.dumps({"model_type": "bert"}), "is a bert model"),
        ("config.json", "[", "not a usable causal model"),
        ("model.safetensors", "cut", "not a usable causal model"),
        ("tokenizer.json", None, "has no tokenizer.json"),
    ],
)
def test_an_unusable_folder_is_named_with_the_cause(tiny, tmp_path, file, content, cause):
    folder = shutil.copytree(tiny["gpt2"], tmp_path / "model")
    if content is None:
        (folder / file).unlink()
    else:
        (folder / file).write_text(content)
    with pytest.raises(InputError, match=cause) as error:
        open_model(str(folder))
    assert error.value.path == str(folder)


def scan_in_new_process(path, **variables):
    code = (
        "import json, sys, keras_steg; result = keras_steg.scan(sys.argv[1]); "
        "heavy = {'tensorflow', 'keras', 'huggingface_hub'} & set(sys.modules); "
        "print(json.dumps([result.verdict, result.checks, result.unchecked, list(heavy)]))"
    )
    command = [sys.executable, "-c", code, str(path)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)
    return json.loads(done.stdout)


def test_a_scan_with_a_cached_reader_imports_nothing_heavy(tiny, examples):
    reader = str(converted(str(tiny["gpt2"])))
    _, checks, _, heavy = scan_in_new_process(examples / "text/stego.txt", KERAS_STEG_READER=reader)
    assert "ranks" in checks and not heavy


def test_offline_without_the_reader_the_other_checks_run(examples, tmp_path):
    verdict, checks, (unchecked,), _ = scan_in_new_process(
        examples / "text/stego.txt",
        KERAS_STEG_READER="",
        HF_HUB_OFFLINE="1",
        HF_HUB_CACHE=str(tmp_path),
    )
    assert (verdict, checks) == ("stego", ["network", "characters", "passages"])
    assert unchecked["check"] == "ranks" and "HF_HUB_OFFLINE" in unchecked["reason"]
