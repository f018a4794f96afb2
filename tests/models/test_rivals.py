import keras
import numpy as np
import pytest

import keras_steg
from keras_steg.training.discriminants import ensemble, solve, weights_of

NARROW = {"embedding_width": 6, "units": 4, "filters": 3}
TEXT = {
    "ls_cnn": ("embedding_width", "filters"),
    "ts_birnn": ("embedding_width", "units"),
    "r_bilstm_c": tuple(NARROW),
    "bilstm_dense": ("embedding_width", "units"),
    "ms_tl": tuple(NARROW),
}


def lstm(inputs, units):
    return 2 * 4 * units * (inputs + units + 1)


def conv(size, inputs, filters):
    return (size * inputs + 1) * filters


def trainable(model):
    return sum(np.prod(weight.shape) for weight in model.trainable_weights)


def reloaded(model, folder):
    model.save(folder / "model.keras")
    return keras.saving.load_model(folder / "model.keras")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ls_cnn", 3000 + sum(conv(k, 300, 100) for k in (3, 4, 5)) + 602),
        ("ts_birnn", 2560 + lstm(256, 100) + lstm(200, 100) + 402),
        ("bilstm_dense", 2560 + sum(lstm(width, 200) for width in (256, 400, 800)) + 802),
        ("ms_tl", 6000 + conv(3, 300, 100) + lstm(300, 200) + 1002),
        (
            "r_bilstm_c",
            6000
            + sum(lstm(width, 300) for width in (300, 600, 600))
            + conv(1, 600, 128)
            + sum(conv(k, 128, 128) for k in (3, 5, 7, 3, 3))
            + 770,
        ),
    ],
)
def test_text_rivals_have_their_published_sizes(name, expected):
    assert trainable(getattr(keras_steg, f"build_{name}")(vocab_size=10)) == expected


def test_audio_rivals_have_their_published_sizes():
    with keras.StatelessScope(initialize_variables=False):
        assert round(trainable(keras_steg.build_wasdn()), -4) == 73_070_000
    assert round(trainable(keras_steg.build_spec_resnet()), -3) == 182_000


@pytest.mark.parametrize("name", TEXT)
def test_text_rivals_ignore_padding_and_survive_saving(name, tmp_path):
    keras.utils.set_random_seed(0)
    model = getattr(keras_steg, f"build_{name}")(20, **{key: NARROW[key] for key in TEXT[name]})
    rng = np.random.default_rng(0)
    model.set_weights([rng.normal(0, 0.4, weight.shape) for weight in model.weights])
    alone = np.array(model(np.array([[3, 4, 5]])))
    batch = np.array([[3, 4, 5, 0, 0, 0], [6, 7, 8, 9, 2, 1], [0] * 6])
    outputs = np.array(reloaded(model, tmp_path)(batch))
    np.testing.assert_allclose(outputs[0], alone[0], atol=1e-5)
    np.testing.assert_allclose(outputs.sum(axis=1), 1, atol=1e-5)
    assert abs(outputs[0, 1] - outputs[1, 1]) > 1e-4


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("spec_resnet", {"depth": 1}), ("wasdn", {"filters": 1, "units": 8}), ("jpbc", {})],
)
def test_audio_rivals_survive_saving(name, arguments, tmp_path):
    model = getattr(keras_steg, f"build_{name}")(**arguments)
    inputs = np.random.default_rng(0).normal(size=(2, *model.input_shape[1:])).astype("float32")
    outputs = np.array(model(inputs))
    np.testing.assert_allclose(outputs.sum(axis=1), [1, 1], atol=1e-5)
    np.testing.assert_allclose(reloaded(model, tmp_path)(inputs), outputs, atol=1e-6)


def shifted_features(seed, count=600):
    """Features of very different scales, a constant among them. Stego shifts each a little."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    features = (rng.normal(size=(count, 1296)) + 0.4 * labels[:, None]) * np.logspace(-3, 0, 1296)
    features[:, 0] = 1
    return features.astype("float32"), labels


def test_the_keras_ensemble_is_scikit_learns():
    features, labels = shifted_features(0)
    fitted, model = ensemble(5, 20, seed=0).fit(features, labels), keras_steg.build_mdi2(learners=5)
    model.set_weights(weights_of(fitted))
    np.testing.assert_allclose(model(features), fitted.predict_proba(features), atol=1e-4)


def test_the_subspace_is_chosen_on_validation():
    model = keras_steg.build_mdi2(learners=3)
    history = solve(model, shifted_features(0), shifted_features(1), 0, subspaces=(2, 60))
    assert history[0]["val_accuracy"] < history[1]["val_accuracy"]
    assert np.count_nonzero(model.get_weights()[0], axis=0).min() >= 59
    features, labels = shifted_features(2)
    assert np.mean(np.argmax(model(features), axis=1) == labels) > 0.95
