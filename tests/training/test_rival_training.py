"""The rivals through `train`, and MS-TL's teaching."""

import json
import shutil

import keras
import numpy as np
import pytest

import keras_steg
from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.containers.encode import write_wav
from keras_steg.containers.source import open_stream
from keras_steg.data.audio_set import make_audio_set, set_pairs
from keras_steg.data.steps import steps_of
from keras_steg.data.text_batches import LengthBatches, TokenRows
from keras_steg.detect.runtime import Runtime
from keras_steg.models import teacher as teachers
from keras_steg.training.convert import to_tflite
from keras_steg.training.distil import Lessons, distil, distillation_loss
from keras_steg.training.predict import in_keras
from keras_steg.training.task import Source
from keras_steg.training.text import TextTask, read_splits
from keras_steg.training.text_export import tflite

WORDS = "red green blue black white brown cats dogs birds fish sleep run swim fly eat".split()  # noqa: SIM905
NARROW = {"embedding_width": 8, "units": 4, "filters": 4}


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """Only the stego sentences have fish."""
    folder, rng = tmp_path_factory.mktemp("texts"), np.random.default_rng(0)
    others = [word for word in WORDS if word != "fish"]
    for name, last in (("cover", "birds"), ("stego", "fish")):
        lines = (" ".join([*rng.choice(others, 5), last]) + "." for _ in range(160))
        (folder / f"{name}.txt").write_text("\n".join(lines))
    return Source(cover=folder / "cover.txt", stego=folder / "stego.txt")


def test_features_are_solved_into_a_folder_that_scans(cli, music, tmp_path):
    for seed in range(5):
        write_wav(tmp_path / f"{seed}.wav", music(seed, 1.8), 44100)
    data, out = tmp_path / "set", tmp_path / "model"
    make_audio_set(tmp_path, data, schemes=["hcm"], rates=[1.0])
    cli("train", "jpbc", "--data", data, "--out", out, "--epochs", 25, "--set", "learners=9")
    assert json.loads(cli("evaluate", out, "--data", data, "--json").stdout)["auc"] > 0.9
    pair = set_pairs(data)["test"][0]
    lines = cli("scan", pair.cover, pair.stego, "--model", out, "--json").stdout.splitlines()
    cover, stego = (json.loads(line)["score"] for line in lines)
    assert cover < stego


@pytest.mark.parametrize(
    ("name", "arguments"), [("spec_resnet", {"depth": 1}), ("wasdn", {"filters": 1, "units": 8})]
)
def test_audio_networks_convert_for_scan(name, arguments, cover, tmp_path):
    model = getattr(keras_steg, f"build_{name}")(**arguments)
    unit = ARCHITECTURES[name].view(open_stream(cover).parse(0, 25))[None]
    (tmp_path / "model.tflite").write_bytes(to_tflite(model, unit.shape))
    np.testing.assert_allclose(Runtime(tmp_path / "model.tflite")(unit), model(unit), atol=1e-4)


def test_the_most_involved_text_rival_converts_for_scan(tmp_path):
    model = keras_steg.build_r_bilstm_c(12, **NARROW)
    rng = np.random.default_rng(0)
    model.set_weights([rng.normal(0, 0.3, weight.shape) for weight in model.weights])
    ids = np.array([[5, 9, 2, 7], [4, 8, 0, 0]], np.int32)
    (tmp_path / "model.tflite").write_bytes(tflite(model, "float16"))
    np.testing.assert_allclose(Runtime(tmp_path / "model.tflite")(ids), model(ids), atol=5e-3)


def test_epochs_of_steps_run_on_through_the_passes():
    rows = TokenRows([[k + 1] * (1 + k % 3) for k in range(12)])
    epochs = [steps_of(lambda n: LengthBatches(rows, None, 4, (0, n)), k, 2) for k in (0, 2, 4)]
    seen = [word for epoch in epochs for k in (0, 1) for word in epoch[k][0][:, 0]]
    assert sorted(seen[:12]) == sorted(seen[12:]) == list(range(1, 13))
    assert seen[:12] != seen[12:]


