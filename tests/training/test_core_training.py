import keras
import numpy as np
import pytest

from keras_steg import InputError
from keras_steg.training.fit import fit
from keras_steg.training.metrics import Scores, share, summarise
from keras_steg.training.schedule import Phase, Schedule


class Points(keras.utils.PyDataset):
    def __init__(self, seed, noise=False):
        super().__init__()
        self.x = np.random.default_rng(seed).normal(size=(4, 16, 3)).astype("f4")
        self.y = (self.x[..., 0] > 0) ^ noise

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return self.x[index], self.y[index].astype("i4")


def run(folder, batches=Points, validation=None, **kwargs):
    keras.utils.set_random_seed(0)
    layers = [keras.layers.Dropout(0.1), keras.layers.Dense(2, "softmax")]
    model, schedule = (
        keras.Sequential([keras.Input((3,)), *layers]),
        Schedule([Phase(4, None, 0.05)]),
    )
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    data = (lambda epoch: batches(epoch.number)), validation or Points(99)
    return model, fit(model, *data, folder, schedule, **kwargs)


def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path):
    def failing(epoch):
        if epoch == 2:
            raise KeyboardInterrupt
        return Points(epoch)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "broken", failing)
    asked = []
    resumed, found = run(tmp_path / "broken", lambda epoch: asked.append(epoch) or Points(epoch))
    whole, wanted = run(tmp_path / "whole")
    assert asked == [2, 3]
    assert [row["loss"] for row in found.history] == [row["loss"] for row in wanted.history]
    np.testing.assert_array_equal(resumed.get_weights()[0], whole.get_weights()[0])


def test_the_best_epoch_is_kept_and_a_plateau_lowers_the_rate(tmp_path):
    model, found = run(tmp_path, validation=Points(99, noise=True), patience=1)
    assert found.best[0].name == "epoch-1.weights.h5"
    assert model.evaluate(Points(99, noise=True), verbose=0)[0] == found.history[0]["val_loss"]
    assert found.history[-1]["learning_rate"] == pytest.approx(0.05 * 0.9**2)


def test_intervals_count_recordings_not_their_repeats():
    hits = np.arange(50) < 40
    assert share(hits)["interval"] == pytest.approx([0.6628, 0.8997], abs=0.003)
    repeated = share(hits.repeat(20), np.arange(50).repeat(20))
    assert repeated["interval"] == pytest.approx(share(hits)["interval"])
    assert share(np.zeros(300))["interval"] == pytest.approx([0, 0.0122], abs=1e-4)


def test_summary():
    labels = np.repeat([0, 1], 100)
    probabilities = np.repeat([0.1, 0.7, 0.95, 0.2, 0.9], [90, 9, 1, 20, 80])
    found = summarise(Scores(labels, probabilities, np.arange(200)))
    assert found["accuracy"] == 0.85 and found["precision"] == pytest.approx(80 / 90)
    assert found["detection_at_1pct_false_alarms"] == 0.8
    assert found["auc"] == pytest.approx(0.2 * 0.9 + 0.8 * 0.99)


def test_a_run_that_diverges_says_so(tmp_path):
    def spoilt(epoch):
        (points := Points(epoch)).x[:] = np.nan
        return points

    with pytest.raises(InputError, match="diverged in epoch 1"):
        run(tmp_path, spoilt)


def test_a_run_that_diverges_later_keeps_its_best_epoch(tmp_path):
    def spoilt(epoch):
        (points := Points(epoch)).x[:] *= np.nan if epoch == 2 else 1
        return points

    model, found = run(tmp_path, spoilt)
    assert len(found.history) == 2 and np.isfinite(model.get_weights()[0]).all()


def test_a_schedule_counts_steps():
    schedule = Schedule([Phase(2, 30, crop=5), Phase(1, 40)])
    epochs = [(e.first_step, e.progress, e.crop) for _, e in schedule.epochs()]
    assert epochs == [(0, 0, 5), (30, 0.3, 5), (60, 0.6, None)]
    assert schedule.without_crops(25).phases == [Phase(2, 6), Phase(1, 40)]
