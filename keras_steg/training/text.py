"""Text data as a task."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from keras_steg.data.steps import steps_of
from keras_steg.data.text_batches import LengthBatches, TokenRows
from keras_steg.data.text_sets import Pair, read_own_files, read_text_set
from keras_steg.detect.preprocess import TextPreprocessor
from keras_steg.detect.text_scores import MAX_TOKENS
from keras_steg.errors import InputError
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training.covers import Cover
from keras_steg.training.metrics import Scores
from keras_steg.training.predict import STEGO, Predict
from keras_steg.training.schedule import Epoch
from keras_steg.training.task import Source, Split

BATCH_SIZE, SCORING_BATCH_SIZE = 64, 256
# A set's covers come from many documents, so long runs of them vary less than real documents do.
# Thresholds from a set therefore stop falling at this length.
SENTENCES_A_COVER = 20


def read_splits(source: Source, seed: int, test_only: bool = False) -> dict[str, Pair]:
    """The cover and the stego sentences by split. With `test_only`, all of a user's own test."""
    if source.scheme or source.rate:
        raise InputError("a text set has one scheme and rate; leave out --scheme and --rate")
    if source.data:
        return read_text_set(source.data)
    if not source.cover or not source.stego:
        raise InputError("give either a data set, or cover and stego files")
    return read_own_files(source.cover, source.stego, source.column, seed, test_only)


class TextTask:
    """Without a `preprocessor`, the vocabulary is that of the training sentences.

    `vectors` names what a new model starts from: word vectors, or an encoder's folder.
    """

    def __init__(
        self,
        splits: Mapping[str, Pair],
        seed: int,
        batch_size: int = BATCH_SIZE,
        preprocessor: TextPreprocessor | None = None,
        vectors: Path | None = None,
    ) -> None:
        self.splits, self.seed, self.batch_size, self.vectors = splits, seed, batch_size, vectors
        if preprocessor:
            self.preprocessor = preprocessor
        self._rows: dict[tuple[Split, Vocabulary], TokenRows] = {}

    @cached_property
    def preprocessor(self) -> TextPreprocessor:
        return TextPreprocessor.from_normalised(self.texts("train"))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.preprocessor.vocabulary

    def texts(self, split: Split) -> list[str]:
        """The covers, then the stego sentences."""
        return [text for side in self.splits[split] for text in side.texts]

    def labels(self, split: Split) -> np.ndarray:
        return np.repeat([0, 1], [len(side.texts) for side in self.splits[split]])

    def groups(self, split: Split) -> np.ndarray:
        """Each sentence's document. No cover shares one with a stego sentence."""
        covers, stego = self.splits[split]
        return np.array([*covers.documents, *(-1 - document for document in stego.documents)])

    def rows(self, split: Split) -> TokenRows:
        if (key := (split, self.vocabulary)) not in self._rows:
            self._rows[key] = encode(self.texts(split), self.vocabulary)
        return self._rows[key]

    def batches(self, split: Split, epoch: Epoch) -> LengthBatches:
        return self.batches_of(self.rows(split), self.labels(split), split, epoch)

    def batches_of(
        self, rows: TokenRows, targets: np.ndarray, split: Split, epoch: Epoch
    ) -> LengthBatches:
        """`batches`, for other token ids or targets of the split's sentences."""

        def one_pass(number: int) -> LengthBatches:
            seed = (self.seed, number) if split == "train" else None
            return LengthBatches(rows, targets, self.batch_size, seed)

        if epoch.steps is None:
            return one_pass(epoch.number)
        return steps_of(one_pass, epoch.first_step, epoch.steps)

    def scores(self, predict: Predict, split: Split) -> Scores:
        found = predict_rows(predict, self.rows(split))
        return Scores(self.labels(split), found[:, STEGO], self.groups(split))

    def covers(self, split: Split) -> list[Cover]:
        covers, _ = self.splits[split]
        texts = [covers.texts[k] for k in np.argsort(covers.documents, kind="stable")]
        starts = range(0, len(texts), SENTENCES_A_COVER)
        return [Cover(texts[at : at + SENTENCES_A_COVER], f"{split} {at}") for at in starts]


def encode(texts: Iterable[str], vocabulary: Vocabulary) -> TokenRows:
    """Of normalised sentences."""
    return TokenRows([vocabulary.encode(text.split())[:MAX_TOKENS] for text in texts])


def predict_rows(predict: Predict, rows: TokenRows) -> np.ndarray:
    """The two probabilities in the order of `rows`, computed in batches of similar length."""
    batches, outputs = LengthBatches(rows, None, SCORING_BATCH_SIZE), np.empty((len(rows), 2))
    for order in batches.order:
        outputs[order] = predict(rows.padded(order, batches.width(order)))
    return outputs
