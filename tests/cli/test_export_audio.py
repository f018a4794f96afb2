import json
import subprocess
import sys

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

import keras_steg
from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.containers.source import open_stream
from keras_steg.features.units import active_units


def units_of(examples, name):
    files = (open_stream(examples / "audio" / f"{kind}.m4a").parse() for kind in ("cover", "stego"))
    return np.array(
        [ARCHITECTURES[name].view(unit) for f in files for _, unit in active_units(f)], "f4"
    )


def run(path, batch):
    interpreter = Interpreter(str(path))
    assert not any("Flex" in op["op_name"] for op in interpreter._get_ops_details())
    return np.concatenate(
        [interpreter.get_signature_runner()(inputs=x[None])["output_0"] for x in batch]
    )


def test_larxnet_tflite_is_small_and_agrees_with_keras(network_alone, tmp_path, cli, examples):
    cli("export", "larxnet", out := tmp_path / "model.tflite", "--format", "tflite")
    out.unlink()  # the files beside it are protected as well
    assert "--force" in cli("export", "larxnet", out, status=1).stderr and not out.exists()
    cli("export", "larxnet", out, "--force")
    units = units_of(examples, "larxnet")
    wanted = keras_steg.load_pretrained("larxnet").predict(units, verbose=0)
    assert out.stat().st_size <= 740_000
    np.testing.assert_allclose(found := run(out, units), wanted, atol=1e-3)

    # For ten seconds the written rule comes to a mean and one threshold.
    stated = json.loads((tmp_path / "model.verdict.json").read_bytes())["thresholds"]
    result = keras_steg.scan(examples / "audio" / "cover.m4a", "larxnet")
    log_odds = np.clip(np.log(found[:18, 1] / found[:18, 0]), -10, 10)
    threshold = stated["by_false_alarm_rate"]["0.01"][stated["lengths"].index(450)]
    assert (result.score, result.threshold) == pytest.approx((log_odds.mean(), threshold), abs=1e-3)


def test_carrier_net_tflite_agrees_with_keras(tmp_path, cli, examples):
    cli("export", "carrier_net", tmp_path / "net.tflite", "--precision", "float32")
    units = units_of(examples, "carrier_net")
    odds = np.exp(run(tmp_path / "net.head.tflite", run(tmp_path / "net.tflite", units))[:, :6])
    wanted = keras_steg.load_pretrained("carrier_net").predict(units, verbose=0)
    np.testing.assert_allclose(odds[:, 0] / odds.sum(axis=1), wanted[:, 0], atol=1e-3)


SERVE = """
import sys
sys.modules["keras_steg"] = None
import numpy as np, tensorflow as tf
for path in sys.argv[1:]:
    model = tf.saved_model.load(path)
    np.save(path + "-out", model.serve(np.load(path + "-in.npy")))
"""


def test_saved_models_serve_without_the_package(tmp_path, cli, examples):
    names = ["larxnet", "carrier_net"]
    for name in names:
        cli("export", name, tmp_path / name, "--format", "saved-model")
        again = cli("export", name, tmp_path / name, "--format", "saved-model", status=1)
        assert "--force" in again.stderr
        np.save(tmp_path / f"{name}-in", units_of(examples, name)[::12])
    subprocess.run([sys.executable, "-c", SERVE, *names], cwd=tmp_path, check=True)
    for name in names:
        wanted = keras_steg.load_pretrained(name).predict(
            np.load(tmp_path / f"{name}-in.npy"), verbose=0
        )
        np.testing.assert_allclose(np.load(tmp_path / f"{name}-out.npy"), wanted, atol=1e-4)
        assert (tmp_path / name / "verdict.json").exists()
