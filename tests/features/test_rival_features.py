from collections import Counter

import numpy as np
import pytest

from keras_steg.aac import syntax
from keras_steg.containers.encode import Encoding, encode
from keras_steg.containers.source import open_stream
from keras_steg.features.cooccurrence import cooccurrences
from keras_steg.features.jpbc import jpbc_features
from keras_steg.features.mdi2 import mdi2_features
from keras_steg.features.spectrogram import log_spectrogram
from keras_steg.features.units import lane_of, qmdct_matrix
from keras_steg.features.waveform import waveform


@pytest.fixture(scope="module")
def unit(cover):
    return open_stream(cover).parse(10, 35)


def pair_counts(matrix, limit):
    """The definition, for neighbours down a column."""
    clipped = np.clip(matrix, -limit, limit)
    seen = Counter(zip(clipped[:-1].ravel().tolist(), clipped[1:].ravel().tolist(), strict=True))
    levels = range(-limit, limit + 1)
    return np.array([[seen[a, b] for b in levels] for a in levels])


@pytest.mark.parametrize("step", [1, 2, 4])
def test_cooccurrences_follow_their_definition(step):
    matrix = np.random.default_rng(step).integers(-7, 8, (13, 22), np.int16)
    lattices = [matrix[row::step, column::step] for row in range(step) for column in range(step)]
    expected = [[pair_counts(m, 3) for m in lattices], [pair_counts(m.T, 3) for m in lattices]]
    np.testing.assert_array_equal(cooccurrences(matrix, 3, step), expected)


def test_a_step_is_a_power_of_two():
    with pytest.raises(ValueError, match="power of two"):
        cooccurrences(np.zeros((9, 9), np.int16), 1, 3)


def test_mdi2_differences_frames_within_a_channel(unit):
    features = mdi2_features(unit)
    assert features.shape == (1296,)
    counts = sum(pair_counts(np.diff(unit.qmdct()[:, k], axis=0), 4) for k in (0, 1))
    markov, joint = features.reshape(4, 2, 2, 9, 9)[2, :, 0]
    np.testing.assert_allclose(joint, counts / counts.sum(), rtol=1e-5)
    np.testing.assert_allclose(markov, counts / counts.sum(axis=1, keepdims=True), rtol=1e-5)


def test_jpbc_averages_the_markov_matrices_of_sub_lattices(unit):
    features = jpbc_features(unit)
    assert features.shape == (3630,)
    residual = np.diff(np.abs(qmdct_matrix(unit)[..., 0]), axis=1)
    counts = np.array([pair_counts(residual[a::2, b::2].T, 5) for a in (0, 1) for b in (0, 1)])
    expected = (counts / counts.sum(axis=2, keepdims=True)).mean(axis=0)
    np.testing.assert_allclose(features.reshape(5, 3, 2, 11, 11)[2, 1, 1], expected, rtol=1e-5)


@pytest.mark.parametrize("channels", [1, 2])
def test_the_waveform_is_what_ffmpeg_decodes(tmp_path, music, play, channels):
    options = ("aac_pns=0", "aac_is=0", "aac_tns=0", "aac_ms=1")
    path = tmp_path / "plain.aac"
    path.write_bytes(encode(music(1, 1.6, channels), Encoding(channels=channels, options=options)))
    frames = open_stream(path).parse()
    assert set(np.unique(frames.side[:, :, syntax.SEQUENCE])) == {0, 1, 2, 3}
    assert frames.bands[:, :, syntax.MID_SIDE].any() == (channels == 2)
    np.testing.assert_allclose(waveform(frames), 32768 * play(path)[:, 1024:], atol=0.1)


def test_the_spectrogram_puts_a_tone_in_its_bin_and_channel(tmp_path):
    tone = 9000 * np.sin(2 * np.pi * 40 / 512 * np.arange(40_000))
    path = tmp_path / "tone.aac"
    path.write_bytes(encode(np.column_stack([tone, 0 * tone]).astype(np.int16), Encoding()))
    left, right = log_spectrogram(open_stream(path).parse(5, 30)).reshape(2, 95, 256)
    assert (left.argmax(axis=1) == 40).all()
    np.testing.assert_allclose(left[:, 40], np.log(9000 * 128), atol=0.05)
    assert right[:, 40].max() < left[:, 40].min() - 3


@pytest.mark.parametrize("view", [mdi2_features, jpbc_features, log_spectrogram])
def test_a_single_silent_channel_has_a_finite_view(unit, view):
    alone = lane_of(unit.with_values(0 * unit.values), slice(0, 1))
    assert view(alone).shape == view(unit).shape
    assert np.isfinite(view(alone)).all()
