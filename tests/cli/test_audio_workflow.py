"""From recordings to a verdict with a model of one's own."""

import json
import shutil
from itertools import product

import av
import numpy as np
import pytest

from keras_steg import read_qmdct
from keras_steg.data.audio_set import own_pairs, set_pairs

SETTINGS = "--scheme", "min", "--rate", 1, "--seconds", 1.5, "--bit-rate", 64


@pytest.fixture(scope="module")
def recordings(tmp_path_factory, music):
    folder = tmp_path_factory.mktemp("recordings")
    codecs = {
        "a.wav": "pcm_s16le",
        "b.FLAC": "flac",
        "c.ogg": "libopus",
        "d.mp3": "mp3",
        "e.m4a": "aac",
    }
    for seed, (name, codec) in enumerate(codecs.items()):
        frame = av.AudioFrame.from_ndarray(music(seed, 3.2, 1, 48000).T, "s16", "mono")
        frame.sample_rate = 48000
        with av.open(str(folder / name), "w") as container:
            track = container.add_stream(codec, 48000, layout="mono")
            container.mux([*track.encode(frame), *track.encode(None)])
    shutil.copy(folder / "a.wav", folder / "copy of a.wav")
    (folder / "broken.wav").write_bytes(b"RIFF")
    return folder


@pytest.fixture(scope="module")
def data(tmp_path_factory, cli, recordings):
    out = tmp_path_factory.mktemp("data") / "set"
    cli("dataset", "audio", recordings, out, *SETTINGS)
    return out


def test_a_set_is_split_by_recording_and_names_what_it_left_out(data):
    header = json.loads((data / "dataset.json").read_bytes())
    assert list(header["skipped"]) == ["broken.wav"] and len(header["clips"]) == 12
    assert len({(clip["recording"], clip["split"]) for clip in header["clips"]}) == 5
    for pairs in set_pairs(data).values():
        cover, stego = read_qmdct(pairs[0].cover), read_qmdct(pairs[0].stego)
        assert set(np.nonzero(cover != stego)[2] % 4) == {3}


def test_the_same_seed_gives_the_same_set_and_none_is_overwritten(tmp_path, cli, recordings, data):
    cli("dataset", "audio", recordings, tmp_path / "again", *SETTINGS)
    for path in data.rglob("*.*"):
        if path.is_file():
            assert path.read_bytes() == (tmp_path / "again" / path.relative_to(data)).read_bytes()
    assert "already exists" in cli("dataset", "audio", recordings, data, status=1).stderr


def test_own_files_pair_by_name(tmp_path, cli, data):
    pairs = own_pairs(data / "train" / "cover", data / "train" / "min-1")
    assert all(pair.cover.name == pair.stego.name for pair in pairs)
    assert len({pair.recording for pair in pairs}) == len(pairs) // 2
    own = "--cover", data / "train" / "cover", "--stego", data / "test" / "min-1"
    assert "pair" in cli("train", "larxnet", *own, "--out", tmp_path / "m", status=1).stderr


@pytest.mark.parametrize("architecture", ["larxnet", "carrier_net"])
def test_train_evaluate_scan(tmp_path, cli, data, architecture):
    model = tmp_path / "model"
    own = "--cover", data / "train" / "cover", "--stego", data / "train" / "min-1"
    source = ("--data", data) if architecture == "carrier_net" else own
    small = ("--set", "blocks=1", "--steps", 15, "--learning-rate", 0.01)
    if architecture == "larxnet":  # a new one would not have learnt, and would get no thresholds
        small = "--start-from", "larxnet"
    cli("train", architecture, *source, *small, "--out", model, "--epochs", 2, "--batch-size", 4)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert len(json.loads((model / "config.json").read_bytes())["training"]["history"]) == 2

    done = cli("evaluate", model, "--data", data, "--json", "--plots", tmp_path / "plots")
    for folder, name in product((model, tmp_path / "plots"), ("roc.png", "learning_curves.png")):
        assert (folder / name).read_bytes().startswith(b"\x89PNG")
    found = json.loads(done.stdout)
    assert found["accuracy_interval"][0] <= found["accuracy"] <= found["accuracy_interval"][1]
    assert found["groups"] == 1 and found["samples"] % 12 == 0

    lines = cli("scan", "--json", "--model", model, data / "validation").stdout.splitlines()
    for result in map(json.loads, lines):
        assert result["verdict"] == ("stego" if result["score"] > result["threshold"] else "clean")
        assert result["model"]["name"] == "model" and "extrapolated" in result["notes"][0]
    assert len(lines) == 4


def test_embed_and_extract(tmp_path, cli, cover):
    secret, out = tmp_path / "secret.m4a", tmp_path / "out.m4a"
    secret.write_bytes(bytes(range(256)))
    how = "--scheme", "sign", "--key", "k", "--alpha", 3
    cli("embed", cover, out, *how, "--message", secret)
    assert cli("extract", out, *how).stdout_bytes == bytes(range(256))
    wrong = cli("extract", out, "--scheme", "hcm", "--key", "k", status=1)
    assert not wrong.stdout_bytes and "out.m4a: holds no message" in wrong.stderr
    assert (
        "also an input" in cli("embed", cover, secret, *how, "--message", secret, status=1).stderr
    )
    cli("embed", cover, out, *how, status=2)
    cli("embed", cover, out, *how, "--rate", 2, status=2)
    assert "No such file" in cli("embed", "gone.aac", out, *how, "--rate", 1, status=1).stderr
