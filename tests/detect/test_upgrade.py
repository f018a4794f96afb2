"""Model folders and data sets of earlier releases."""

import io
import json
import shutil
import subprocess
import tarfile

import numpy as np
import pytest

import keras_steg
from keras_steg.detect.folder import ModelFolder, shipped
from keras_steg.features import grid
from keras_steg.training.predict import as_scan_does

RELEASES = {"0.1.0": "4589b8b", "0.2.0": "8f64639"}
# What each release's own code gave on its examples: the cover's score, the stego's, and the rate.
SCORES = {
    ("0.1.0", "carrier_net"): (-1.4781, 48.0935, 0.64),
    ("0.1.0", "larxnet"): (-3.3132, 2.2504, None),
    ("0.1.0", "bilstm_sdc"): (-1.7235, 0.3505, None),
    ("0.1.0", "text_encoder"): (-2.4994, 0.3944, None),
    ("0.2.0", "carrier_net"): (-2.1603, 22.9856, 0.66),
    ("0.2.0", "larxnet"): (-2.8278, 5.6092, None),
    ("0.2.0", "bilstm_sdc"): (-1.7235, 0.3505, None),
    ("0.2.0", "text_encoder"): (-2.4994, 0.3944, None),
}


@pytest.mark.parametrize(("release", "name"), SCORES)
def test_a_released_model_gives_its_old_scores(release, name, examples, tmp_path, network_alone):
    command = ["git", "archive", RELEASES[release], f"pretrained/{name}", "examples"]
    if not shutil.which("git"):
        pytest.skip("needs git")
    if (done := subprocess.run(command, cwd=examples.parent, capture_output=True)).returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(tmp_path, filter="data")
    folder = ModelFolder.open(tmp_path / "pretrained" / name)
    files = [next((tmp_path / "examples" / folder.kind).glob(f"{n}.*")) for n in ("cover", "stego")]
    cover, stego = (keras_steg.scan(file, folder.path) for file in files)
    *scores, rate = SCORES[release, name]
    # Eight-bit arithmetic differs a little between processors.
    assert [cover.score, stego.score] == pytest.approx(scores, rel=0.02, abs=0.02)
    assert (cover.verdict, stego.verdict) == ("clean", "stego")
    if rate:
        assert (stego.scheme, stego.rate) == ("min", pytest.approx(rate, abs=0.02))
        units = keras_steg.load_preprocessor(folder.path)(files[0])[:2]
        in_keras = keras_steg.load_pretrained(folder.path)(units)
        np.testing.assert_allclose(in_keras, as_scan_does(folder)(units), atol=0.05)


@pytest.mark.parametrize("has_scales", [False, True])
def test_what_version_1_left_to_the_code_is_filled_in(tmp_path, has_scales):
    folder = shutil.copytree(shipped()["carrier_net"], tmp_path / "old")
    config = json.loads((folder / "config.json").read_bytes()) | {"format_version": 1}
    del config["precision"], config["rate_ratios"], config["arguments"]["schemes"]
    written = json.dumps(config | ({"census_scales": True} if has_scales else {}))
    (folder / "config.json").write_text(written)
    opened = ModelFolder.open(folder).config
    if has_scales:
        assert opened == ModelFolder.open("carrier_net").config
    else:
        assert (opened["precision"], opened["rate_ratios"]) == ("float32", {})
    assert (folder / "config.json").read_text() == written


def test_a_new_scheme_in_the_package_leaves_a_folder_as_it_is(monkeypatch, examples):
    monkeypatch.setattr(grid, "SCHEMES", more := (*grid.SCHEMES, "another"))
    monkeypatch.setitem(keras_steg.build_carrier_net.__wrapped__.__kwdefaults__, "schemes", more)
    assert keras_steg.build_carrier_net().get_layer("head").output_shape == (None, 13)
    assert keras_steg.load_pretrained("carrier_net").get_layer("head").output_shape == (None, 11)
    assert keras_steg.scan(examples / "audio" / "stego.m4a", "carrier_net").scheme == "min"


def test_an_audio_set_without_the_later_entries_evaluates(audio_set, tmp_path):
    old = shutil.copytree(audio_set, tmp_path / "old")
    header = json.loads((old / "dataset.json").read_bytes())
    released = (
        "format_version",
        "kind",
        "seed",
        "encoding",
        "seconds",
        "skipped",
        "cells",
        "clips",
    )
    (old / "dataset.json").write_text(json.dumps({key: header[key] for key in released}))
    assert header["format_version"] == 1
    assert keras_steg.evaluate("carrier_net", data=old)["auc"] > 0.95
