"""More training covers, made from the corpus's training clips. Run it again to resume.

    python -m keras_steg.recipes.pretrain.audio_remix CORPUS COUNT

A few hundred recordings are too few to show a detector how covers differ. A remix plays one of
them at another speed, level, tone and stereo width, sometimes over a second, and is encoded anew.
"""

import sys
from dataclasses import asdict, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from keras_steg.containers.encode import ENCODERS, Encoding, decode, encode
from keras_steg.errors import InputError
from keras_steg.files import atomic_file, write_json
from keras_steg.parallel import CORES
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


def remix(corpus: Path, sources: list[Clip], number: int) -> Clip | None:
    rng = np.random.default_rng([SEED, number])
    first, second = (sources[k] for k in rng.integers(len(sources), size=2))
    encoding = Encoding(ENCODERS[number % len(ENCODERS)])
    if rng.random() < 0.4:
        encoding = varied_encoding(rng, encoding.encoder, first.speech)
    path = corpus / "remix" / f"{number}.aac"
    try:
        if not path.exists():
            signal = _played(corpus / first.file, encoding, rng)
            if rng.random() < 0.25:
                under = _played(corpus / second.file, encoding, rng)
                signal += np.resize(under, signal.shape) * 10 ** rng.uniform(-1.5, 0)
            samples = np.clip(signal * 32767 * 10 ** rng.uniform(-1.5, 0.1), -32768, 32767)
            with atomic_file(path) as scratch:
                scratch.write_bytes(encode(samples.round().astype(np.int16), encoding))
    except InputError as error:
        print(f"left out remix {number}: {error.cause}", file=sys.stderr)
        return None
    file = path.relative_to(corpus).as_posix()
    return replace(first, file=file, role="remix", encoder=encoding.encoder, settings=str(encoding))


def build(corpus: Path, count: int) -> None:
    sources = [c for c in read_index(corpus) if c.split == "train" and c.role == "standard"]
    with get_context("spawn").Pool(CORES) as pool:
        made = pool.imap(partial(remix, corpus, sources), range(count), 50)
        clips = [asdict(clip) for clip in track(made, "remixes", count) if clip]
    write_json(corpus / REMIXES, clips)


if __name__ == "__main__":
    build(Path(sys.argv[1]), int(sys.argv[2]))
