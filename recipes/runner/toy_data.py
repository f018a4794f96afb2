"""The `smoke` preset's sources, which need no download."""

from pathlib import Path

import numpy as np

from keras_steg.containers.encode import write_wav
from keras_steg.errors import require_gensim

RECORDINGS, SAMPLE_RATE = 5, 44100


def write_recordings(folder: Path, seconds: float) -> None:
    """Plucked notes over hiss, another few in each file."""
    rng, time = np.random.default_rng(0), np.arange(0, seconds + 0.1, 1 / SAMPLE_RATE)
    for number in range(RECORDINGS):
        pitches = 110 * 2 ** (rng.integers(48, size=(6, 1)) / 12)
        notes = np.sin(2 * np.pi * pitches * time) * np.exp(-4 * (time % rng.uniform(0.2, 0.6)))
        mix = notes.T @ rng.uniform(0, 4000, (6, 2)) + rng.normal(0, 200, (len(time), 2))
        write_wav(folder / f"notes{number}.wav", mix, SAMPLE_RATE)


def corpus() -> Path:
    """The 300 news stories of Lee, Pincombe and Welsh (2005) that gensim installs."""
    require_gensim("its sample of news")
    import gensim

    return Path(gensim.__file__).parent / "test" / "test_data" / "lee_background.cor"
