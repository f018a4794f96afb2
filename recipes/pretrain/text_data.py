"""The shipped text models' data: generators and sets of WORK/corpora, pooled."""

from dataclasses import dataclass
from itertools import chain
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

from .text_covers import corpus_file, genres, learners, machine
from .text_pool import CORPORA, KINDS, lone_covers, pairs, shuffled

DESCRIPTION = (
    "MS COCO, Sentiment140, IMDB, One Billion Word, Write & Improve, Fast-DetectGPT's samples, "
    "and the text of sources/prose.py and sources/plain.py"
)
GENERATOR = {"vocab_size": 20_000, "depth": 1}
PASSES = {"coco": 4, "twitter": 3, "plain": 3}  # the small corpora are worth more than one
SCALES = {"coco": 1.4, "twitter": 1.6, "imdb": 2, "news": 2, "prose": 2, "plain": 0.7}
HELD_OUT = {"validation": 20, "test": 200}  # pairs of each set
CHARACTERS_A_GENRE = 400_000


@dataclass(frozen=True)
class Loader:
    batch_size: int

    def __call__(self, work: Path, seed: int, trial: bool) -> tuple[TextTask, list[Cover]]:
        sets = {"news": {"vlc-4": 20}} if trial else {name: counts(name) for name in CORPORA}
        for name, kinds in sets.items():
            make_sets(work, name, kinds, trial)
        rng = np.random.default_rng(seed)
        covers, stego = map(list, zip(*shuffled(list(pairs(work, sets, rng)), rng), strict=True))
        held_out = [
            read_text_set(work / "sets" / f"{name}-{kind}")["validation"]
            for name, kinds in sets.items()
            for kind in kinds
        ]
        splits = {
            "train": _pair(covers + lone_covers(work), stego),
            "validation": _pair(
                *([t for one in held_out for t in one[side].texts] for side in (0, 1))
            ),
        }
        return TextTask(splits, seed, 4 if trial else self.batch_size), _held_out_documents(work)


def counts(name: str) -> dict[str, int]:
    return {kind: int(count * SCALES[name]) for kind, count in KINDS.items()}


def _pair(covers: list[str], stego: list[str]) -> Pair:
    return Sentences(covers, list(range(len(covers)))), Sentences(stego, list(range(len(stego))))


def make_sets(work: Path, name: str, kinds: dict[str, int], trial: bool = False) -> None:
    """The generator and the sets that exist are kept."""
    corpus, writer = corpus_file(work, name), work / "lm" / name
    if not writer.exists():
        tiny = {"units": 8, "depth": 1, "epochs": 1, "batch_size": 512}
        settings = tiny if trial else GENERATOR | {"epochs": PASSES.get(name, 1)}
        train_language_model(corpus, writer, column=None, **settings)
    if not (missing := [kind for kind in kinds if not (work / "sets" / f"{name}-{kind}").exists()]):
        return
    documents, model = read_sentences(corpus), LanguageModel.load(writer)
    for kind in missing:
        sizes = {"train": kinds[kind]} | ({"validation": 4, "test": 1} if trial else HELD_OUT)
        scheme, rate, temperature = [*kind.split("-"), "1"][:3]
        out, seed = work / "sets" / f"{name}-{kind}", list(KINDS).index(kind)
        make_text_set(
            documents,
            model,
            out,
            scheme,
            int(rate),
            sizes,
            kind,
            seed,
            temperature=float(temperature),
        )


def _held_out_documents(work: Path) -> list[Cover]:
    covers, written = [], machine(work, "validation").values()
    others = {"learners": learners(work, "validation"), "machine": [*chain(*written)]}
    for genre, texts in (*genres(work, "validation"), *others.items()):
        starts = np.cumsum([0, *map(len, texts)])
        kept = [
            text for text, start in zip(texts, starts, strict=False) if start < CHARACTERS_A_GENRE
        ]
        covers += [Cover(Document.of(text), f"{genre} {k}", genre) for k, text in enumerate(kept)]
    return covers
