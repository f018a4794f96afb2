"""Collect simple and templated English, which a detector easily takes for a small model's.

    python -m keras_steg.recipes.sources.plain CHECKOUTS WORK/corpora

CHECKOUTS holds each repository of `SOURCES` as OWNER+NAME. `plain.jsonl.gz` is one more corpus to
train a generator and the detectors on. `innocent.jsonl.gz` only adds covers. Each file in `unseen/`
is a genre that no model trains on.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from keras_steg.files import atomic_file

from . import templates
from .prose import grouped, texts, write


class Source(NamedTuple):
    """`pattern` finds the items in `files`. So many make a document, or at 0 a whole file does."""

    repository: str
    commit: str
    files: str
    pattern: str
    items: int
    corpus: str


_PAGE = r"(?s)##\n(?!\* License)(.*?)(?=##)"
_FIRST_CELL, _LAST_CELL = r"(?m)^[^\t\n]+", r"(?m)[^\t\n]+$"
SOURCES = [
    Source("global-asp/asp-source", "99e0223", "en/*.md", _PAGE, 0, "plain"),
    Source(
        "openai/grade-school-math",
        "3101c7d",
        "*/data/train.jsonl",
        r'"question": "(.*?)", "answer',
        1,
        "plain",
    ),
    Source("clinc/oos-eval", "828f809", "data/data_full.json", r'(?m)^ {12}"(.* .*)",', 1, "plain"),
    Source("tuetschek/e2e-dataset", "ab0d967", "*[ts].csv", r'(?m)\]",+"?(.+?)"?$', 1, "plain"),
    Source(
        "google-research-datasets/simulated-dialogue",
        "9c5752f",
        "sim-M/test.json",
        r'"text": "(.*)"',
        10,
        "plain",
    ),
    Source("keisks/jfleg", "ee06ff8", "*/*.src", r".+", 1, "innocent"),
    Source("najoungkim/COGS", "165a7b6", "data/dev.tsv", _FIRST_CELL, 1, "innocent"),
    Source(
        "facebookresearch/TreeNLG", "b9d173e", "data/weather/val.tsv", _LAST_CELL, 1, "innocent"
    ),
    Source("global-asp/pb-source", "9ea530d", "en/*.md", _PAGE, 0, "unseen/picture_books"),
    Source(
        "nishkalavallabhi/OneStopEnglishCorpus",
        "37f8db3",
        "Texts-Sep*/Ele-Txt/*.txt",
        r".+",
        0,
        "unseen/graded_news",
    ),
    Source(
        "mcobzarenco/mctest",
        "3e6896c",
        "data/MCTest/mc500.train.tsv",
        r"(?m)^mc.*?\t.*?\t(.*?)\t",
        1,
        "unseen/childrens_stories",
    ),
    Source(
        "arkilpatel/SVAMP", "689d7cc", "SVAMP.json", r'"Body": "(.*)"', 10, "unseen/word_problems"
    ),
]
# Of the domains of `templates.txt`, these set thresholds or only test them. The rest train.
UNSEEN_TEMPLATES = {
    "templates": ("appointments", "places", "clinic"),
    "other_templates": ("scores", "home", "reports", "horoscope"),
}
DOCUMENTS_A_DOMAIN = 50
_MARKUP = re.compile(r"\[?__\w+|[\]\ufeff]|<number>|\\newline|\\u[0-9a-f]{4}|\\")


def _documents(source: Source, checkouts: Path) -> Iterator[str]:
    folder = checkouts / source.repository.replace("/", "+")
    if not (files := list(texts(folder, source.files))):
        raise click.ClickException(f"{folder} has no {source.files}")
    for text in files:
        items = [_MARKUP.sub(" ", item) for item in re.findall(source.pattern, text)]
        yield from grouped(items, source.items or len(items) or 1)


@click.command(help=__doc__)
@click.argument("checkouts", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(exists=True, path_type=Path))
def main(checkouts: Path, out: Path) -> None:
    corpora: dict[str, list[str]] = defaultdict(list)
    rng = np.random.default_rng(0)
    for source in SOURCES:
        corpora[source.corpus] += _documents(source, checkouts)
    homes = {d: f"unseen/{genre}" for genre, domains in UNSEEN_TEMPLATES.items() for d in domains}
    for domain in templates.DOMAINS:
        corpus = homes.get(domain, "innocent")
        corpora[corpus] += templates.documents(domain, DOCUMENTS_A_DOMAIN, rng)
    for name, documents in corpora.items():
        with atomic_file(out / f"{name}.jsonl.gz") as scratch:
            write(scratch, documents)


if __name__ == "__main__":
    main()
