"""A text network's scores for sentences and documents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.odds import clipped_log_odds
from keras_steg.detect.runtime import Runtime
from keras_steg.detect.text_reading import (
    MIN_SENTENCES,
    MIN_WORDS,
    Reading,
    Sentence,
)
from keras_steg.text import prose
from keras_steg.text.document import Document, Memo
from keras_steg.text.vocabulary import Vocabulary

COMMON_WORDS_FILE = "common_words.txt"
MAX_TOKENS = 256
# No single sentence may outvote many others, and a short one counts for less.
SCORE_LIMIT, FULL_WEIGHT_WORDS = 6.0, 12
RULE = (
    f"A sentence's score is ln(output[1] / output[0]), clipped to +-{SCORE_LIMIT:g}. A document's "
    f"score is the mean over its distinct sentences, each weighted by min(words, "
    f"{FULL_WEIGHT_WORDS}). It is stego if that exceeds the threshold for its number of distinct "
    f"sentences. Give no verdict on fewer than {MIN_SENTENCES} sentences or {MIN_WORDS} words, on "
    f"code, logs or tables, or if under {prose.FAMILIAR_DOCUMENT:.0%} of the words (numbers and "
    f"single letters aside) are in {COMMON_WORDS_FILE}."
)

_BATCH_TOKENS, _SENTENCES_AT_ONCE = 512, 20_000


def scored(
    document: Document, folder: ModelFolder, reading: Reading
) -> Iterator[tuple[Sentence, float]]:
    """The readable sentences with their scores. A short document without a verdict gives none."""
    vocabulary, sentences = word_lists(folder.path)[0], reading.sentences(document)
    while some := list(islice(sentences, _SENTENCES_AT_ONCE)):
        if len(some) < _SENTENCES_AT_ONCE and reading.reason:
            return
        score = partial(sentence_scores, vocabulary=vocabulary, runtime=folder.runtime)
        scores = (document.memo or Memo()).scores([s.words for s in some], score)
        yield from zip(some, scores, strict=True)


@lru_cache(maxsize=4)
def _word_lists(folder: Path, modified: int) -> tuple[Vocabulary, frozenset[str]]:
    common = (folder / COMMON_WORDS_FILE).read_text(encoding="utf-8").split()
    return Vocabulary.load(folder), frozenset(common)


def word_lists(folder: Path) -> tuple[Vocabulary, frozenset[str]]:
    """A model folder's vocabulary, and the commonest words of its training text."""
    return _word_lists(folder.resolve(), (folder / COMMON_WORDS_FILE).stat().st_mtime_ns)


def sentence_scores(
    sentences: Sequence[Sequence[str]], vocabulary: Vocabulary, runtime: Runtime
) -> np.ndarray:
    """The clipped log odds of each sentence's words. Batches hold one length, so none is padded."""
    rows: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, sentence in enumerate(sentences):
        rows[tuple(vocabulary.encode(sentence)[:MAX_TOKENS]) or (0,)].append(index)
    batches: list[list[tuple[int, ...]]] = []
    for row in sorted(rows, key=len):
        if (
            not batches
            or len(batches[-1][0]) != len(row)
            or len(batches[-1]) * len(row) >= _BATCH_TOKENS
        ):
            batches.append([])
        batches[-1].append(row)
    scores = np.zeros(len(sentences))
    for batch, outputs in zip(batches, runtime.map(map(np.array, batches)), strict=True):
        for row, score in zip(batch, log_odds(outputs), strict=True):
            scores[rows[row]] = score
    return scores


def log_odds(outputs: np.ndarray) -> np.ndarray:
    return clipped_log_odds(outputs, SCORE_LIMIT)


def document_score(
    scores: Sequence[float] | np.ndarray, lengths: Sequence[int] | np.ndarray
) -> float:
    """Combine sentence scores, given each sentence's number of words."""
    return float(np.average(scores, weights=np.minimum(lengths, FULL_WEIGHT_WORDS)))


def run_scores(scores: np.ndarray, lengths: np.ndarray, size: int) -> list[float]:
    """The document score of each run of `size` consecutive sentences."""
    runs = (slice(start, start + size) for start in range(0, len(scores) - size + 1, size))
    return [document_score(scores[run], lengths[run]) for run in runs]
