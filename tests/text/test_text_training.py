"""From a corpus to exported files, through the commands, at a tiny size."""

import json
import subprocess
import sys

import keras
import numpy as np
import pytest

import keras_steg
from keras_steg.data.text_sets import make_text_set
from keras_steg.data.text_vectors import read_vectors
from keras_steg.detect.runtime import Runtime
from keras_steg.errors import InputError
from keras_steg.models.language_model import among_candidates, build_language_model
from keras_steg.models.text_encoder import Encoder
from keras_steg.text.language_model import LanguageModel
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training.text_export import tflite
from keras_steg.training.text_language_model import draw_candidates

IDS = np.array([[5, 9, 2, 7, 3], [4, 8, 0, 0, 0], [0, 0, 0, 0, 0]], np.int32)


def predictions(model):
    return keras.ops.convert_to_numpy(model(IDS))


@pytest.fixture(scope="module")
def data(documents, language_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "set"
    sizes = {"train": 400, "validation": 40, "test": 40}
    make_text_set(documents, language_model, folder, "vlc", 2, sizes)
    return folder


@pytest.fixture(scope="module")
def trained(cli, data):
    sizes = ("--set", "embedding_width=16", "--set", "units=8", "--set", "filters=8")
    out = data.with_name("model")
    cli(
        "train",
        "bilstm_sdc",
        "--data",
        data,
        "--out",
        out,
        "--epochs",
        5,
        "--batch-size",
        16,
        *sizes,
    )
    return out


def test_a_trained_model_evaluates_and_scans(cli, data, trained):
    assert json.loads(cli("evaluate", trained, "--data", data, "--json").stdout)["accuracy"] > 0.85
    cover, stego = (data / "test" / f"{name}.txt" for name in ("cover", "stego"))
    own = json.loads(cli("evaluate", trained, "--cover", cover, "--stego", stego, "--json").stdout)
    assert own["accuracy"] > 0.85
    assert [keras_steg.scan(path, trained).verdict for path in (cover, stego)] == ["clean", "stego"]


def test_the_tflite_export_matches_keras_and_states_its_input(cli, trained, tmp_path):
    cli("export", trained, tmp_path / "m.tflite", "--format", "tflite")
    expected = predictions(keras_steg.load_pretrained(trained))
    np.testing.assert_allclose(Runtime(tmp_path / "m.tflite")(IDS), expected, atol=5e-3)
    described = json.loads((tmp_path / "m.verdict.json").read_text())
    assert described["normalisation"]["steps"] and "counted from 0" in described["tokens"]
    for vector in described["test"]["strings"]:
        assert keras_steg.load_preprocessor(trained)(vector["text"]).tolist() == [vector["ids"]]
    assert (tmp_path / "m.vocabulary.txt").read_text().startswith("[PAD]\n[UNK]\n")


def test_the_saved_model_serves_without_the_package(cli, trained, tmp_path):
    cli("export", trained, tmp_path / "m", "--format", "saved-model")
    script = (
        "import sys; sys.modules['keras_steg'] = None; import tensorflow as tf;"
        "model = tf.saved_model.load(sys.argv[1]);"
        f"print(model.serve({IDS.tolist()}).numpy().tolist())"
    )
    served = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "m"], capture_output=True, check=True
    )
    expected = predictions(keras_steg.load_pretrained(trained))
    np.testing.assert_allclose(json.loads(served.stdout), expected, atol=1e-5)


def test_the_language_model_learns(cli, news, tmp_path):
    cli(
        "train-lm",
        news,
        "--out",
        tmp_path / "lm",
        "--vocab-size",
        2000,
        "--units",
        16,
        "--depth",
        1,
        "--epochs",
        1,
    )
    assert len(LanguageModel.load(tmp_path / "lm").vocabulary) == 2000
    assert (
        10 < json.loads((tmp_path / "lm" / "language_model.json").read_text())["perplexity"] < 600
    )


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_glove_and_word2vec_files(tmp_path, header):
    (tmp_path / "v.txt").write_text(f"{header}The 1 2\nthe 3 4\nzebra 5 6\n")
    vocabulary = Vocabulary(["[PAD]", "[UNK]", "the"])
    assert {w: v.tolist() for w, v in read_vectors(tmp_path / "v.txt", vocabulary, 2).items()} == {
        "the": [1, 2]
    }
    with pytest.raises(InputError, match="embedding_width=2"):
        read_vectors(tmp_path / "v.txt", vocabulary, 300)


