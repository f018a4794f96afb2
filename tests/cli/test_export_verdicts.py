"""From an export to a verdict, as an app would get there."""

import json
import subprocess
import sys

import numpy as np
import pytest

import keras_steg
from keras_steg.detect.audio_evidence import as_evidence
from keras_steg.detect.audio_windows import scorer_of
from keras_steg.detect.folder import ModelFolder
from keras_steg.training import vectors

APP = """
import sys
sys.modules["keras_steg"] = sys.modules["tensorflow"] = None
import numpy as np
from ai_edge_litert.interpreter import Interpreter

network, score = (Interpreter(name).get_signature_runner() for name in sys.argv[1:3])
for name in sys.argv[3:]:
    outputs = [network(inputs=unit[None])["output_0"] for unit in np.load(name)]
    found = score(outputs=np.concatenate(outputs))
    print(found["score"][0], found["thresholds"][1])
"""


@pytest.fixture(scope="module", params=["larxnet", "carrier_net"])
def exported(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    keras_steg.export(request.param, folder / "m.tflite")
    return request.param, folder, json.loads((folder / "m.verdict.json").read_bytes())


def test_litert_and_numpy_alone_give_both_example_verdicts(exported, examples):
    name, folder, _ = exported
    files = [examples / "audio" / f"{kind}.m4a" for kind in ("cover", "stego")]
    for file in files:
        np.save(folder / file.stem, keras_steg.load_preprocessor(name)(file))
    command = [sys.executable, "-c", APP, "m.tflite", "m.score.tflite", "cover.npy", "stego.npy"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    scores, thresholds = np.array(done.stdout.split(), float).reshape(2, 2).T
    assert list(scores > thresholds) == [False, True]
    assert scores == pytest.approx([keras_steg.scan(file, name).score for file in files], abs=0.01)


@pytest.mark.parametrize("count", [2, 4, 17, 18, 19, 23, 300, 5000])
def test_the_score_file_is_scans_rule_at_any_length(exported, count):
    name, folder, described = exported
    model, rng = ModelFolder.open(name), np.random.default_rng(count)
    outputs = rng.choice(np.array(described["test"]["file"]["outputs"], "float32"), count)
    if name == "larxnet":
        outputs = rng.dirichlet([0.5, 0.2], count).astype("float32")
    found = vectors.run((folder / "m.score.tflite").read_bytes(), outputs=outputs)
    evidence = as_evidence(outputs) if name == "larxnet" else outputs
    assert found["score"] == pytest.approx([scorer_of(model).search(evidence)[0]], abs=2e-3)
    wanted = [model.thresholds.at(25 * count, r) for r in described["score"]["false_alarm_rates"]]
    assert found["thresholds"] == pytest.approx(wanted, abs=1e-3)


def test_the_vectors_hold_without_xnnpack(exported):
    name, folder, described = exported
    file = described["test"]["file"]
    qmdct = np.fromfile(folder / file["qmdct"], "<i2").reshape(file["shape"])
    np.testing.assert_array_equal(keras_steg.read_qmdct(folder / file["audio"]), qmdct)
    units = keras_steg.load_preprocessor(name)(folder / file["audio"])
    outputs = vectors.unit_outputs((folder / "m.tflite").read_bytes(), units, xnnpack=False)
    np.testing.assert_allclose(outputs, file["outputs"], rtol=0, atol=file["outputs_tolerance"])
    found = vectors.run((folder / "m.score.tflite").read_bytes(), False, outputs=outputs)
    assert found["score"] == pytest.approx(file["score"], abs=file["score_tolerance"])
    assert file["score_tolerance"] < 0.1 * (file["score"][0] - file["thresholds"][1])
    assert all(version[0].isdigit() for version in described["oldest_runtime"].values())
