"""The shipped text models' data: generators and sets of WORK/corpora, pooled."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keras_steg.data.corpora import Sentences
from keras_steg.data.text_sets import Pair, make_text_set, read_text_set
from keras_steg.text.document import Document
from keras_steg.text.documents import read_sentences
from keras_steg.text.language_model import LanguageModel
from keras_steg.training.covers import Cover
from keras_steg.training.text import TextTask
from keras_steg.training.text_language_model import train_language_model

from .text_covers import genres
from .text_pool import CORPORA, PAPER_SETS, WIDE_SETS, corpus_file, pairs, shuffled

DESCRIPTION = "MS COCO, Sentiment140, IMDB, One Billion Word and text_corpora.py's prose"
# Beside `train-lm`'s defaults. The short texts are worth a deeper model and more passes.
GENERATORS = dict.fromkeys(CORPORA, {"depth": 1, "epochs": 1})
GENERATORS |= dict.fromkeys(("coco", "twitter"), {"depth": 2, "epochs": 4})
HELD_OUT = {"validation": 50, "test": 300}  # pairs of each set
CHARACTERS_A_GENRE = 400_000


@dataclass(frozen=True)
class Loader:
    """`wide` adds FLC, arithmetic coding and Markov chains to the paper's schemes."""

    wide: bool
    batch_size: int

    def __call__(self, work: Path, seed: int, trial: bool) -> tuple[TextTask, list[Cover]]:
        counts = WIDE_SETS if self.wide else PAPER_SETS
        sets = (
            {"news": {"vlc-4": 20}} if trial else {name: _scaled(name, counts) for name in CORPORA}
        )
        for name, kinds in sets.items():
            _make_sets(work, name, kinds, trial)
        rng = np.random.default_rng(seed)
        covers, stego = map(
            list, zip(*shuffled(list(pairs(work, sets, self.wide, rng)), rng), strict=True)
        )
        held_out = [
            read_text_set(work / "sets" / f"{name}-{kind}")["validation"]
            for name, kinds in sets.items()
            for kind in kinds
        ]
        splits = {
            "train": _pair(covers, stego),
            "validation": _pair(
                *([t for one in held_out for t in one[side].texts] for side in (0, 1))
            ),
        }
        return TextTask(splits, seed, 4 if trial else self.batch_size), _held_out_documents(work)


def _scaled(name: str, counts: dict[str, int]) -> dict[str, int]:
    """COCO's captions are the least varied, and give a third as many."""
    return {kind: count // 3 if name == "coco" else count for kind, count in counts.items()}


def _pair(covers: list[str], stego: list[str]) -> Pair:
    return Sentences(covers, list(range(len(covers)))), Sentences(stego, list(range(len(stego))))


def _make_sets(work: Path, name: str, kinds: dict[str, int], trial: bool) -> None:
    """Sets are as large as either model needs, and those that exist are kept."""
    corpus, writer = corpus_file(work, name), work / "lm" / name
    if not writer.exists():
        tiny = {"units": 8, "depth": 1, "epochs": 1, "batch_size": 512}
        train_language_model(corpus, writer, column=None, **tiny if trial else GENERATORS[name])
    if not (missing := [kind for kind in kinds if not (work / "sets" / f"{name}-{kind}").exists()]):
        return
    documents, model = read_sentences(corpus), LanguageModel.load(writer)
    for kind in missing:
        most = max(_scaled(name, counts).get(kind, 0) for counts in (PAPER_SETS, WIDE_SETS))
        sizes = (
            {"train": kinds[kind], "validation": 4, "test": 1}
            if trial
            else {"train": most, **HELD_OUT}
        )
        scheme, rate = kind.split("-")
        make_text_set(documents, model, work / "sets" / f"{name}-{kind}", scheme, int(rate), sizes)


def _held_out_documents(work: Path) -> list[Cover]:
    covers = []
    for genre, texts in genres(work, "validation"):
        starts = np.cumsum([0, *map(len, texts)])
        kept = [
            text for text, start in zip(texts, starts, strict=False) if start < CHARACTERS_A_GENRE
        ]
        covers += [Cover(Document.of(text), f"{genre} {k}", genre) for k, text in enumerate(kept)]
    return covers