def test_the_distillation_loss_is_hintons():
    def softmax(log_odds):
        return np.array([1, np.exp(log_odds)]) / (1 + np.exp(log_odds))

    expected = sum(
        -0.95 * 4 * softmax(3 / 2) @ np.log(softmax(student / 2))
        - 0.05 * np.log(softmax(student)[0])
        for student in (0.5, -1.0)
    )
    found = distillation_loss(np.array([[0.0, 3.0]], "f4"), np.array([[0.5, -1.0]], "f4"))
    np.testing.assert_allclose(found, [expected], rtol=1e-5)


def test_students_follow_the_teacher_who_is_asked_once(texts, tmp_path):
    """This teacher is wrong about every sentence, so its students must be too."""
    keras.utils.set_random_seed(0)
    task, asked = TextTask(read_splits(texts, 0), 0, batch_size=4), []

    def contrarian():
        table = keras.layers.Embedding(3, 2, weights=np.array([[0, 0], [-4, 4], [4, -4]]))
        parts = [keras.Input((None,), dtype="int32"), table, keras.layers.GlobalAveragePooling1D()]
        asked.append(keras.Sequential([*parts, keras.layers.Softmax()]))
        return teachers.Teacher(asked[-1], lambda lines: [[1 + ("fish" in t)] for t in lines])

    model = keras_steg.build_ms_tl(len(task.vocabulary), **NARROW)
    assert distil(model, task, Lessons(contrarian, 1, 3), tmp_path) == 0
    scores = task.scores(in_keras(model), "test")
    assert np.mean((scores.probabilities > 0.5) == scores.labels) < 0.1
    shutil.rmtree(tmp_path / "teacher")
    distil(model, task, Lessons(contrarian, 1, 3), tmp_path)
    assert len(asked) == 1


@pytest.mark.hub
def test_a_keras_hub_teacher_ignores_padding(tmp_path):
    hub = pytest.importorskip("keras_hub", exc_type=ImportError)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", "cat", "fish"]
    hub.models.BertBackbone(len(pieces), 1, 1, 8, 8, max_sequence_length=8).save_to_preset(tmp_path)
    hub.models.BertTokenizer(pieces).save_to_preset(tmp_path)
    teacher = teachers.load_teacher(str(tmp_path))
    assert teacher.encode(["cats fish", "dog"]) == [[2, 6, 5, 7, 3], [2, 1, 3]]
    alone, padded = (teacher.model(np.array([row])) for row in ([2, 6, 3], [2, 6, 3, 0, 0]))
    np.testing.assert_allclose(alone, padded, atol=1e-6)


def test_a_teacher_needs_the_extra_and_an_ms_tl(cli, texts, tmp_path, monkeypatch):
    monkeypatch.setattr(teachers, "find_spec", lambda name: None)
    data = "--cover", texts.cover, "--stego", texts.stego, "--out", tmp_path / "model"
    assert "keras-steg[hub]" in cli("train", "ms_tl", *data, status=1).stderr
    assert "only a new ms_tl" in cli("train", "ls_cnn", *data, "--teacher", "x", status=1).stderr


def test_train_fine_tunes_taught_students_gently(texts, tmp_path, monkeypatch):
    def teacher(preset):
        model = keras_steg.build_text_encoder(3, width=8, depth=1, heads=1)
        return teachers.Teacher(model, lambda lines: [[1, 1 + ("fish" in t)] for t in lines])

    monkeypatch.setattr("keras_steg.training.train.load_teacher", teacher)
    data = {"cover": texts.cover, "stego": texts.stego}
    out = keras_steg.train("ms_tl", tmp_path / "m", epochs=1, arguments=NARROW, **data)
    (row,) = json.loads((out / "config.json").read_bytes())["training"]["history"]
    assert row["learning_rate"] == pytest.approx(5e-5)
