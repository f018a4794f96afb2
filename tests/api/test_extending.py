"""A new detector takes one file and one line, and a user's own scheme takes no line at all."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import keras_steg
from keras_steg import architectures
from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.data.audio_set import set_pairs
from keras_steg.stego.min import Min


@pytest.fixture
def parity_net(monkeypatch):
    """As its line in `architectures/__init__.pyi` would."""
    record = runpy.run_path(str(Path(__file__).with_name("parity_net.py")))["PARITY_NET"]
    monkeypatch.setattr(architectures, "PARITY_NET", record, raising=False)
    monkeypatch.setitem(ARCHITECTURES._attributes, "parity_net", "PARITY_NET")
    return "parity_net"


class FirstOfFour(Min):
    name = "first"

    def mask(self, frames):
        return np.roll(super().mask(frames), -3, axis=-1)


def test_a_new_detector_learns_and_names_a_new_scheme(parity_net, wavs, tmp_path):
    data, how = tmp_path / "set", {"epochs": 2, "steps": 40, "batch_size": 8, "learning_rate": 0.05}
    keras_steg.make_audio_set(wavs, data, schemes=["min", FirstOfFour()], rates=[1], kilobits=64)
    model = keras_steg.train(parity_net, tmp_path / "m", data=data, **how)
    assert keras_steg.evaluate(model, data=data)["accuracy"] > 0.9
    cover = set_pairs(data)["test"][0].cover
    assert keras_steg.scan(cover, model).verdict == "clean"

    keras_steg.embed(cover, stego := tmp_path / "stego.m4a", FirstOfFour(), "key", rate=1)
    assert keras_steg.scan(stego, model).scheme == "first"
    written = keras_steg.export(model, tmp_path / "m.tflite")
    assert tmp_path / "m.head.tflite" in written


def test_a_scheme_of_ones_own_carries_a_message(cover, tmp_path):
    keras_steg.embed(cover, out := tmp_path / "out.aac", FirstOfFour(), "key", message=b"hello")
    assert keras_steg.extract(out, FirstOfFour(), "key") == b"hello"
    changed = keras_steg.read_qmdct(cover) != keras_steg.read_qmdct(out)
    assert set(np.nonzero(changed)[2] % 4) == {0}


def test_a_changed_scheme_under_one_of_our_names_trains_on_its_own_files(wavs, tmp_path):
    scheme = FirstOfFour()
    scheme.name = "min"
    keras_steg.make_audio_set(wavs, tmp_path / "set", schemes=[scheme], rates=[1])
    assert all(pair.is_custom for pair in set_pairs(tmp_path / "set")["train"])
    with pytest.raises(keras_steg.InputError, match="a `name` of its own"):
        keras_steg.make_audio_set(wavs, tmp_path / "other", schemes=["min", scheme])
