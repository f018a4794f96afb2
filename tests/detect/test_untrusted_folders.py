import json
import shutil

import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

import keras_steg
from keras_steg import InputError
from keras_steg.detect.folder import ModelFolder, shipped
from keras_steg.features.grid import SCHEMES


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(shipped()["carrier_net"], tmp_path / "model")


def edit(folder, **changes):
    config = json.loads((folder / "config.json").read_bytes()) | changes
    (folder / "config.json").write_text(
        json.dumps({k: v for k, v in config.items() if v != "gone"})
    )


@pytest.mark.parametrize("name", shipped())
def test_shipped_folders_have_a_checksum_for_every_file(name):
    folder = ModelFolder.open(name)
    files = {path.name for path in folder.path.iterdir()} - {"README.md", "config.json"}
    assert {folder.file(name).name for name in folder.config["sha256"]} == files


@pytest.mark.parametrize("name", ["model.tflite", "head.tflite", "model.weights.h5"])
def test_a_changed_file_is_refused(folder, name):
    with (folder / name).open("ab") as file:
        file.write(b"\0")
    with pytest.raises(InputError, match=f"{name}: does not have the checksum"):
        keras_steg.load_pretrained(folder)


def test_a_folder_without_checksums_still_opens(folder, examples):
    edit(folder, sha256="gone")
    assert keras_steg.scan(examples / "audio" / "stego.m4a", folder).verdict == "stego"


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"format_version": 0}, "format version 0"),
        ({"architecture": "os.system"}, "no audio architecture"),
        ({"kind": "train"}, "no train architecture"),
        ({"arguments": {"width": {"module": "os", "class_name": "system"}}}, "only numbers"),
        (
            {"arguments": {"colour": 1, "schemes": list(SCHEMES)}},
            "does not hold carrier_net weights",
        ),
        ({"assets": ["../config.json"]}, "only files in the folder"),
        ({"precision": "int4"}, "precision"),
        ({"rate_ratios": {"hcm": ["x"]}}, "rate_ratios"),
        ({"windows": [0]}, "windows"),
        ({"schemes": []}, "schemes"),
        ({"schemes": ["os"] * 5}, "schemes"),
        ({"thresholds": {"tails": []}}, "thresholds"),
        ({"thresholds": {"tails": [{"length": 1, "covers": 5, "scores": ["x"]}]}}, "thresholds"),
        ({"name": "gone"}, "`name` is missing"),
    ],
)
def test_a_strange_configuration_is_refused(folder, changes, cause):
    edit(folder, **changes)
    with pytest.raises(InputError, match=cause):
        keras_steg.load_pretrained(folder)


def test_a_tflite_file_cannot_call_tensorflow(folder, examples):
    model = flatbuffer_utils.read_model(str(folder / "model.tflite"))
    for code in model.operatorCodes:
        code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CUSTOM
        code.customCode = "FlexWriteFile"
    flatbuffer_utils.write_model(model, str(folder / "model.tflite"))
    edit(folder, sha256={})
    result = keras_steg.scan(examples / "audio" / "cover.m4a", folder)
    assert result.verdict == "error" and "model.tflite" in result.reason


def test_a_tflite_file_of_another_model_is_an_error(folder, examples):
    shutil.copyfile(shipped()["larxnet"] / "model.tflite", folder / "model.tflite")
    edit(folder, sha256={})
    assert "does not fit" in keras_steg.scan(examples / "audio" / "cover.m4a", folder).reason