def test_a_bert_checkpoint_fills_the_encoder_and_exports(tmp_path):
    safetensors = pytest.importorskip("safetensors.numpy")
    from keras_steg.layers.encoder_block import PARTS

    pieces = ["[PAD]", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "!", *"abcdefg"]
    shapes = {"intermediate.dense": (32, 8), "output.dense": (8, 32)}
    shapes = {f"encoder.layer.0.{p}": (8,) if "Norm" in p else shapes.get(p, (8, 8)) for p in PARTS}
    shapes |= {"embeddings.LayerNorm": (8,), "embeddings.word_embeddings": (len(pieces), 8)}
    shapes |= {
        "embeddings.position_embeddings": (512, 8),
        "embeddings.token_type_embeddings": (2, 8),
    }
    rng, tensors = np.random.default_rng(0), {}
    for name, shape in shapes.items():
        tensors[f"bert.{name}.weight"] = rng.normal(size=shape).astype("float32")
        tensors[f"bert.{name}.bias"] = rng.normal(size=shape[0]).astype("float32")
    safetensors.save_file(tensors, tmp_path / "model.safetensors")
    (tmp_path / "vocab.txt").write_text("\n".join(pieces))
    config = {
        "model_type": "bert",
        "num_hidden_layers": 1,
        "hidden_size": 8,
        "num_attention_heads": 2,
    }
    (tmp_path / "config.json").write_text(json.dumps(config))

    encoder = Encoder.load(str(tmp_path))
    model = keras_steg.build_text_encoder(**encoder.arguments)
    encoder.fill(model)
    assert encoder.vocabulary.encode(["b"]) == [2, 5, 3]
    table = model.get_layer("embedding").get_weights()[0]
    assert np.array_equal(table[5], tensors["bert.embeddings.word_embeddings.weight"][7])
    model.get_layer("classes").kernel.assign(rng.normal(0, 0.3, (8, 2)))
    (tmp_path / "m.tflite").write_bytes(tflite(model, "int8"))
    np.testing.assert_allclose(Runtime(tmp_path / "m.tflite")(IDS), predictions(model), atol=0.02)


@pytest.mark.hub
def test_the_manuals_encoder_loads():
    encoder = Encoder.load("sentence-transformers/all-MiniLM-L6-v2")
    encoder.fill(keras_steg.build_text_encoder(**encoder.arguments))
    assert len(encoder.vocabulary.encode(["dont", "go", "zoe"])) > 4


def test_candidates_hold_the_targets_and_estimate_the_softmaxs_sum():
    rng = np.random.default_rng(0)
    popularity, terms = 1 / np.arange(1, 3001) ** 0.75, rng.random(3000)
    targets, sums = rng.integers(3000, size=(8, 30)), []
    for _ in range(400):
        chosen, offsets = draw_candidates(targets, popularity, 200, rng)
        assert np.array_equal(chosen[chosen.searchsorted(targets)], targets) and len(chosen) < 300
        sums.append(terms[chosen] @ np.exp(offsets))
    assert np.mean(sums) == pytest.approx(terms.sum(), rel=0.03)


def test_the_candidates_logits_are_the_whole_models():
    model, chosen = build_language_model(10, 4, 1), np.array([0, 3, 7], np.int32)
    offsets = np.array([0, 1, 2], np.float32)
    found = keras.ops.convert_to_numpy(among_candidates(model)([IDS, chosen, offsets]))
    assert found == pytest.approx(predictions(model)[..., chosen] + offsets, abs=1e-6)
