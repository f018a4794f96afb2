"""Running the cells that have no result yet."""

import shutil
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import keras

from keras_steg.models.teacher import require_hub
from keras_steg.progress import console

from ..provenance import record
from . import audio_cells, text_cells
from .cell import Cell
from .network import policy_of
from .sources import Origin

METHODS = {
    "audio_network": audio_cells.audio_network,
    "discriminants": audio_cells.discriminants,
    "text_network": text_cells.text_network,
    "baseline": text_cells.baseline,
}


def run_cells(
    experiment: str, pending: Sequence[Cell], origins: Mapping[str, Origin], out: Path
) -> None:
    """Train, test and record each cell in turn."""
    if any(cell.model == "ms-tl" and cell.preset.teacher.preset for cell in pending):
        require_hub()
    for number, cell in enumerate(pending, 1):
        if cell.path(out).exists():  # another process has finished it meanwhile
            continue
        console.print(f"[{number}/{len(pending)}] {cell.key}")
        origin = origins[cell.data.source]
        with _eager() if cell.preset.toy else nullcontext():
            result = METHODS[cell.variant.method](cell, origin)
        if cell.variant.method.endswith("network"):
            result |= {"backend": keras.backend.backend(), "policy": policy_of(cell.preset)}
        result["settings"] = cell.settings
        source = "--corpora CORPORA" if cell.data.corpus else "--recordings RECORDINGS"
        command = (
            f"keras-steg reproduce {experiment} --preset {cell.preset.name} --model {cell.model} "
            f"--data {cell.data.name} --seed {cell.seed} --out OUT"
        ) + ("" if cell.preset.toy else f" {source}")
        record(cell.path(out), result, command=command, data=origin.description, seed=cell.seed)
        shutil.rmtree(origin.checkpoints(cell), ignore_errors=True)
        console.print(f"test accuracy {result['accuracy']:.2%}")


@contextmanager
def _eager() -> Iterator[None]:
    """For a handful of steps, tracing a TensorFlow graph costs more than it saves."""
    if keras.backend.backend() != "tensorflow":
        yield
        return
    import tensorflow as tf

    before = tf.config.functions_run_eagerly()
    tf.config.run_functions_eagerly(True)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*does not apply to tf.data")
            yield
    finally:
        tf.config.run_functions_eagerly(before)
