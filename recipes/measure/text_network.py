"""Measure a text model as `scan` uses it: false alarms, detection, and the TFLite file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np

from keras_steg.data.text_sets import HEADER, read_text_set
from keras_steg.detect import text_scores as verdicts
from keras_steg.detect.folder import TFLITE, ModelFolder
from keras_steg.detect.runtime import Runtime
from keras_steg.detect.text import judge
from keras_steg.detect.text_reader import NO_READER
from keras_steg.detect.text_reading import Reading
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE
from keras_steg.models.weights import load_model
from keras_steg.stego.generation import random_sentences, text_scheme
from keras_steg.text.document import Document
from keras_steg.text.language_model import LanguageModel
from keras_steg.training.covers import TEXT_SENTENCES
from keras_steg.training.metrics import share
from keras_steg.training.predict import in_keras
from keras_steg.training.text import encode, predict_rows

from ..pretrain.text_covers import genres as held_out
from ..pretrain.text_data import DESCRIPTION
from ..pretrain.text_pool import CORPORA, outside_sets
from ..provenance import record

SENTENCES_A_GENRE, SENTENCES_A_DOCUMENT = 3_500, 200
DOCUMENT = 20
OWN_DOCUMENTS, OUTSIDE_DOCUMENTS = 10, 100


@dataclass(frozen=True)
class Scored:
    """The score and the number of words of each distinct sentence of one document."""

    scores: np.ndarray
    lengths: np.ndarray

    def runs(self, size: int) -> list[float]:
        return verdicts.run_scores(self.scores, self.lengths, size)


def scored_genres(work: Path, split: str, model: Path) -> dict[str, list[Scored]]:
    """Score the documents that get a verdict, as `scan` would."""
    (vocabulary, common), runtime = verdicts.word_lists(model), Runtime(model / TFLITE)
    found = {}
    for name, texts in held_out(work, split):
        documents: list[list[list[str]]] = []
        for text in texts:
            if sum(map(len, documents)) >= SENTENCES_A_GENRE:
                break
            reading = Reading(common)
            kept = [s.words for s in reading.sentences(Document.of(text)) if s.distinct]
            if not reading.reason:
                documents.append(kept[:SENTENCES_A_DOCUMENT])
        sentences = [words for document in documents for words in document]
        ends = np.cumsum([len(document) for document in documents])[:-1]
        scores = np.split(verdicts.sentence_scores(sentences, vocabulary, runtime), ends)
        lengths = np.split(np.array([len(words) for words in sentences]), ends)
        found[name] = [Scored(*parts) for parts in zip(scores, lengths, strict=True)]
    return found


def false_alarms(genres: dict[str, list[Scored]], folder: ModelFolder) -> dict[str, Any]:
    """Whole documents, and runs of each length within them; intervals are over documents."""
    at = folder.thresholds.at
    whole = {
        name: [d.runs(len(d.scores))[0] > at(len(d.scores)) for d in documents]
        for name, documents in genres.items()
    }

    def runs(documents: list[Scored], size: int) -> dict[str, Any] | None:
        found = [(x > at(size), i) for i, d in enumerate(documents) for x in d.runs(size)]
        return share(*zip(*found, strict=True)) if found else None

    everything = [document for documents in genres.values() for document in documents]
    return {
        "whole_documents": share([hit for hits in whole.values() for hit in hits]),
        "by_sentences": {size: runs(everything, size) for size in TEXT_SENTENCES},
        "by_genre": {
            name: {"whole_documents": share(whole[name]), "20_sentences": runs(documents, DOCUMENT)}
            for name, documents in genres.items()
        },
    }


def flagged(sentences: list[str], count: int, folder: ModelFolder) -> list[bool]:
    """Whether `scan` calls each of `count` documents stego, without the rank check."""
    starts = range(0, min(count * DOCUMENT, len(sentences) - DOCUMENT + 1), DOCUMENT)
    texts = ("\n".join(sentences[start : start + DOCUMENT]) for start in starts)
    results = (judge(Document.of(t), folder, DEFAULT_FALSE_ALARM_RATE, NO_READER) for t in texts)
    return [result.verdict == "stego" for result in results]


def own_stego(work: Path) -> Iterator[tuple[str, list[str]]]:
    for folder in sorted(work.glob("sets/*")):
        yield folder.name, read_text_set(folder)["test"][1].texts


def left_out(work: Path, corpus: str) -> list[str]:
    """Sentences of ADG, the scheme that no shipped model trains on."""
    model = LanguageModel.load(work / "lm" / corpus)
    scheme = text_scheme("adg", 1, len(model.vocabulary), "")
    written = random_sentences(model, scheme, np.random.default_rng(0), OWN_DOCUMENTS * DOCUMENT)
    return [sentence.text for sentence in islice(written, OWN_DOCUMENTS * DOCUMENT)]


def agreement(sentences: list[str], folder: ModelFolder) -> dict[str, Any]:
    """How often the TFLite file and float32 Keras agree, on sentences and on documents."""
    vocabulary, words = verdicts.word_lists(folder.path)[0], [text.split() for text in sentences]
    lengths = np.array([len(sentence) for sentence in words])
    full = Scored(
        verdicts.log_odds(
            predict_rows(in_keras(load_model(folder)), encode(sentences, vocabulary))
        ),
        lengths,
    )
    lite = Scored(verdicts.sentence_scores(words, vocabulary, folder.runtime), lengths)
    stego = [np.greater(s.runs(DOCUMENT), folder.thresholds.at(DOCUMENT)) for s in (full, lite)]
    return {
        "bytes": folder.file(TFLITE).stat().st_size,
        "sentences": share((full.scores > 0) == (lite.scores > 0)),
        "documents": share(stego[0] == stego[1]),
        "largest_score_difference": float(np.abs(full.scores - lite.scores).max()),
    }


@click.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("model")
@click.argument("out", type=click.Path(path_type=Path))
def main(work: Path, model: str, out: Path) -> None:
    folder, outside = ModelFolder.open(model), outside_sets(work)
    own = {name: flagged(texts, OWN_DOCUMENTS, folder) for name, texts in own_stego(work)}
    kinds = sorted({name.split("-", 1)[1] for name in own})
    result = {
        "model": folder.identity,
        "false_alarms": false_alarms(scored_genres(work, "test", folder.path), folder),
        "own_generators": {
            kind: share([hit for name in own if name.endswith(kind) for hit in own[name]])
            for kind in kinds
        },
        "own_generators_by_corpus": {
            corpus: share([hit for name in own if name.startswith(corpus) for hit in own[name]])
            for corpus in CORPORA
        },
        "own_generators_by_set": {name: float(np.mean(hits)) for name, hits in own.items()},
        "adg": {
            corpus: share(flagged(left_out(work, corpus), OWN_DOCUMENTS, folder))
            for corpus in CORPORA
        },
        "outside": {
            name: {
                "false_alarms": share(flagged(cover, OUTSIDE_DOCUMENTS // 2, folder)),
                "found": share(flagged(stego, OUTSIDE_DOCUMENTS, folder)),
            }
            for name, (cover, stego) in outside.items()
        },
    }
    mixed = [text for sides in outside.values() for side in sides for text in side[:300]]
    if folder.has_weights:
        result["tflite"] = agreement(mixed, folder)
    command = f"python -m {__spec__.name} WORK {folder.config['name']} OUT"
    data = "test documents of text_covers.py; test splits of the sets; SeSy and DAIRstega"
    record(out, result, command=command, data=data, seed=0)

    sets = {
        p.parent.name: json.loads(p.read_bytes()) for p in sorted(work.glob(f"sets/*/{HEADER}"))
    }
    models = {p.parent.name: json.loads(p.read_bytes()) for p in sorted(work.glob("lm/*/*.json"))}
    record(
        out.with_name("generators.json"),
        {"language_models": models, "sets": sets},
        command="python -m keras_steg.recipes.pretrain text_encoder WORK OUT",
        data=DESCRIPTION,
        seed=0,
    )


if __name__ == "__main__":
    main()
