"""What `train` and `evaluate` need from a medium."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, Protocol

import keras

from keras_steg.detect.folder import ModelFolder
from keras_steg.training.metrics import Scores

Split = Literal["train", "validation", "test"]


@dataclass(frozen=True)
class Source:
    """A set made by `dataset`, or the user's own cover and stego files or folders."""

    data: Path | None = None
    cover: Path | None = None
    stego: Path | None = None
    scheme: str | None = None  # audio sets: train on this scheme alone
    rate: float | None = None  # audio sets: and on this rate alone
    column: str | None = None  # text tables: the column that holds the text
    vectors: Path | None = None  # text: a word2vec or GloVe file


class Task(Protocol):
    """One architecture on one source.

    With a `folder`, the task serves that trained model: it takes the folder's vocabulary or other
    state. With `test_only`, all of a user's own files are the test split.
    """

    def __init__(
        self,
        architecture: str,
        source: Source,
        seed: int,
        batch_size: int | None = None,
        folder: ModelFolder | None = None,
        test_only: bool = False,
    ) -> None: ...

    def arguments(self) -> dict[str, Any]:
        """Builder arguments that follow from the data, such as the vocabulary size."""

    def prepare(self, model: keras.Model, fresh: bool) -> keras.Model | None:
        """Compile the model, and if it is `fresh` set weights that start from the data.

        To train through further outputs, compile and return a model over the same layers instead.
        """

    def batches(self, split: Split, epoch: int = 0) -> keras.utils.PyDataset:
        """The same batches for the same seed, split and epoch."""

    def scores(self, model: keras.Model, split: Split) -> Scores: ...

    def save(self, model: keras.Model, directory: Path) -> dict[str, Any]:
        """Write a float32 model's weights, TFLite file and whatever else `scan` needs.

        Returns the medium's part of `config.json`: `rule` (in words, how outputs become a
        verdict), `thresholds` (calibrated on validation covers) and any more.
        """


def task_class(kind: str) -> type[Task]:
    return getattr(import_module(f"keras_steg.training.{kind}"), f"{kind.title()}Task")
