import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_steg import layers
from keras_steg.aac import codebooks as cb
from keras_steg.containers.source import open_stream
from keras_steg.features.grid import SCHEMES, carrier_grid
from keras_steg.layers.carrier_evidence import carrier_masks
from keras_steg.layers.codeword_tokens import TOKEN_SLOTS
from keras_steg.stego.audio import scheme_named


def outputs_and_gradients(layer, x, **kwargs):
    x = tf.constant(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = layer(x, **kwargs)
        loss = tf.reduce_sum(tf.sin(y))
    return [y, *tape.gradient(loss, [x, *layer.trainable_variables]), *layer.get_weights()]


def assert_same(ours, stock, x, **kwargs):
    rng = np.random.default_rng(0)
    for layer in (ours, stock):
        layer.build(x.shape)
    ours.set_weights([rng.uniform(0.1, 0.5, w.shape) for w in ours.get_weights()])
    stock.set_weights(ours.get_weights())
    found, wanted = (outputs_and_gradients(layer, x, **kwargs) for layer in (ours, stock))
    for a, b in zip(found, wanted, strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("groups, strides, widest", [(8, 1, None), (4, 2, None), (16, 2, 8)])
def test_block_diagonal_equals_stock_grouped_convolution(groups, strides, widest):
    x = np.random.default_rng(1).normal(size=(2, 7, 10, 16)).astype("f4")
    settings = {"filters": 32, "kernel_size": 3, "strides": strides, "padding": "same"}
    ours = layers.GroupedConv2D(groups=groups, **settings)
    ours.widest = widest
    assert_same(ours, keras.layers.Conv2D(groups=groups, **settings), x)


@pytest.mark.parametrize("training", [True, False])
def test_fused_normalisation_equals_stock(training):
    x = np.random.default_rng(1).normal(2, 3, (2, 3, 4, 5)).astype("f4")
    ours, stock = layers.FusedBatchNorm(momentum=0.5), keras.layers.BatchNormalization(momentum=0.5)
    assert_same(ours, stock, x, training=training)


def test_high_pass_gives_the_input_and_its_differences():
    x = np.random.default_rng(0).integers(-9, 9, (6, 8)).astype("f4")
    y = np.array(layers.FixedHPF()(x[None, ..., None]))[0]
    np.testing.assert_array_equal(y[..., 0], x)
    np.testing.assert_array_equal(y[1:, :, 1], np.diff(x, axis=0))
    np.testing.assert_array_equal(y[:, 1:, 2], np.diff(x, axis=1))
    np.testing.assert_array_equal(y[1:-1, :, 3], np.diff(x, 2, axis=0))
    np.testing.assert_array_equal(y[:, 1:-1, 4], np.diff(x, 2, axis=1))


@pytest.fixture(scope="module")
def unit(cover):
    return open_stream(cover).parse(20, 45)


def test_the_graph_finds_the_parsers_codewords(unit):
    tokens = np.array(layers.CodewordTokens()(carrier_grid(unit)[None].astype("f4")))[0]
    for frame, channel, quad in np.argwhere((unit.books > 0) & (unit.books <= 11))[::7]:
        book, values = int(unit.books[frame, channel, quad]), unit.values[frame, channel]
        for word, at in enumerate(range(4 * quad, 4 * quad + 4, cb.DIMENSION[book])):
            expected = cb.token_at(values, at, book) + word * TOKEN_SLOTS
            assert tokens[frame, quad, 2 * channel + word] == expected


def test_the_graph_finds_the_schemes_carriers(unit):
    masks = np.array(carrier_masks(carrier_grid(unit)[None].astype("f4")))
    masks = masks.reshape(25, 256, 5, 4, 2).transpose(2, 0, 4, 1, 3).reshape(5, 25, 2, 1024) == 1
    for name in ("min", "sign", "escape"):
        assert np.array_equal(masks[SCHEMES.index(name)], scheme_named(name).mask(unit))
    assert masks[SCHEMES.index("hcm")][scheme_named("hcm").mask(unit)].all()
