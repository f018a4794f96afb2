"""Train a shipped audio network for a given time. Run it again to resume.

    python -m keras_steg.recipes.pretrain.audio_train larxnet|carrier_net CORPUS WORK MINUTES

The learning rate and LARXNet's curriculum follow the share of the time that has passed. A CPU
spends most of it on crops, which give more steps.
"""

import json
import sys
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.containers.source import open_stream
from keras_steg.data.audio_batches import Batches, Collate, Example, Library, paired
from keras_steg.features.grid import SCHEMES
from keras_steg.features.views import view_of
from keras_steg.layers.device import has_gpu
from keras_steg.models.carrier_net import build_carrier_net
from keras_steg.models.weights import save_weights
from keras_steg.training import carrier
from keras_steg.training.fit import STATE, compile_model, fit
from keras_steg.training.precision import dtype_policy, fastest_policy

from ..provenance import record
from .audio_conditions import PAPER_SCHEMES, random_rate, training_example
from .audio_corpus import DESCRIPTION, SEED, read_index
from .audio_stem import build_saturating, fold

# CarrierNet is as large as scanning at 200 times real time on two cores allows.
ARGUMENTS: dict[str, Any] = {"larxnet": {}, "carrier_net": {"width": 48, "gates": 32}}
BUILDERS: dict[str, Callable[..., keras.Model]] = {
    "larxnet": build_saturating,
    "carrier_net": partial(build_carrier_net, **ARGUMENTS["carrier_net"]),
}
PEAK_RATE = 3e-3
CROPS = {"larxnet": (10, 1024, 1), "carrier_net": (12, 128, 16)}
SCHEME_SHARES = (0.19, 0.33, 0.33, 0.03, 0.12)  # the hardest of the paper's schemes get the most


def example(
    architecture: str, library: Library, path: Path, progress: float, rng: np.random.Generator
) -> Example:
    stream = library.open(path)
    unit = library.random_unit(stream, len(stream), rng)[0]
    if architecture == "carrier_net":
        name = SCHEMES[np.searchsorted(np.cumsum(SCHEME_SHARES[:-1]), rng.random())]
        return training_example(unit, rng, name, random_rate(rng, 0.05), 0.4)
    # Rates come down from 1. Two cores get no further than 0.3.
    lowest = 0.1 ** float(np.clip((progress - 0.15) / 0.4 if has_gpu() else progress - 0.5, 0, 1))
    rate = 1.0 if rng.random() < 0.2 else random_rate(rng, lowest)
    return training_example(unit, rng, PAPER_SCHEMES[rng.integers(3)], rate, 0.2)


def cropped(
    collate: Collate, shape: tuple[int, ...], examples: Sequence[Example]
) -> tuple[Any, Any]:
    """The first frames, and a part of the spectrum: seldom the top, which is mostly empty."""
    inputs, targets = collate(examples)
    quarters = (0, 0, 0, 1, 2, 2, 3, 4)[zlib.crc32(examples[0].stego.values.tobytes()) % 8]
    start = quarters * (inputs.shape[2] - shape[1]) // 4
    part = np.s_[:, : shape[0], start : start + shape[1]]
    if isinstance(targets, dict):
        targets["changes"] = targets["changes"][part]
    return inputs[part], targets


def _stage(
    architecture: str,
    corpus: Path,
    folder: Path,
    seconds: float,
    span: tuple[float, float],
    weights: list[np.ndarray],
) -> tuple[list[np.ndarray], list[dict[str, float]]]:
    """Train through `span`, a part of the `seconds`. Only the last stage sees whole units."""
    build, crops = BUILDERS[architecture], span[1] < 1
    with dtype_policy(fastest_policy()):
        model = fitted = build(input_shape=CROPS[architecture]) if crops else build()
    if weights:
        model.set_weights(weights)
    whole: Collate
    if architecture == "carrier_net":
        fitted, whole = carrier.trainer(model), carrier.collate
    else:
        compile_model(model)
        whole = paired(view_of(architecture))
    collate = partial(cropped, whole, CROPS[architecture]) if crops else whole
    library, index = Library(), read_index(corpus)
    size, steps, workers = (
        (32, 300, 5) if has_gpu() else (12 if crops else 8, 120 if crops else 45, 1)
    )

    def batches(split: str, count: int, progress: float, epoch: int) -> Batches:
        paths, seed = [corpus / c.file for c in index if c.split == split], [SEED, crops, epoch]
        chosen = np.random.default_rng(seed).integers(len(paths), size=count * size)
        draws = [partial(example, architecture, library, paths[k], progress) for k in chosen]
        return Batches(draws, collate, size, seed, workers)

    def training_batches(epoch: int) -> Batches:
        history = json.loads((folder / STATE).read_bytes())["history"] if epoch else []
        progress = span[0] + sum(row["seconds"] for row in history) / seconds
        rate = PEAK_RATE * min((1.01 - progress) / 0.6, 1.0 if epoch else 0.3)
        fitted.optimizer.learning_rate.assign(rate)
        return batches("train", steps, progress, epoch + 1)

    validation, limit = batches("validation", steps // 15, 1.0, 0), seconds * (span[1] - span[0])
    history = fit(fitted, training_batches, validation, folder, 10**6, seconds=limit).history
    # The rate decays to nothing, so the last epoch is kept and not the luckiest.
    fitted.load_weights(folder / f"epoch-{len(history)}.weights.h5")
    return model.get_weights(), [row | {"pairs": size * steps, "crops": crops} for row in history]


def train(architecture: str, corpus: Path, work: Path, minutes: float) -> None:
    keras.utils.set_random_seed(SEED)
    weights: list[np.ndarray] = []
    history = []
    for span in [(0.0, 1.0)] if has_gpu() else [(0.0, 0.8), (0.8, 1.0)]:
        folder = work / architecture / f"checkpoints-{span[1]}"
        weights, rows = _stage(architecture, corpus, folder, 60 * minutes, span, weights)
        history += rows
    final = BUILDERS[architecture]()
    final.set_weights(weights)
    clips = [corpus / clip.file for clip in read_index(corpus) if clip.split == "train"]
    if architecture == "larxnet":
        rng, library = np.random.default_rng(SEED), Library()
        units = [example(architecture, library, clip, 1.0, rng).cover for clip in clips[::200]]
        final = fold(final, np.stack([view_of(architecture)(unit) for unit in units]))
    else:
        carrier.fit_census(final, (open_stream(clip).parse() for clip in clips))
    save_weights(final, work / architecture)
    record(
        work / architecture / "training.json",
        {"history": history},
        command=f"python -m {__spec__.name} {architecture} CORPUS WORK {minutes:g}",
        data=DESCRIPTION,
        seed=SEED,
    )


if __name__ == "__main__":
    train(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), float(sys.argv[4]))
