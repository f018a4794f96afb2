"""Training, evaluating and saving any text detector."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.data import text_vectors
from keras_steg.data.text_batches import LengthBatches, TokenRows
from keras_steg.data.text_sets import Pair, read_own_files, read_text_set
from keras_steg.detect import text_scores as verdicts
from keras_steg.detect.folder import TFLITE, ModelFolder
from keras_steg.detect.runtime import Runtime
from keras_steg.detect.thresholds import Thresholds
from keras_steg.errors import InputError
from keras_steg.layers.fused_embedding import FusedEmbedding
from keras_steg.models.text_encoder import Encoder
from keras_steg.models.weights import save_weights
from keras_steg.text import prose
from keras_steg.text.normalise import NORMALISATION
from keras_steg.text.vocabulary import VOCABULARY_FILE, Vocabulary
from keras_steg.training.convert import scan_precision
from keras_steg.training.fit import compile_model
from keras_steg.training.metrics import Scores
from keras_steg.training.task import Source, Split
from keras_steg.training.text_export import tflite

ENCODER = "text_encoder"
VOCAB_SIZE = 10_000
BATCH_SIZE, SCORING_BATCH_SIZE = 64, 256
ENCODER_LEARNING_RATE = 1e-4
# Validation covers come from many documents, so long runs of them vary less than real documents
# do. The threshold therefore stops falling at the last of these lengths.
CALIBRATED_LENGTHS = (3, 5, 10, 20)


class TextTask:
    """See `keras_steg.training.task.Task`.

    For `text_encoder`, `source.vectors` may name the folder of another BERT to start from.
    """

    def __init__(
        self,
        architecture: str,
        source: Source,
        seed: int,
        batch_size: int | None = None,
        folder: ModelFolder | None = None,
        test_only: bool = False,
    ) -> None:
        if source.scheme or source.rate:
            raise InputError("a text set has one scheme and rate; leave out --scheme and --rate")
        self.architecture, self.source, self.seed, self.folder = architecture, source, seed, folder
        self.batch_size = batch_size or BATCH_SIZE
        self.splits: dict[str, Pair]
        if source.data:
            self.splits = read_text_set(source.data)
        elif source.cover and source.stego:
            self.splits = read_own_files(source.cover, source.stego, source.column, seed, test_only)
        else:
            raise InputError("name a data set, or cover and stego files")
        self._rows: dict[str, TokenRows] = {}

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.load(str(self.source.vectors)) if self.source.vectors else Encoder.load()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self.folder:
            return Vocabulary.load(self.folder.path)
        if self.architecture == ENCODER:
            return self.encoder.vocabulary
        # Words seen once become [UNK], which so gets trained.
        return Vocabulary.from_sentences(self.texts("train"), VOCAB_SIZE, min_count=2)

    def texts(self, split: Split) -> list[str]:
        """The covers, then the stego sentences."""
        return [text for side in self.splits[split] for text in side.texts]

    def labels(self, split: Split) -> np.ndarray:
        return np.repeat([0, 1], [len(side.texts) for side in self.splits[split]])

    def rows(self, split: Split) -> TokenRows:
        if split not in self._rows:
            self._rows[split] = encode(self.texts(split), self.vocabulary)
        return self._rows[split]

    def arguments(self) -> dict[str, Any]:
        if self.architecture == ENCODER:
            return self.encoder.arguments
        return {"vocab_size": len(self.vocabulary)}

    def prepare(self, model: keras.Model, fresh: bool) -> None:
        is_encoder = self.architecture == ENCODER
        if fresh and is_encoder:
            self.encoder.fill(model)
        elif fresh:
            texts, vectors = self.texts("train"), self.source.vectors
            start_word_vectors(model, texts, self.vocabulary, self.seed, vectors)
        compile_model(model, ENCODER_LEARNING_RATE if is_encoder else 1e-3)

    def batches(self, split: Split, epoch: int = 0) -> keras.utils.PyDataset:
        seed = (self.seed, epoch) if split == "train" else None
        return LengthBatches(self.rows(split), self.labels(split), self.batch_size, seed)

    def scores(self, model: keras.Model | None, split: Split) -> Scores:
        """Without a `model`, the folder's TFLite file gives the scores."""
        if model is None and self.folder:
            sentences = [text.split() for text in self.texts(split)]
            odds = verdicts.sentence_scores(sentences, self.vocabulary, self.folder.runtime)
            probabilities = 1 / (1 + np.exp(-odds))
        else:
            probabilities = predict(model, self.rows(split))[:, 1]
        covers, stego = self.splits[split]
        groups = np.concatenate([covers.documents, -1 - np.array(stego.documents)])
        return Scores(self.labels(split), probabilities, groups)

    def save(self, model: keras.Model, directory: Path) -> dict[str, Any]:
        save_weights(model, directory)
        common = common_words(self.texts("train"))
        if self.folder:
            common = sorted({*common, *verdicts.word_lists(self.folder.path)[1]})
        described = save_for_scan(model, self.vocabulary, common, directory)
        covers = self.splits["validation"][0]
        sentences = [covers.texts[i].split() for i in np.argsort(covers.documents, kind="stable")]
        scores = verdicts.sentence_scores(sentences, self.vocabulary, Runtime(directory / TFLITE))
        lengths = np.array([len(sentence) for sentence in sentences])
        by_length = {
            size: verdicts.run_scores(scores, lengths, size) for size in CALIBRATED_LENGTHS
        }
        if not by_length[CALIBRATED_LENGTHS[0]]:
            by_length = {1: scores.tolist()}
        return described | {"thresholds": Thresholds.calibrate(by_length).to_json()}


