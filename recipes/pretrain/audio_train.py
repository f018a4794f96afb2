"""Train a shipped audio network for a given time. Run it again to resume.

    python -m keras_steg.recipes.pretrain.audio_train larxnet|carrier_net CORPUS WORK MINUTES

The learning rate and LARXNet's curriculum follow the share of the time that has passed.
"""

import json
import sys
from functools import partial
from pathlib import Path

import keras
import numpy as np

from keras_steg.data.audio_batches import Batches, Example, Library, paired
from keras_steg.features.grid import SCHEMES
from keras_steg.features.views import view_of
from keras_steg.layers.device import has_gpu
from keras_steg.models.registry import builder
from keras_steg.models.weights import save_weights
from keras_steg.training import carrier
from keras_steg.training.fit import STATE, compile_model, fit
from keras_steg.training.precision import dtype_policy, fastest_policy

from ..provenance import record
from .audio_conditions import PAPER_SCHEMES, random_rate, training_example
from .audio_corpus import DESCRIPTION, SEED, read_index

PEAK_RATE = 3e-3
SCHEME_SHARES = (0.17, 0.4, 0.28, 0.03, 0.12)  # the hardest of the paper's schemes gets the most


def example(
    architecture: str, library: Library, path: Path, progress: float, rng: np.random.Generator
) -> Example:
    stream = library.open(path)
    unit = library.random_unit(stream, len(stream), rng)[0]
    if architecture == "carrier_net":
        name = SCHEMES[np.searchsorted(np.cumsum(SCHEME_SHARES[:-1]), rng.random())]
        return training_example(unit, rng, name, random_rate(rng, 0.05), 0.4)
    lowest = 0.1 ** float(np.clip((progress - 0.15) / 0.4, 0, 1))
    rate = 1.0 if rng.random() < 0.2 else random_rate(rng, lowest)
    return training_example(unit, rng, PAPER_SCHEMES[rng.integers(3)], rate, 0.2)


def train(architecture: str, corpus: Path, work: Path, minutes: float) -> None:
    keras.utils.set_random_seed(SEED)
    with dtype_policy(fastest_policy()):
        model = fitted = builder(architecture)()
    if architecture == "carrier_net":
        fitted, collate = carrier.trainer(model), carrier.collate
    else:
        compile_model(model)
        collate = paired(view_of(architecture))
    library, index, checkpoints = Library(), read_index(corpus), work / architecture / "checkpoints"
    size, steps, workers = (32, 300, 5) if has_gpu() else (8, 50, 1)

    def batches(split: str, count: int, progress: float, epoch: int) -> Batches:
        paths = [corpus / clip.file for clip in index if clip.split == split]
        chosen = np.random.default_rng([SEED, epoch]).integers(len(paths), size=count * size)
        draws = [partial(example, architecture, library, paths[k], progress) for k in chosen]
        return Batches(draws, collate, size, [SEED, epoch], workers)

    def training_batches(epoch: int) -> Batches:
        history = json.loads((checkpoints / STATE).read_bytes())["history"] if epoch else []
        progress = sum(row["seconds"] for row in history) / (60 * minutes)
        rate = PEAK_RATE * min((1.01 - progress) / 0.6, 1.0) if epoch else PEAK_RATE / 3
        fitted.optimizer.learning_rate.assign(rate)
        return batches("train", steps if epoch else steps // 3, progress, epoch + 1)

    validation = batches("validation", steps // 15, 1.0, 0)
    run = fit(fitted, training_batches, validation, checkpoints, 10**6, seconds=60 * minutes)
    # The rate has decayed to nothing by the last epoch, so that one is kept.
    fitted.load_weights(checkpoints / f"epoch-{len(run.history)}.weights.h5")
    final = builder(architecture)()
    final.set_weights(model.get_weights())
    save_weights(final, work / architecture)
    pairs = size * (steps * (len(run.history) - 1) + steps // 3)
    record(
        work / architecture / "training.json",
        {"pairs_of_units": pairs, "history": run.history},
        command=f"python -m {__spec__.name} {architecture} CORPUS WORK {minutes:g}",
        data=DESCRIPTION,
        seed=SEED,
    )


if __name__ == "__main__":
    train(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), float(sys.argv[4]))
