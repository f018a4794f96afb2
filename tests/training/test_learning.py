"""Training learns, and never hands back a model that is worse than useless."""

import json

import numpy as np
import pytest

import keras_steg
from keras_steg import InputError
from keras_steg.data.audio_set import set_pairs
from keras_steg.training.metrics import Scores
from keras_steg.training.validate import unfitness

SMALL = {"width": 8, "gates": 8, "blocks": 1, "traits": 4}


def config(folder):
    return json.loads((folder / "config.json").read_bytes())


def verdicts(folder, data):
    """Of the network alone, for every cover and for every stego file."""
    scanner = keras_steg.Scanner([folder])
    pairs = [pair for split in set_pairs(data).values() for pair in split]

    def is_flagged(path):
        return any(finding["check"] == "network" for finding in scanner.file(path).findings)

    return [is_flagged(p.cover) for p in pairs], [is_flagged(p.stego) for p in pairs]


def test_carrier_net_learns(audio_set, tmp_path):
    how = {"epochs": 2, "steps": 30, "batch_size": 4, "learning_rate": 0.01, "arguments": SMALL}
    out = keras_steg.train("carrier_net", tmp_path / "m", data=audio_set, **how)
    first, last = config(out)["training"]["history"]
    assert last["val_changes_loss"] < first["val_changes_loss"]
    assert keras_steg.evaluate(out, data=audio_set)["accuracy"] > 0.9
    covers, stego = verdicts(out, audio_set)
    assert not any(covers) and sum(stego) >= 8
    assert config(out)["schemes"] == ["min", None, None, None, None]


class Offset(keras_steg.CarrierScheme):
    """A crude scheme of a user's own: a carrier is any value of book 1 or 2, and holds 1 or -1."""

    name = "offset"

    def mask(self, frames):
        return np.isin(frames.books, (1, 2)).repeat(4, axis=-1)

    def read(self, frames, at):
        return frames.values.take(at) > 0

    def flip(self, frames, at, rng):
        values = frames.values.copy()
        values.put(at, np.where(self.read(frames, at), -1, 1))
        return values


def test_larxnet_learns_a_scheme_of_ones_own(wavs, tmp_path):
    data, how = tmp_path / "set", {"batch_size": 4, "arguments": {"stages": 1}}
    keras_steg.make_audio_set(wavs, data, schemes=[Offset()], rates=[1], kilobits=64)
    out = keras_steg.train("larxnet", tmp_path / "m", data=data, epochs=2, steps=12, **how)
    assert keras_steg.evaluate(out, data=data)["auc"] > 0.95
    untrained = keras_steg.build_larxnet(stages=1)
    assert keras_steg.evaluate(untrained, data=data)["accuracy"] < 0.7


@pytest.mark.parametrize("learning_rate", [None, 0.02])
def test_fine_tuning_on_a_few_clips_does_no_harm(audio_set, tmp_path, learning_rate):
    how = {"epochs": 1, "batch_size": 4, "learning_rate": learning_rate}
    out = keras_steg.train("larxnet", tmp_path / "m", data=audio_set, start_from="larxnet", **how)
    before, after = (keras_steg.evaluate(m, data=audio_set)["auc"] for m in ("larxnet", out))
    assert after >= before - 0.02 > 0.7
    assert not any(verdicts(out, audio_set)[0])
    shipped, tuned = map(keras_steg.load_pretrained, ("larxnet", out))
    norms = (model.get_layer("stem_norm").moving_mean.numpy() for model in (shipped, tuned))
    np.testing.assert_array_equal(*norms)
    if learning_rate:
        assert config(out)["training"]["kept_start"]
        assert all(map(np.array_equal, shipped.get_weights(), tuned.get_weights()))


def test_a_model_at_chance_gets_no_thresholds_and_is_refused(cli, audio_set, tmp_path, cover):
    same, out = audio_set / "train" / "cover", tmp_path / "m"
    how = "--out", out, "--epochs", 2, "--set", "learners=1"
    assert "no thresholds" in cli("train", "mdi2", "--cover", same, "--stego", same, *how).stderr
    assert "thresholds" not in config(out)
    cause = "cannot tell its validation covers from stego"
    assert cause in cli("scan", "--model", out, cover, status=2).stderr
    with pytest.raises(InputError, match=cause):
        keras_steg.calibrate(out, same, tmp_path / "again", 0.2)


@pytest.mark.parametrize("count", [6, 40, 1000])
def test_guesses_seldom_pass_for_a_working_model(count):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], count)

    def passes(shift):
        return not unfitness(Scores(labels, rng.normal(shift * labels), np.arange(2 * count)))

    assert sum(passes(0) for _ in range(200)) <= 6 and sum(passes(4) for _ in range(20)) == 20
