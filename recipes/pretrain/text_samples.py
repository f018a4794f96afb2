"""Train a language model on a corpus and sample stego-like sentences from it in bulk.

Under a random message, arithmetic coding samples from the model, and Huffman and fixed-length
coding sample from its likeliest words. Sampling directly runs on a GPU, so the shipped detectors
also learn from generators that are too large to run through the schemes.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import keras
import numpy as np
from keras import ops

from keras_steg.data.corpora import split_corpus
from keras_steg.files import atomic_file
from keras_steg.models.language_model import lstm_layers
from keras_steg.stego.generation import MAX_WORDS, MIN_WORDS
from keras_steg.text.documents import read_sentences
from keras_steg.text.language_model import BOUNDARY
from keras_steg.text.vocabulary import UNKNOWN, Vocabulary
from keras_steg.training.text_language_model import fit_language_model, within_limits

OPENING_WORDS = 2
NEVER = -1e9


class Sampler(keras.Model):
    """Writes a sentence for each row's temperature and floor, a log ratio to the likeliest word."""

    def __init__(self, model: keras.Model) -> None:
        super().__init__()
        self.words = model.get_layer("words")
        self.cells = [layer.cell for layer in lstm_layers(model)]
        self.built = True

    def call(self, inputs: Any) -> Any:
        temperature, floor, seeds = inputs
        ids = ops.arange(self.words.vocab_size)

        def step(position: Any, carried: Any) -> Any:
            written, states = carried
            hidden, following = self.words(ops.take(written, position, axis=1)), []
            for cell, state in zip(self.cells, states, strict=True):
                hidden, state = cell(hidden, state)
                following.append(list(state))
            banned = (ids == UNKNOWN) | ((ids == BOUNDARY) & (position < MIN_WORDS))
            logits = ops.where(banned, NEVER, ops.cast(self.words(hidden, reverse=True), "float32"))
            logits -= ops.max(logits, axis=1, keepdims=True)
            steered = ops.where(logits < floor, NEVER, logits / temperature)
            logits = ops.where(position < OPENING_WORDS, logits, steered)
            word = keras.random.categorical(logits, 1, seed=ops.take(seeds, position, axis=0))
            return ops.where(ops.arange(MAX_WORDS + 1) == position + 1, word, written), following

        rows = temperature.shape[0]
        zeros = [[ops.zeros((rows, c.units), c.compute_dtype)] * 2 for c in self.cells]
        start = ops.full((rows, MAX_WORDS + 1), BOUNDARY, "int32")
        return ops.fori_loop(0, MAX_WORDS, step, (start, zeros))[0][:, 1:]


def sample(
    model: keras.Model, vocabulary: Vocabulary, rows: int, rng: np.random.Generator
) -> Iterator[str]:
    """Half follow the model, a sixth follow it cooled, and a third keep to its likeliest words."""
    sampler = Sampler(model)
    while True:
        kind = rng.integers(6, size=(rows, 1))
        cooled, flattened = rng.uniform(0.7, 1, kind.shape), rng.uniform(1, 1.6, kind.shape)
        temperature = np.select([kind < 3, kind == 3], [1.0, cooled], flattened)
        floor = np.where(kind > 3, rng.uniform(-5, -0.7, kind.shape), NEVER)
        seeds = rng.integers(1 << 31, size=(MAX_WORDS, 2), dtype=np.uint32)
        settings = (temperature.astype(np.float32), floor.astype(np.float32), seeds)
        for ids in sampler.predict_on_batch(settings).tolist():
            if BOUNDARY in ids:
                yield " ".join(vocabulary.tokens[word] for word in ids[: ids.index(BOUNDARY)])


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--count", type=int, required=True, help="Sentences to write.")
@click.option("--sentences", type=int, help="Train on only this many.")
@click.option("--vocab-size", default=30_000)
@click.option("--units", default=512)
@click.option("--depth", default=2)
@click.option("--epochs", default=4)
@click.option("--batch-size", default=512)
@click.option("--seed", default=1)
def main(corpus: Path, out: Path, count: int, sentences: int | None, **settings: int) -> None:
    """Run with KERAS_BACKEND=jax."""
    train = within_limits(split_corpus(read_sentences(corpus))["train"].texts)[:sentences]
    model, vocabulary = fit_language_model(train, **settings)
    stream = sample(model, vocabulary, min(count, 4096), np.random.default_rng(settings["seed"]))
    with atomic_file(out) as scratch:
        scratch.write_text("".join(f"{next(stream)}\n" for _ in range(count)), encoding="utf-8")


if __name__ == "__main__":
    main()
