"""More training covers, made from the corpus's training clips.

A few hundred recordings are too few to show a detector how covers differ. A remix plays one of
them at another speed, level, tone and stereo width, sometimes over a second, and is encoded anew.
Some also get the flaws of real recorders and telephone lines.
"""

import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from keras_steg.containers.encode import Encoding, decode, encode
from keras_steg.errors import InputError
from keras_steg.files import atomic_file, write_json
from keras_steg.parallel import ordered_map
from keras_steg.progress import track

from .audio_corpus import REMIXES, SECONDS, SEED, Clip, read_index, varied_encoding


def _played(path: Path, encoding: Encoding, rng: np.random.Generator) -> np.ndarray:
    """A clip at a random speed and tone, with a peak of 1."""
    rate = 100 * round(encoding.sample_rate * 2 ** rng.uniform(-0.45, 0.3) / 100)
    seconds = SECONDS * encoding.sample_rate / rate
    signal = decode(path, replace(encoding, sample_rate=rate), 0, seconds).astype(float)
    signal = lfilter([1, rng.choice([0, rng.uniform(-0.8, 0.8)])], 1, signal, axis=0)
    middle = signal.mean(axis=1, keepdims=True)
    signal = middle + (signal - middle) * rng.choice([0, 0.3, 1, 1, 1, 1, 1.5])
    return signal / (np.abs(signal).max() + 1)


def _flawed(signal: np.ndarray, sample_rate: int, rng: np.random.Generator) -> np.ndarray:
    """A signal of peak 1 at a random level, now and then with one of each kind of flaw."""
    time = np.arange(len(signal))[:, None] / sample_rate
    signal = signal * 10 ** rng.choice([rng.uniform(-1.5, 0.1), 0.6, -3.3], p=[0.9, 0.05, 0.05])
    if rng.random() < 0.15:  # pauses
        signal = signal * (time * rng.uniform(0.2, 0.6) % 1 < 0.6)
    if rng.random() < 0.1:  # an offset
        signal = signal + rng.choice([-1, 1]) * 10 ** rng.uniform(-3.7, -1.5)
    if rng.random() < 0.1:  # mains hum
        hum = np.sin(2 * np.pi * rng.choice([50, 60]) * time * [1, 2, 3, 5]) @ rng.random((4, 1))
        signal = signal + hum * 10 ** rng.uniform(-3.5, -1.8)
    return _a_law(signal) if rng.random() < 0.1 else signal


def _a_law(signal: np.ndarray) -> np.ndarray:
    """Quantised as G.711 does: sixteen levels an octave, and none at zero."""
    magnitude = np.minimum(np.abs(signal), 1 - 1e-9)
    step = 2 ** np.floor(np.log2(np.maximum(magnitude, 2**-7))) / 16
    return np.where(signal < 0, -1, 1) * (magnitude // step + 0.5) * step


def remix(corpus: Path, sources: list[Clip], encoders: Sequence[str], number: int) -> Clip | None:
    rng = np.random.default_rng([SEED, number])
    first, second = (sources[k] for k in rng.integers(len(sources), size=2))
    encoding = Encoding(encoders[number % len(encoders)])
    if rng.random() < 0.4:
        encoding = varied_encoding(rng, encoding.encoder, first.speech)
    path = corpus / "remix" / f"{number}.aac"
    try:
        if not path.exists():
            signal = _played(corpus / first.file, encoding, rng)
            if rng.random() < 0.25:
                under = _played(corpus / second.file, encoding, rng)
                signal += np.resize(under, signal.shape) * 10 ** rng.uniform(-1.5, 0)
            samples = np.clip(32768 * _flawed(signal, encoding.sample_rate, rng), -32768, 32767)
            with atomic_file(path) as scratch:
                scratch.write_bytes(encode(samples.round().astype(np.int16), encoding))
    except InputError as error:
        print(f"left out remix {number}: {error.cause}", file=sys.stderr)
        return None
    file = path.relative_to(corpus).as_posix()
    return replace(first, file=file, role="remix", encoder=encoding.encoder, settings=str(encoding))


def build(corpus: Path, count: int, encoders: Sequence[str]) -> None:
    sources = [c for c in read_index(corpus) if c.split == "train" and c.role == "standard"]
    made = ordered_map(partial(remix, corpus, sources, encoders), range(count))
    write_json(corpus / REMIXES, [asdict(clip) for clip in track(made, "remixes", count) if clip])
