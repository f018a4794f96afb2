import keras
import numpy as np
import pytest

import keras_steg
from keras_steg.data.text_batches import LengthBatches, TokenRows
from keras_steg.layers import BiLSTM, ScaledDotAttention, ShortcutDenseCNN
from keras_steg.models.language_model import build_language_model, lstm_layers, quantise
from keras_steg.text.vocabulary import UNKNOWN, Vocabulary

SMALL = {"vocab_size": 50, "embedding_width": 12, "units": 6, "filters": 5}
VARIANTS = [{}, {"shortcut": False}, {"dense": False}, {"serial": True}, {"attention": False}]
VARIANTS += [{"max_pool": True}]
RNG = np.random.default_rng(0)


def run(model, *inputs, **options):
    return keras.ops.convert_to_numpy(model(*inputs, **options))


def small_encoder():
    model = keras_steg.build_text_encoder(50, width=8, depth=2, heads=2)
    model.get_layer("classes").kernel.assign(RNG.normal(size=(8, 2)))
    return model


def test_the_default_has_the_papers_sizes():
    model = keras_steg.build_bilstm_sdc()
    sdc = sum(300 * 100 + 400 * k * 100 + 500 * 300 + 600 * 900 + 600 for k in (1, 3, 5, 7))
    lstm = 2 * 4 * 200 * (300 + 200 + 1)
    assert model.count_params() == 2 * 10_000 * 300 + 3 + lstm + 401 + sdc + 1601 * 2
    assert (model.input_shape, model.output_shape) == ((None, None), (None, 2))


@pytest.mark.parametrize("variant", [*VARIANTS, None])
def test_a_score_ignores_padding_and_batch(variant):
    model = small_encoder() if variant is None else keras_steg.build_bilstm_sdc(**SMALL, **variant)
    sentence = RNG.integers(1, 50, 7)
    batch = RNG.integers(1, 50, (4, 140))
    batch[:3] = 0
    batch[0, :7] = batch[1, -7:] = sentence
    found = run(model, batch)
    np.testing.assert_allclose(found[:2], run(model, sentence[None])[[0, 0]], atol=1e-5)
    np.testing.assert_allclose(found[2], run(model, np.zeros((1, 1), int))[0], atol=1e-5)
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("build", [lambda: keras_steg.build_bilstm_sdc(**SMALL), small_encoder])
def test_stock_fit_save_and_load(build, tmp_path):
    keras.utils.set_random_seed(0)
    model, ids = build(), RNG.integers(2, 50, (64, 6))
    ids[::2, 2] = 1
    model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
    losses = model.fit(ids, np.arange(64) % 2, epochs=15, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 2
    model.save(tmp_path / "model.keras")
    np.testing.assert_allclose(
        run(keras.saving.load_model(tmp_path / "model.keras"), ids), run(model, ids)
    )


def test_bilstm_is_keras_own_bidirectional_lstm():
    inputs, mask = RNG.normal(size=(3, 5, 4)).astype("float32"), RNG.random((3, 5)) < 0.7
    ours, stock = BiLSTM(6), keras.layers.Bidirectional(keras.layers.LSTM(6, return_sequences=True))
    expected = run(stock, inputs, mask=keras.ops.convert_to_tensor(mask))
    ours.build(inputs.shape)
    ours.set_weights(stock.get_weights())
    np.testing.assert_allclose(run(ours, inputs, mask=mask), expected, atol=1e-5)


def test_attention_follows_equations_4_and_5():
    layer, inputs = ScaledDotAttention(units=2), RNG.normal(size=(1, 3, 4)).astype("float32")
    found = run(layer, inputs, mask=np.array([[True, True, False]]))
    weights = np.exp(np.tanh(inputs[0, :2] @ layer.get_weights()[0] / 2**0.5))
    np.testing.assert_allclose(found[0, :2], weights / weights.sum() * inputs[0, :2], atol=1e-6)
    assert not found[0, 2].any()


def test_the_cnns_train_the_function_that_they_score_with():
    layer, inputs = ShortcutDenseCNN(filters=3), RNG.normal(size=(2, 5, 4)).astype("float32")
    np.testing.assert_allclose(run(layer, inputs, training=True), run(layer, inputs), atol=1e-5)


@pytest.mark.parametrize("length", [1, 5])
def test_the_sparse_gradients_are_the_dense_ones(length):
    import tensorflow as tf

    layer = ShortcutDenseCNN(filters=3)
    inputs = tf.constant(RNG.normal(size=(6, length, 4)), "float32")
    mask = np.arange(length) < RNG.integers(1, length + 1, size=(6, 1))

    def gradients(sparse):
        layer.sparse_gradients = sparse
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            loss = tf.reduce_sum(layer(inputs, mask=mask, training=True) ** 2)
        return tape.gradient(loss, [inputs, *layer.trainable_variables])

    for sparse, dense in zip(gradients(True), gradients(False), strict=True):
        assert np.any(dense)
        np.testing.assert_allclose(sparse, dense, rtol=1e-4, atol=1e-4)


def test_the_integer_language_model_follows_keras():
    network, ids = build_language_model(40, units=16), np.array([[0, 5, 9, 33, 2]])
    for layer in (network.get_layer("words"), *lstm_layers(network)):
        layer.set_weights([RNG.normal(0, 0.5, weight.shape) for weight in layer.get_weights()])
    model = quantise(network, Vocabulary(["[PAD]", "[UNK]", *map(str, range(38))]))
    expected, state = np.exp(run(network, ids)[0]), model.start(1)
    expected[:, UNKNOWN] = 0
    for position, shares in enumerate(expected):
        weights, state = model(state, ids[:, position], position)
        np.testing.assert_allclose(weights[0] / weights.sum(), shares / shares.sum(), rtol=0.05)


def test_length_batches_hold_each_sentence_once_with_little_padding():
    lengths = RNG.integers(0, 30, 640)
    rows = TokenRows([[index + 1] * length for index, length in enumerate(lengths)])
    batches = LengthBatches(rows, np.arange(640), 16, seed=(0, 1))
    ids, labels = zip(*(batches[index] for index in range(len(batches))), strict=True)
    assert sorted(np.concatenate(labels)) == list(range(640))
    assert all(
        np.array_equal(i.sum(axis=1), (n + 1) * lengths[n])
        for i, n in zip(ids, labels, strict=True)
    )
    if keras.backend.backend() == "tensorflow":
        assert sum(batch.size for batch in ids) < 1.1 * lengths.sum()


def test_stock_fit_takes_batches_that_begin_with_equal_widths():
    batches = LengthBatches(TokenRows([[1, 2]] * 4 + [[1, 2, 3]] * 2), np.zeros(6), 2)
    model = keras.Sequential([keras.layers.Embedding(4, 2), keras.layers.GlobalMaxPooling1D()])
    model.compile("sgd", "mse")
    assert np.isfinite(model.fit(batches, shuffle=False, verbose=0).history["loss"][0])
