"""The ways of embedding that the shipped audio models are tested on."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from keras_steg.aac import codebooks as cb
from keras_steg.aac.stream import Frames
from keras_steg.features.grid import SCHEMES
from keras_steg.stego.audio import Scheme, scheme_named
from keras_steg.stego.carriers import CarrierScheme
from keras_steg.stego.hcm import Hcm, candidate_pairs, pair_greedily
from keras_steg.stego.min import Min
from keras_steg.stego.rechoose import rechoose_books
from keras_steg.stego.sign import Sign

from ..pretrain.audio_mix import pairing

Condition = Callable[[Frames, np.random.Generator], Frames]
PAPER_SCHEMES = SCHEMES[:3]
PAPER_RATES = (0.1, 0.2, 0.3, 0.5, 1.0)
CELLS = [f"{scheme} {rate}" for scheme in PAPER_SCHEMES for rate in PAPER_RATES]
_ENGLISH = b"Meet me by the old bridge at nine, and bring the papers that we spoke of. "


def _random_bits(scheme: Scheme, rate: float, frames: Frames, rng: np.random.Generator) -> Frames:
    return frames.with_values(scheme.simulate(frames, rate, rng))


def _plain_text(
    scheme: CarrierScheme, rate: float, in_order: bool, frames: Frames, rng: np.random.Generator
) -> Frames:
    carriers = scheme.carriers(frames)
    at = (carriers if in_order else rng.permutation(carriers))[: round(rate * len(carriers))]
    bits = np.resize(np.unpackbits(np.frombuffer(_ENGLISH, np.uint8)), len(at))
    return frames.with_values(scheme.flip(frames, at[scheme.read(frames, at) != bits], rng))


def rechosen(condition: Condition, frames: Frames, rng: np.random.Generator) -> Frames:
    return rechoose_books(condition(frames, rng))


@cache
def conditions() -> dict[str, Condition]:
    """The test conditions by name. No pairing here is among those of training."""
    table: dict[str, Condition] = {"cover": lambda frames, rng: frames}
    table["cover, books chosen again"] = partial(rechosen, table["cover"])
    for name in SCHEMES:
        scheme = scheme_named(name)
        for rate in PAPER_RATES if name in PAPER_SCHEMES else (0.1, 0.3, 1.0):
            table[f"{name} {rate}"] = partial(_random_bits, scheme, rate)
        if name in PAPER_SCHEMES and isinstance(scheme, CarrierScheme):
            table[f"{name} 0.3, ASCII"] = partial(_plain_text, scheme, 0.3, False)
            table[f"{name} 0.3, ASCII in order"] = partial(_plain_text, scheme, 0.3, True)
            table[f"{name} 0.3, books chosen again"] = partial(rechosen, table[f"{name} 0.3"])
    pairs = candidate_pairs()
    by_code = pairs[np.argsort(abs(cb.CODE[pairs[:, 1]] - cb.CODE[pairs[:, 2]]), kind="stable")]
    others = {
        "hcm 0.5, random pairs within distance 2": (pairing(1000, 2), 0.5),
        "hcm 0.5, random pairs at any distance": (pairing(1001, 99), 0.5),
        "hcm 0.5, pairs of neighbouring codes": (Hcm(pair_greedily(by_code)), 0.5),
        "sign 1.0, alpha 1": (Sign(1), 1.0),
        "sign 1.0, alpha 3": (Sign(3), 1.0),
    }
    return table | {name: partial(_random_bits, *how) for name, how in others.items()}


def in_part(name: str, size: int, frames: Frames, rng: np.random.Generator) -> Frames:
    """Rate 1 in `size` frames at a random place."""
    start, values = int(rng.integers(len(frames) - size)), frames.values.copy()
    values[start : start + size] = scheme_named(name).simulate(frames[start : start + size], 1, rng)
    return frames.with_values(values)


def _at_start(scheme: CarrierScheme, size: int, frames: Frames, rng: np.random.Generator) -> Frames:
    return _plain_text(scheme, 8 * size / max(scheme.capacity_bits(frames), 1), True, frames, rng)


def song_conditions(sample_rate: int) -> dict[str, Condition]:
    """Short messages in long files."""
    ten_seconds = 10 * sample_rate // 1024
    return {
        "min 1.0 in ten seconds": partial(in_part, "min", ten_seconds),
        "hcm 1.0 in ten seconds": partial(in_part, "hcm", ten_seconds),
        "min, 500 bytes at the start": partial(_at_start, Min(), 500),
        "hcm, 500 bytes at the start": partial(_at_start, Hcm(), 500),
    }
