"""What training and evaluating need from a medium's data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import keras

from keras_steg.errors import InputError
from keras_steg.training.covers import Cover
from keras_steg.training.metrics import Scores
from keras_steg.training.predict import Predict
from keras_steg.training.schedule import Epoch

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
    vectors: Path | None = None  # text: a word2vec or GloVe file, or an encoder's folder

    @classmethod
    def of(cls, **given: Any) -> "Source":
        """From a caller's keywords, where a path may be a string."""
        for name in ("data", "cover", "stego", "vectors"):
            given[name] = Path(given[name]) if given.get(name) else None
        source = cls(**given)
        own = [source.cover, source.stego]
        if any(own) if source.data else not all(own):
            raise InputError("give either a data set, or both cover and stego files")
        for path in (source.data, *own, source.vectors):
            if path and not path.exists():
                raise InputError("does not exist", path)
        return source


class Task(Protocol):
    """Cover and stego samples in splits, as one architecture reads them."""

    seed: int

    def batches(self, split: Split, epoch: Epoch) -> keras.utils.PyDataset:
        """The same batches for the same seed, split and epoch."""

    def scores(self, predict: Predict, split: Split) -> Scores:
        """Of every sample of the split."""

    def covers(self, split: Split) -> Sequence[Cover]:
        """The innocent side of the split, for setting thresholds."""
