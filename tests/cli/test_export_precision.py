import json
import shutil

import numpy as np
import pytest

from keras_steg import load_pretrained
from keras_steg.detect.folder import shipped, write_config
from keras_steg.detect.runtime import Runtime


@pytest.mark.parametrize(
    "model, precision, share",
    [
        ("larxnet", "float16", 0.6),
        ("larxnet", "int8", 0.45),
        ("carrier_net", "float16", 1.2),
        ("bilstm_sdc", "int8", 0.55),
        ("text_encoder", "int8", 1),
    ],
)
def test_an_export_is_small_and_gives_its_test_vector(tmp_path, cli, model, precision, share):
    done = cli("export", model, out := tmp_path / "m.tflite", "--precision", precision)
    assert "agrees with Keras" in done.stderr
    assert out.stat().st_size <= share * (shipped()[model] / "model.tflite").stat().st_size
    test = json.loads((tmp_path / "m.verdict.json").read_bytes())["test"]
    given = np.fromfile(tmp_path / test["input"], test["dtype"]).reshape(test["shape"])
    assert given.any() and Runtime(out)(given)[0] == pytest.approx(test["output"])


def test_an_export_that_differs_from_keras_is_not_written(tmp_path, cli):
    folder, model = (
        shutil.copytree(shipped()["larxnet"], tmp_path / "m"),
        load_pretrained("larxnet"),
    )
    model.get_layer("logits").kernel.assign(-model.get_layer("logits").kernel)
    model.save_weights(folder / "model.weights.h5")
    write_config(folder, **json.loads((folder / "config.json").read_bytes()))
    assert "differs from Keras" in cli("export", folder, tmp_path / "a.tflite", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_precisions_that_cannot_be_had_are_refused(tmp_path, cli):
    without_weights = shutil.ignore_patterns("*.h5")
    folder = shutil.copytree(shipped()["text_encoder"], tmp_path / "m", ignore=without_weights)
    done = cli("export", folder, tmp_path / "a", "--precision", "float16", status=1)
    assert "int8 alone" in done.stderr
    assert "not checked" in cli("export", folder, tmp_path / "m.tflite").stderr
    how = "--format", "saved-model", "--precision", "int8"
    assert "is float32" in cli("export", "larxnet", tmp_path / "a", *how, status=1).stderr
