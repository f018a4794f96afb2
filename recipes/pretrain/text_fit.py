"""Train a text detector on the pool for a set time, on any Keras backend."""

import itertools
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import keras
import numpy as np

from keras_steg.data.corpora import split_corpus
from keras_steg.data.text_batches import LengthBatches, TokenRows
from keras_steg.data.text_vectors import train_vectors
from keras_steg.detect.folder import WEIGHTS
from keras_steg.files import atomic_folder, write_json
from keras_steg.models.bilstm_sdc import build_bilstm_sdc
from keras_steg.models.registry import builder
from keras_steg.models.text_encoder import Encoder, build_text_encoder
from keras_steg.models.weights import save_weights
from keras_steg.text.documents import read_sentences
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training.precision import dtype_policy, fastest_policy
from keras_steg.training.text import VOCAB_SIZE, encode

from ..provenance import hardware
from .text_pool import CORPORA, corpus_file, read_pool

MAX_TOKENS = 64
WARM_UP = 0.06
RUN = "run.json"


def starting_point(
    work: Path, start: str, dropout: float
) -> tuple[keras.Model, Vocabulary, dict[str, Any]]:
    """`word2vec` for a new BiLSTM-SDC, a folder that `fit` wrote, or a BERT's name or folder."""
    with dtype_policy(fastest_policy()):
        if start == "word2vec":
            vocabulary = Vocabulary.load(work / "vectors")
            arguments: dict[str, Any] = {"vocab_size": len(vocabulary)}
            model = build_bilstm_sdc(len(vocabulary), dropout=dropout)
            _start_calmly(model, np.load(work / "vectors" / "vectors.npy").astype(np.float32))
        elif Path(start, RUN).exists():
            run = json.loads(Path(start, RUN).read_bytes())
            vocabulary, arguments = Vocabulary.load(Path(start)), run["arguments"]
            model = builder(run["architecture"])(**arguments | {"dropout": dropout})
            model.load_weights(Path(start, WEIGHTS))
        else:
            encoder = Encoder.load(start)
            vocabulary, arguments = encoder.vocabulary, encoder.arguments
            model = build_text_encoder(**arguments, dropout=dropout)
            encoder.fill(model)
    if vocabulary.word_pieces:  # so that pieces which training never meets stay in place
        model.get_layer("embedding").trainable = False
    return model, vocabulary, {"architecture": model.name, "arguments": arguments}


def _start_calmly(model: keras.Model, vectors: np.ndarray) -> None:
    """Let word2vec outweigh the random table, and keep the first outputs small."""
    vectors -= vectors.mean(axis=0)
    vectors /= vectors.std(axis=1, keepdims=True)
    embedding, classes = model.get_layer("embedding"), model.get_layer("classes")
    embedding.word2vec.assign(0.2 * vectors)
    embedding.uniform.assign(0.05 * embedding.uniform.numpy())
    embedding.kernel.assign([1.0, 1.0])
    classes.kernel.assign(0.1 * classes.kernel.numpy())


def trainer(model: keras.Model) -> keras.Model:
    """A compiled model over the same weights, so that `model` saves no optimiser."""
    compiled = keras.Model(model.input, model.output)
    compiled.compile(
        keras.optimizers.Adam(0.0, global_clipnorm=1.0), "sparse_categorical_crossentropy"
    )
    return compiled


def train_for(
    model: keras.Model,
    rows: TokenRows,
    labels: np.ndarray,
    seconds: float,
    batch_size: int,
    learning_rate: float,
    pauses: int,
) -> Iterator[dict[str, float]]:
    """Train, and yield `pauses` times. The rate warms up, then falls to zero at `seconds`.

    Neither the pauses nor the first batch of each width, which may compile, count as time.
    """
    epochs = (LengthBatches(rows, labels, batch_size, (0, epoch)) for epoch in itertools.count())
    batches = (epoch[index] for epoch in epochs for index in range(len(epoch)))
    spent, seen, widths = 0.0, 0, set()
    for pause in range(1, pauses + 1):
        losses: list[float] = []
        while not losses or spent < seconds * pause / pauses:
            ids, targets = next(batches)
            done, began = min(spent / seconds, 1), time.monotonic()
            model.optimizer.learning_rate = learning_rate * min(done / WARM_UP, 1 - done)
            losses.append(float(model.train_on_batch(ids, targets)))
            spent += (time.monotonic() - began) * (ids.shape[1] in widths)
            widths.add(ids.shape[1])
            seen += len(ids)
        yield {"seconds": spent, "sentences": seen, "loss": float(np.mean(losses))}


@click.group()
def main() -> None:
    """WORK is laid out as `text_pool` describes."""


@main.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
def vectors(work: Path) -> None:
    """Write BiLSTM-SDC's vocabulary and word2vec table, from the corpora that WORK has."""
    names = [name for name in CORPORA if any(work.glob(f"corpora/{name}.*"))]
    corpora = (split_corpus(read_sentences(corpus_file(work, name))) for name in names)
    texts = [text for corpus in corpora for text in corpus["train"].texts]
    texts = [texts[index] for index in np.random.default_rng(0).permutation(len(texts))]
    vocabulary = Vocabulary.from_sentences(texts, VOCAB_SIZE)
    found = train_vectors(texts, vocabulary, 300, seed=0)
    with atomic_folder(work / "vectors") as directory:
        vocabulary.save(directory)
        table = [found.get(token, np.zeros(300)) for token in vocabulary.tokens]
        np.save(directory / "vectors.npy", np.array(table, np.float16))


@main.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("pool", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--start", required=True, help="word2vec, an earlier OUT, or a BERT.")
@click.option("--seconds", type=float, required=True)
@click.option("--batch-size", default=64)
@click.option("--learning-rate", type=float, required=True)
def fit(work: Path, pool: Path, out: Path, start: str, **settings: Any) -> None:
    """Write the weights that training ends with: no checkpoint is chosen."""
    keras.utils.set_random_seed(0)
    # Hardly a sentence is seen twice, so dropout would only slow learning down.
    model, vocabulary, run = starting_point(work, start, dropout=0.0)
    texts, labels = read_pool(pool)
    rows, history = encode(texts, vocabulary, MAX_TOKENS), []
    for row in train_for(trainer(model), rows, labels, pauses=10, **settings):
        click.echo(json.dumps(row), err=True)
        history.append(row)
    run |= {"start": Path(start).name, "pool": len(texts), **settings, "hardware": hardware()}
    with atomic_folder(out) as directory:
        save_weights(model, directory, float16=True)
        vocabulary.save(directory)
        write_json(directory / RUN, run | {"history": history})


if __name__ == "__main__":
    main()
