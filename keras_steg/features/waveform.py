"""The signal that parsed frames code (ISO/IEC 14496-3, 4.6.1 to 4.6.11).

It needs no bitstream, so it also serves values that were embedded in memory. Noise substitution,
intensity stereo, temporal noise shaping, prediction and SBR are left out: no scheme touches their
parameters. For a stream without those tools, the result is a decoder's.
"""

from functools import cache

import numpy as np
from scipy.fft import dct
from scipy.signal.windows import cosine, kaiser_bessel_derived

from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames

SHORT = s.FRAME // 8
FLAT = (s.FRAME - SHORT) // 2  # samples on either side of a short slope in half a long window
LONG_START, LONG_STOP = 1, 3
_GAINS = np.exp2((np.arange(256) - 100) / 4).astype(np.float32)


@cache
def _slopes() -> tuple[np.ndarray, np.ndarray]:
    """Rising halves of short windows by [shape], and of long ones by [is steep, shape]."""
    short, long = (
        np.array([cosine(2 * size), kaiser_bessel_derived(2 * size, np.pi * alpha)])[:, :size]
        for size, alpha in ((SHORT, 6), (s.FRAME, 4))
    )
    steep = np.pad(short, ((0, 0), (FLAT, FLAT)), constant_values=(0, 1))
    return short.astype(np.float32), np.array([long, steep], np.float32)


def _spectrum(frames: Frames) -> np.ndarray:
    values = frames.qmdct().astype(np.float32)
    gains = _GAINS[frames.bands[:, :, s.SCALEFACTORS]].repeat(4, axis=-1)
    spectrum = values * np.cbrt(np.abs(values)) * gains
    if spectrum.shape[1] == 2:
        coded = (frames.books <= cb.ESCAPE_BOOK).all(axis=1)
        joint = ((frames.bands[:, 0, s.MID_SIDE] > 0) & coded).repeat(4, axis=-1)
        mid, side = spectrum.swapaxes(0, 1)
        spectrum = np.stack([mid + side * joint, np.where(joint, mid - side, side)], axis=1)
    return spectrum


def _imdct(spectrum: np.ndarray) -> np.ndarray:
    size = spectrum.shape[-1]
    folded = dct(spectrum, 4) / (2 * size)
    parts = folded[..., size // 2 :], -folded[..., ::-1], -folded[..., : size // 2]
    return np.concatenate(parts, axis=-1)


def waveform(frames: Frames) -> np.ndarray:
    """float32 (channels, samples) on the 16-bit scale, for one channel element.

    The first frame only supplies its overlap, so there are 1024 samples for each of the others.
    """
    spectrum, (short, long) = _spectrum(frames), _slopes()
    sequence, shape = frames.side[:, :, s.SEQUENCE], frames.side[:, :, s.SHAPE]
    before = np.concatenate([shape[:1], shape[:-1]])
    blocks = _imdct(spectrum)
    blocks[..., : s.FRAME] *= long[1 * (sequence == LONG_STOP), before]
    blocks[..., s.FRAME :] *= long[1 * (sequence == LONG_START), shape, ::-1]
    for at in zip(*np.nonzero(sequence == s.EIGHT_SHORT), strict=True):
        windows = _imdct(spectrum[at].reshape(8, SHORT))
        rising = windows[:, :SHORT] * short[[before[at], *[shape[at]] * 7]]
        falling = windows[:, SHORT:] * short[shape[at], ::-1]
        blocks[at] = np.pad(rising.ravel(), (FLAT, FLAT + SHORT))
        blocks[at] += np.pad(falling.ravel(), (FLAT + SHORT, FLAT))
    samples = blocks[1:, :, : s.FRAME] + blocks[:-1, :, s.FRAME :]
    return samples.swapaxes(0, 1).reshape(spectrum.shape[1], -1)
