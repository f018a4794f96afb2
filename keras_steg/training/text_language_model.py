"""Training the language model that the text schemes write with."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.data.corpora import split_corpus
from keras_steg.data.text_batches import NextWordBatches, TokenRows
from keras_steg.errors import InputError
from keras_steg.files import atomic_folder, require_vacant
from keras_steg.models.language_model import among_candidates, build_language_model, quantise
from keras_steg.progress import console, track
from keras_steg.stego.generation import MAX_WORDS, MIN_WORDS
from keras_steg.text.documents import read_sentences
from keras_steg.text.language_model import BOUNDARY, LanguageModel
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training.precision import dtype_policy, fastest_policy

FEWEST_SENTENCES = 20
PERPLEXITY_SENTENCES = 2000
# A step scores this many words for each sentence of its batch, however large the vocabulary is.
CANDIDATES_A_SENTENCE = 16


def train_language_model(
    corpus: Path, out: Path, *, column: str | None = None, **settings: Any
) -> dict[str, Any]:
    """Train on a corpus's training documents, write the folder `out`, and return its header.

    `settings` go to `fit_language_model`.
    """
    require_vacant(out)
    splits = split_corpus(read_sentences(corpus, column))
    train, held_out = (within_limits(splits[name].texts) for name in ("train", "validation"))
    if len(train) < FEWEST_SENTENCES:
        raise InputError(
            f"has {len(train)} distinct training sentences of {MIN_WORDS} to {MAX_WORDS} words; "
            f"a language model needs at least {FEWEST_SENTENCES}",
            corpus,
        )
    model = quantise(*fit_language_model(train, **settings))
    known = [text for text in held_out if model.vocabulary.covers(text.split())]
    facts = {"corpus": corpus.name, "sentences": len(train), "settings": settings}
    facts["perplexity"] = perplexity(model, known[:PERPLEXITY_SENTENCES]) if known else None
    with atomic_folder(out) as directory:
        model.save(directory, facts)
    return facts


def within_limits(sentences: Sequence[str]) -> list[str]:
    return [text for text in sentences if MIN_WORDS <= text.count(" ") + 1 < MAX_WORDS]


def fit_language_model(
    sentences: Sequence[str],
    vocab_size: int = 10_000,
    units: int = 256,
    depth: int = 2,
    epochs: int = 5,
    batch_size: int = 64,
    seed: int = 0,
) -> tuple[keras.Model, Vocabulary]:
    """Train on normalised sentences, with a learning rate that warms up and then falls to zero."""
    keras.utils.set_random_seed(seed)
    vocabulary = Vocabulary.from_sentences(sentences, vocab_size)
    rows = TokenRows([[BOUNDARY, *vocabulary.encode(text.split())] for text in sentences])
    with dtype_policy(fastest_policy()):
        model = build_language_model(len(vocabulary), units, depth)
    # Starting from the word frequencies spares the model its first few hundred steps.
    counts = np.bincount(rows.ids, minlength=len(vocabulary)) + 1
    model.get_layer("words").bias.assign(np.log(counts / counts.sum()))
    steps = epochs * math.ceil(len(rows) / batch_size)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps, warmup_target=min(0.5e-3 * batch_size**0.5, 8e-3), warmup_steps=steps // 25 + 1
    )
    learner = among_candidates(model)
    learner.compile(
        keras.optimizers.Adam(rate, global_clipnorm=1.0),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    )
    rng, popularity = np.random.default_rng(seed), counts**0.75

    def step(ids: np.ndarray, following: np.ndarray, weights: np.ndarray) -> float:
        size = CANDIDATES_A_SENTENCE * max(batch_size, 64)
        candidates, offsets = draw_candidates(following, popularity, size, rng)
        targets = candidates.searchsorted(following)
        return float(learner.train_on_batch((ids, candidates, offsets), targets, weights))

    for epoch in range(epochs):
        batches = NextWordBatches(rows, None, batch_size, seed=(seed, epoch))
        indices = track(range(len(batches)), f"epoch {epoch + 1}/{epochs}")
        loss = np.mean([step(*batches[index]) for index in indices])
        console.print(f"epoch {epoch + 1}/{epochs}  training perplexity {math.exp(loss):.1f}")
    return model, vocabulary


def draw_candidates(
    targets: np.ndarray, popularity: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted ids of the targets and of a sample of other words, and what to add to their logits.

    This is priority sampling (Duffield et al. 2007). With the offsets, the candidates' sum in the
    softmax is an unbiased estimate of the whole vocabulary's.
    """
    weight = popularity.astype(float)
    weight[targets] = np.inf
    size = max(size, int(np.isinf(weight).sum()) + size // 4)
    if size >= len(weight):
        return np.arange(len(weight), dtype=np.int32), np.zeros(len(weight), np.float32)
    priority = weight / (1 - rng.random(len(weight)))
    order = np.argpartition(-priority, size)
    chosen = np.sort(order[:size]).astype(np.int32)
    chance = np.minimum(weight[chosen] / priority[order[size]], 1)
    return chosen, -np.log(chance).astype(np.float32)


def perplexity(model: LanguageModel, sentences: Sequence[str]) -> float:
    """Per word and sentence end, on sentences inside the vocabulary, as the schemes run it."""
    rows = TokenRows([model.vocabulary.encode(text.split()) for text in sentences])
    going = np.arange(len(rows))
    ids = rows.padded(going, int(rows.lengths.max()) + 1)
    state, words, surprise = model.start(len(rows)), np.full(len(rows), BOUNDARY), 0.0
    for position in range(ids.shape[1]):
        weights, state = model(state, words, position)
        words = ids[going, position]
        surprise += np.log(weights.sum(axis=1) / weights[np.arange(len(words)), words]).sum()
        going, state, words = (array[words != BOUNDARY] for array in (going, state, words))
    return math.exp(surprise / (rows.lengths + 1).sum())