def encode(
    texts: Iterable[str], vocabulary: Vocabulary, limit: int = verdicts.MAX_TOKENS
) -> TokenRows:
    return TokenRows([vocabulary.encode(text.split())[:limit] for text in texts])


def predict(
    model: keras.Model, rows: TokenRows, batch_size: int = SCORING_BATCH_SIZE
) -> np.ndarray:
    """The model's outputs in the order of `rows`, computed in batches of similar length."""
    batches = LengthBatches(rows, None, batch_size)
    outputs = np.empty((len(rows), 2), np.float32)
    for index, order in enumerate(batches.order):
        outputs[order] = model.predict_on_batch(batches.full(index))[: len(order)]
    return outputs


def start_word_vectors(
    model: keras.Model,
    texts: Sequence[str],
    vocabulary: Vocabulary,
    seed: int,
    path: Path | None = None,
) -> None:
    """Fill the model's word2vec table, if it has one, from a file or else by training on `texts`.

    That table is a `FusedEmbedding`'s, or a stock `Embedding` that is named `word2vec`.
    """
    for layer in model.layers:
        if isinstance(layer, FusedEmbedding) or layer.name == "word2vec":
            variable = layer.word2vec if isinstance(layer, FusedEmbedding) else layer.embeddings
            table = np.array(variable.numpy())
            if path:
                vectors = text_vectors.read_vectors(path, vocabulary, table.shape[1])
            else:
                vectors = text_vectors.train_vectors(texts, vocabulary, table.shape[1], seed)
            table[[vocabulary.ids[word] for word in vectors]] = list(vectors.values())
            variable.assign(table)


def common_words(texts: Iterable[str]) -> list[str]:
    return list(Vocabulary.from_sentences(texts, prose.COMMON_WORDS + 2).tokens[2:])


def save_for_scan(
    model: keras.Model, vocabulary: Vocabulary, common: Sequence[str], directory: Path
) -> dict[str, Any]:
    """Write the TFLite file and the word lists, and return their part of the configuration."""
    (directory / TFLITE).write_bytes(tflite(model, scan_precision(model.name)))
    vocabulary.save(directory)
    (directory / verdicts.COMMON_WORDS_FILE).write_bytes("\n".join([*common, ""]).encode())
    return {
        "input": "int32 token ids of shape (sentences, tokens), padded with 0; it can be resized",
        "normalisation": NORMALISATION,
        "tokens": vocabulary.rule,
        "rule": verdicts.RULE,
        "assets": [VOCABULARY_FILE, verdicts.COMMON_WORDS_FILE],
    }
