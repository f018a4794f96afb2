"""Spec-ResNet's input."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from keras_steg.aac.stream import Frames
from keras_steg.features.waveform import waveform

WINDOW = 512
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def log_spectrogram(unit: Frames) -> np.ndarray:
    """float32 (190, 256, 1) for a unit: 95 half-overlapping windows of one channel, then the other.

    Each value is log(1 + magnitude) of the 16-bit signal. A single channel stands beside zeros.
    """
    samples = np.clip(np.rint(waveform(unit)), -32768, 32767)
    samples = np.pad(samples, ((0, 2 - len(samples)), (0, 0)))
    windows = sliding_window_view(samples, WINDOW, axis=1)[:, :: WINDOW // 2]
    return np.log1p(np.abs(rfft(windows * _HANN)[..., :-1])).reshape(-1, WINDOW // 2, 1)
