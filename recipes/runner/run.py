"""Running the cells that have no result yet."""

import logging
import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import Lock

import keras

from keras_steg.models.teacher import require_hub
from keras_steg.parallel import Cluster, ordered_map
from keras_steg.progress import console

from ..provenance import record
from . import audio_cells, text_cells
from .cell import Cell, read_result
from .sources import Origin, claim
from .trainers import policy_of

METHODS = {
    "audio_network": audio_cells.audio_network,
    "discriminants": audio_cells.discriminants,
    "text_network": text_cells.text_network,
    "baseline": text_cells.baseline,
}
_KERAS = Lock()  # its seeds and dtype policy are global, so a worker's threads take turns


def run_cells(
    experiment: str,
    pending: Sequence[Cell],
    origins: Mapping[str, Origin],
    out: Path,
    cluster: Cluster | None = None,
) -> None:
    """Train, test and record each cell. On a cluster, the stages of a curriculum are one task."""
    if any(cell.variant.has_teacher and cell.preset.teacher.preset for cell in pending):
        require_hub()
    chains = defaultdict(list)
    for cell in pending:
        chains[cell.first_stage.key].append(cell)
    job, done = partial(_run_chain, experiment, origins, out), 0
    for results in (
        ordered_map(job, chains.values(), cluster) if cluster else map(job, chains.values())
    ):
        for cell in results:
            accuracy, done = read_result(cell.path(out))["result"]["accuracy"], done + 1
            console.print(f"[{done}/{len(pending)}] {cell.key}: test accuracy {accuracy:.2%}")


def _run_chain(
    experiment: str, origins: Mapping[str, Origin], out: Path, cells: list[Cell]
) -> list[Cell]:
    # TensorFlow mistakes one model after another for needless retracing, and warns.
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    for cell in cells:
        origin = origins[cell.data.source]
        with _KERAS, claim(origin.checkpoints(cell)):
            if not cell.path(out).exists():  # another process may have finished it meanwhile
                _run_cell(experiment, cell, origin, out)
    return cells


def _run_cell(experiment: str, cell: Cell, origin: Origin, out: Path) -> None:
    console.print(f"running {cell.key}")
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
