"""Word vectors for a vocabulary, through gensim."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from keras_steg.errors import InputError, require_gensim
from keras_steg.text.normalise import normalise
from keras_steg.text.vocabulary import UNKNOWN_TOKEN, Vocabulary

# Vector files list the commonest words first, and this many cover any detector's vocabulary.
MOST_VECTORS = 500_000
# A small corpus is read several times, until word2vec has seen about this many words.
WORDS_TO_SEE = 2_000_000


def train_vectors(
    sentences: Sequence[str], vocabulary: Vocabulary, width: int, seed: int
) -> dict[str, np.ndarray]:
    """Train word2vec on normalised sentences. One thread makes the result repeatable."""
    require_gensim("word vectors")
    from gensim.models import Word2Vec

    rows = [[w if w in vocabulary.ids else UNKNOWN_TOKEN for w in s.split()] for s in sentences]
    passes = int(np.clip(WORDS_TO_SEE // sum(map(len, rows)), 1, 10))
    vectors = Word2Vec(
        rows,
        vector_size=width,
        min_count=1,
        epochs=passes,
        seed=seed,
        workers=1,
        hashfxn=lambda word: zlib.crc32(word.encode()),
    ).wv
    return {word: vectors[word] for word in vectors.index_to_key}


def read_vectors(path: Path, vocabulary: Vocabulary, width: int) -> dict[str, np.ndarray]:
    """Read a word2vec file (binary if `.bin` is in its name) or a GloVe file, gzipped or not."""
    require_gensim("word vectors")
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_packed

    try:
        with open_packed(str(path), "rb") as file:
            has_header = len(file.readline(1 << 16).split()) == 2
        vectors = KeyedVectors.load_word2vec_format(
            str(path),
            binary=".bin" in path.suffixes,
            no_header=not has_header,
            limit=MOST_VECTORS,
            unicode_errors="replace",
        )
    except (ValueError, EOFError, TypeError) as error:
        raise InputError(f"is neither a word2vec nor a GloVe file ({error})", path) from error
    if vectors.vector_size != width:
        cause = (
            f"has vectors of {vectors.vector_size}; add --set embedding_width={vectors.vector_size}"
        )
        raise InputError(cause, path)
    found: dict[str, np.ndarray] = {}
    for key in vectors.index_to_key:
        if key and (word := normalise(key)) in vocabulary.ids:
            found.setdefault(word, vectors[key])
    if not found:
        raise InputError("has no word of the training text", path)
    return found
