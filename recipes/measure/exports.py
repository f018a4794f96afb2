"""The size, latency and accuracy of a model's TFLite exports at each precision.

WORK is that of `recipes/pretrain`. A sample is one unit or one sentence, and is called stego above
a probability of 0.5.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np

from keras_steg.containers.source import open_stream
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.runtime import Runtime
from keras_steg.errors import InputError
from keras_steg.features.units import active_units
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training.export import TOLERANCES, export
from keras_steg.training.metrics import share
from keras_steg.training.predict import STEGO, probabilities

from ..pretrain.audio_corpus import SEED, read_index
from ..pretrain.text_pool import outside_sets
from ..provenance import record
from .audio_conditions import PAPER_SCHEMES, conditions
from .audio_network import is_first

SENTENCES = 500
DATA = {
    "audio": "one unit of each test recording, as a cover and with MIN, SIGN or HCM at rate 0.3",
    "text": f"{SENTENCES} cover and stego sentences each of SeSy's movie_hc",
}


def _pairs(folder: ModelFolder, work: Path) -> Iterator[list[np.ndarray]]:
    """A cover and a stego input."""
    if folder.kind == "text":
        vocabulary, sides = Vocabulary.load(folder.path), outside_sets(work)["movie_hc"]
        for pair in zip(*(side[:SENTENCES] for side in sides), strict=True):
            yield [np.array([vocabulary.encode(text.split())]) for text in pair]
        return
    rng, view = np.random.default_rng(SEED), folder.audio_architecture.view
    corpus = work / "clips"
    clips = {c.recording: c for c in read_index(corpus) if c.split == "test" and is_first(c)}
    for k, clip in enumerate(clips.values()):
        if units := list(active_units(open_stream(corpus / clip.file).parse())):
            cover = units[len(units) // 2][1]
            stego = conditions()[f"{PAPER_SCHEMES[k % 3]} 0.3"](cover, rng)
            yield [view(cover)[None], view(stego)[None]]


def measure(folder: ModelFolder, work: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    inputs = [one for pair in _pairs(folder, work) for one in pair]
    labels, reference = np.arange(len(inputs)) % 2, None
    for precision in TOLERANCES if folder.has_weights else ["int8"]:
        with TemporaryDirectory() as directory:
            try:
                export(folder.path, path := Path(directory, "model.tflite"), "tflite", precision)
            except InputError as error:
                found[precision] = {"refused": error.cause}
                continue
            runtime, size = Runtime(path), path.stat().st_size
        outputs, seconds = [], []
        for one in inputs:
            start = time.perf_counter()
            outputs.append(runtime(one))
            seconds.append(time.perf_counter() - start)
        flagged = probabilities(folder, np.concatenate(outputs))[:, STEGO] > 0.5
        reference = flagged if reference is None else reference
        found[precision] = {
            "bytes": size,
            "milliseconds": 1000 * float(np.median(seconds)),
            "accuracy": share(flagged == labels, np.arange(len(labels)) // 2),
            "decisions_changed": float(np.mean(flagged != reference)),
        }
    return found


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("model")
@click.argument("out", type=click.Path(path_type=Path))
def main(work: Path, model: str, out: Path) -> None:
    folder = ModelFolder.open(model)
    command = f"python -m {__spec__.name} WORK {folder.config['name']} OUT"
    record(out, measure(folder, work), command=command, data=DATA[folder.kind], seed=SEED)


if __name__ == "__main__":
    main()
