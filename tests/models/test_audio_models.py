import keras
import numpy as np
import pytest

import keras_steg
from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.containers.source import open_stream
from keras_steg.features.columns import CarrierColumns
from keras_steg.features.grid import SCHEMES
from keras_steg.models.heads import evidence_model
from keras_steg.stego.audio import scheme_named
from keras_steg.training import carrier
from keras_steg.training import saturating as stem


def test_larxnet_has_the_papers_size():
    model = keras_steg.build_larxnet()
    assert (model.input_shape, model.output_shape) == ((None, 50, 1024, 1), (None, 2))
    assert round(model.count_params() / 1000) == 102


@pytest.mark.parametrize(
    "variant, thousands",
    [
        ({"high_pass": False}, 99),
        ({"stages": 4}, 379),
        ({"cardinality": 16}, 93),
        ({"cardinality": 4}, 120),
        ({"shortcut_size": 3}, 200),
        ({"final_norm": False}, 98),
    ],
)
def test_larxnet_variants(variant, thousands):
    assert round(keras_steg.build_larxnet(**variant).count_params() / 1000) == thousands


@pytest.mark.parametrize("name", ["larxnet", "carrier_net"])
def test_stock_fit_save_and_load(tmp_path, cover, name):
    stream = open_stream(cover)
    x = np.stack([ARCHITECTURES[name].view(stream.parse(at, at + 25)) for at in (10, 50)])
    model = getattr(keras_steg, f"build_{name}")()
    before = model.predict(x, verbose=0)
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(x, np.array([0, 1]), verbose=0)
    after = model.predict(x, verbose=0)
    assert not np.allclose(before, after) and np.allclose(after.sum(axis=1), 1)
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(loaded.predict(x, verbose=0), after, atol=1e-6)


@pytest.mark.parametrize("name", ["min", "sign", "hcm"])
def test_the_carrier_loss_rewards_pointing_at_what_changed(cover, name):
    unit, scheme = open_stream(cover).parse(20, 45), scheme_named(name)
    stego = unit.with_values(scheme.simulate(unit, 0.5, np.random.default_rng(0)))
    before, after = (ARCHITECTURES["carrier_net"].view(one)[None] for one in (unit, stego))
    changed = carrier.changed_carriers(before, after, name).astype("f4")
    at, truth = scheme.carriers(unit), np.zeros_like(unit.values)
    truth.put(at, scheme.read(unit, at) != scheme.read(stego, at))
    odds = 60.0 * ARCHITECTURES["carrier_net"].view(unit.with_values(truth))[None, ..., :8] - 30
    mask = carrier.carrier_masks(after.astype("f4"), [name])

    def loss(log_odds):
        outputs = np.concatenate([log_odds, mask], -1).astype("f4")
        return float(carrier.changes_loss(changed, outputs)[0])

    assert loss(odds) < 1e-6 < 0.1 < loss(0 * odds)


def test_the_saturating_stem_folds_exactly_into_larxnet(cover):
    stream = open_stream(cover)
    x = np.stack([ARCHITECTURES["larxnet"].view(stream.parse(at, at + 25)) for at in (10, 50)])
    saturating = stem.build_saturating()
    saturating.get_layer("logits").kernel.assign(30 * saturating.get_layer("logits").kernel)
    folded = stem.fold(saturating, x)
    assert folded.count_params() == keras_steg.build_larxnet().count_params()
    np.testing.assert_allclose(np.log(folded(x)), np.log(saturating(x)), atol=1e-3)


def test_the_census_reads_the_rate(cover):
    frames, rng = open_stream(cover).parse(), np.random.default_rng(0)
    model = keras_steg.build_carrier_net(blocks=1)
    carrier.fit_census(model, [frames])
    stego = frames.with_values(scheme_named("hcm").simulate(frames, 0.6, rng))
    grids = np.stack(
        [
            ARCHITECTURES["carrier_net"].view(f[:125]).reshape(5, 25, 256, 16)
            for f in (frames, stego)
        ]
    )
    before, after = (np.sum(evidence_model(model)(units), axis=0) for units in grids)
    at = CarrierColumns(SCHEMES)
    moved, at_rate_1 = at.of_census("hcm"), at.of_census("hcm_at_rate_1")
    assert (after[moved] - before[moved]) / before[at.codewords] == pytest.approx(0.6, abs=0.1)
    assert after[moved] / after[at_rate_1] == pytest.approx(0.6, abs=0.1)
    assert after[at_rate_1] == pytest.approx(before[at_rate_1], rel=1e-3)
