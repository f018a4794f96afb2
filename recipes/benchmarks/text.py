"""Speed of the text side, against the same network in stock Keras layers."""

import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from keras_steg.architectures import BILSTM_SDC
from keras_steg.data.text_batches import LengthBatches, TokenRows
from keras_steg.detect.preprocess import VOCAB_SIZE
from keras_steg.detect.scan import Scanner
from keras_steg.errors import require_gensim
from keras_steg.models.language_model import build_language_model, quantise
from keras_steg.stego.generation import BATCH_SIZE as GENERATION_BATCH_SIZE
from keras_steg.stego.generation import random_sentences, text_scheme
from keras_steg.text.documents import read_sentences
from keras_steg.text.language_model import BOUNDARY
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training.schedule import Phase, Schedule
from keras_steg.training.text import BATCH_SIZE, SCORING_BATCH_SIZE, encode
from keras_steg.training.text_trainers import WordTrainer

SENTENCES = 2_560
STOCK = "stock Keras layers, padded batches in random order"

Row = dict[str, Any]


def stock_bilstm_sdc(vocab_size: int) -> keras.Model:
    """BiLSTM-SDC as one would write it from the paper: float32, and padding left unmasked."""
    tokens = keras.Input((None,), dtype="int32")
    tables = [layers.Embedding(vocab_size, 300)(tokens) for _ in range(2)]
    words = ops.squeeze(layers.Conv2D(1, 1)(ops.stack(tables, axis=-1)), -1)
    context = layers.Bidirectional(layers.LSTM(200, return_sequences=True))(words)
    weights = layers.Softmax(axis=1)(layers.Dense(1, "tanh")(context / 200**0.5))
    features = []
    for width in (1, 3, 5, 7):
        seen = words
        for size in (1, width, 3):
            found = layers.Conv1D(100, size, padding="same", activation="relu")(seen)
            seen = layers.Concatenate()([seen, found])
        last = layers.Conv1D(300, 3, padding="same", activation="relu")(seen)
        features.append(layers.GlobalMaxPooling1D()(last + words))
    joint = layers.Concatenate()([*features, (context * weights)[:, -1]])
    return keras.Model(tokens, layers.Dense(2, "softmax")(layers.Dropout(0.5)(joint)))


def detector(corpus: Path | None) -> list[Row]:
    """BiLSTM-SDC on the first sentences of the corpus, at the same batch size on both sides."""
    texts, name = sample_sentences(corpus)
    rows = encode(texts, Vocabulary.from_sentences(texts, VOCAB_SIZE))
    ours = WordTrainer(
        BILSTM_SDC, {"vocab_size": VOCAB_SIZE}, Schedule([Phase(1, None)]), 0
    ).compiled
    stock = stock_bilstm_sdc(VOCAB_SIZE)
    stock.compile("adam", WordTrainer.loss, metrics=["accuracy"])
    labels, found = np.arange(len(rows)) % 2, []
    for job, method, size, targets in (
        ("training", "train_on_batch", BATCH_SIZE, labels),
        ("scoring", "predict_on_batch", SCORING_BATCH_SIZE, None),
    ):
        by_length = LengthBatches(rows, targets, size, seed=(0,))
        fast = _steps_rate(getattr(ours, method), [by_length[i] for i in range(len(by_length))])
        slow = _steps_rate(getattr(stock, method), _padded_batches(rows, targets, size))
        found.append(_row(f"BiLSTM-SDC {job} on {name}", "sentences/s", fast, slow, STOCK))
    return found


def generation(corpus: Path | None) -> list[Row]:
    """A language model of the default size. It is untrained, which does not change its speed."""
    vocabulary = Vocabulary.from_sentences(map(str, range(VOCAB_SIZE)), VOCAB_SIZE)
    network = build_language_model(VOCAB_SIZE)
    # Zipf's law, with sentences of about 17 words.
    shares = 1 / np.arange(1, VOCAB_SIZE + 1)
    shares[BOUNDARY] = shares[1:].sum() / 13
    network.get_layer("words").bias.assign(np.log(shares))
    model, found = quantise(network, vocabulary), []
    for name in ("block", "vlc"):
        scheme, rates = text_scheme(name, 4, VOCAB_SIZE, ""), []
        for batch_size, count in ((1, 5), (GENERATION_BATCH_SIZE, 2_048), (1, 100)):
            stream = random_sentences(model, scheme, np.random.default_rng(0), batch_size)
            began = time.perf_counter()
            words = sum(len(sentence.words) for sentence in itertools.islice(stream, count))
            rates.append(words / (time.perf_counter() - began))
        job = f"Generating {name} stego text"
        found.append(_row(job, "words/s", rates[1], rates[2], "one sentence at a time"))
    return found


def scanning(corpus: Path | None) -> list[Row]:
    texts, name = sample_sentences(corpus)
    scanner = Scanner()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "document.txt")
        for count in (20, len(texts)):  # the first scan loads the model
            path.write_text("\n".join(texts[:count]), encoding="utf-8")
            began = time.perf_counter()
            scored = len(scanner.file(path).segments)
    return [_row(f"Scanning {name}", "sentences/s", scored / (time.perf_counter() - began))]


def sample_sentences(corpus: Path | None) -> tuple[list[str], str]:
    if corpus is None:
        require_gensim("its sample of news, unless --text names a corpus")
        from gensim.test.utils import datapath

        corpus = Path(datapath("lee_background.cor"))
    texts = itertools.chain.from_iterable(read_sentences(corpus))
    return list(itertools.islice(texts, SENTENCES)), corpus.name


def _padded_batches(rows: TokenRows, labels: np.ndarray | None, size: int) -> list[tuple[Any, ...]]:
    order = np.random.default_rng(0).permutation(len(rows))
    batches: list[tuple[Any, ...]] = []
    for some in np.split(order, range(size, len(rows), size)):
        ids = rows.padded(some, rows.lengths[some].max())
        batches.append((ids,) if labels is None else (ids, labels[some]))
    return batches


def _steps_rate(step: Callable[..., Any], batches: list[tuple[Any, ...]]) -> float:
    """Sentences a second, once a batch of each shape has had its kernels compiled."""
    for batch in {batch[0].shape: batch for batch in batches}.values():
        step(*batch)
    began = time.perf_counter()
    for batch in batches:
        step(*batch)
    return sum(len(batch[0]) for batch in batches) / (time.perf_counter() - began)


def _row(
    job: str, unit: str, ours: float, baseline: float | None = None, name: str | None = None
) -> Row:
    return {"job": job, "unit": unit, "ours": ours, "baseline": baseline, "baseline_name": name}


BENCHMARKS: dict[str, Callable[[Path | None], list[Row]]] = {
    "text-detector": detector,
    "text-generation": generation,
    "text-scan": scanning,
}
