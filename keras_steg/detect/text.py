"""The verdict on one document."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.odds import clipped_log_odds
from keras_steg.detect.result import ScanResult
from keras_steg.detect.runtime import Runtime
from keras_steg.errors import InputError
from keras_steg.text import prose
from keras_steg.text.documents import read_cells, read_text
from keras_steg.text.normalise import words
from keras_steg.text.sentences import split_sentences
from keras_steg.text.vocabulary import Vocabulary

DEFAULT_MODEL = "text_encoder"
COMMON_WORDS_FILE = "common_words.txt"
MAX_BYTES = 16 << 20
MIN_SENTENCES, MIN_WORDS = 3, 25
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

_BATCH_TOKENS = 512
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Document:
    """Sentences as written, and what the file is instead if it is not prose."""

    sentences: list[str]
    layout: str | None = None

    @classmethod
    def from_text(cls, text: str) -> "Document":
        layout = prose.layout(text)
        return cls([] if layout else split_sentences(text), layout)


@dataclass(frozen=True)
class Reading:
    """The words of the sentences that a model can judge, by their index, or why there are none.

    `distinct` leaves out each sentence that repeats an earlier one, numbers aside.
    """

    readable: dict[int, list[str]]
    distinct: list[int]
    reason: str | None = None


def read(path: Path, column: str | None = None) -> Document:
    """Read prose, or the text column of a table."""
    text = read_text(path, MAX_BYTES)
    try:
        cells = read_cells(path, text, column, tables_only=True)
    except InputError:
        if column is not None:
            raise
        if prose.layout(text):
            return Document([], "a table")
        cells = None
    if cells is None:
        return Document.from_text(text)
    return Document([sentence for cell in cells for sentence in split_sentences(cell)])


def judge(document: Document, folder: ModelFolder, false_alarm_rate: float) -> ScanResult:
    vocabulary, common = word_lists(folder.path)
    reading = examine(document, common)
    if reading.reason:
        return ScanResult(verdict="inconclusive", reason=reading.reason, analysed=0.0)
    found = sentence_scores(list(reading.readable.values()), vocabulary, folder.runtime)
    scores = dict(zip(reading.readable, found.tolist(), strict=True))
    score = document_score(
        [scores[index] for index in reading.distinct],
        [len(reading.readable[index]) for index in reading.distinct],
    )
    threshold = folder.thresholds.at(len(reading.distinct), false_alarm_rate)
    segments = tuple(
        {"sentence": index + 1, "text": document.sentences[index], "score": round(value, 4)}
        for index, value in scores.items()
    )
    return ScanResult(
        verdict="stego" if score > threshold else "clean",
        score=score,
        threshold=threshold,
        segments=segments,
        analysed=len(scores) / sum(any(map(str.isalnum, s)) for s in document.sentences),
        notes=folder.thresholds.notes(false_alarm_rate),
    )


@lru_cache(maxsize=4)
def _word_lists(folder: Path, modified: int) -> tuple[Vocabulary, frozenset[str]]:
    common = (folder / COMMON_WORDS_FILE).read_text(encoding="utf-8").split()
    return Vocabulary.load(folder), frozenset(common)


def word_lists(folder: Path) -> tuple[Vocabulary, frozenset[str]]:
    """A model folder's vocabulary, and the commonest words of its training text."""
    return _word_lists(folder.resolve(), (folder / COMMON_WORDS_FILE).stat().st_mtime_ns)


def examine(document: Document, common: Container[str]) -> Reading:
    """Pick the sentences to score, or find why the document cannot be judged."""
    if document.layout:
        hint = "; name its text with --column" if document.layout == "a table" else ""
        return Reading({}, [], f"looks like {document.layout}, not prose{hint}")
    every = {i: found for i, text in enumerate(document.sentences) if (found := words(text))}
    wordy = {i: found for i, found in every.items() if prose.is_wordy(document.sentences[i])}
    readable = {
        index: found
        for index, found in wordy.items()
        if not prose.is_foreign(found, common, prose.FAMILIAR_SENTENCE)
    }
    first: dict[str, int] = {}
    for index, found in readable.items():
        first.setdefault(_NUMBER.sub("0", " ".join(found)), index)
    distinct = list(first.values())
    all_words = [word for found in wordy.values() for word in found]
    distinct_words = sum(len(readable[index]) for index in distinct)

    reason = None
    if 2 * len(all_words) < sum(map(len, every.values())):
        reason = "is mostly numbers or symbols, not prose"
    elif prose.is_foreign(all_words, common, prose.FAMILIAR_DOCUMENT):
        reason = "is not prose in the language that the model was trained on"
    elif len(distinct) < MIN_SENTENCES or distinct_words < MIN_WORDS:
        reason = f"has too little text: it takes {MIN_SENTENCES} sentences and {MIN_WORDS} words"
    elif distinct_words < 2.5 * len(distinct):
        reason = "is a list of words, not sentences"
    return Reading(readable, distinct, reason)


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
