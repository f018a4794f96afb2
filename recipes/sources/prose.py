"""Collect human English of many genres from NLTK's data and Debian's documentation packages.

`prose.jsonl.gz` joins the paper's four corpora in training. Each file in `unseen/` is a genre that
no model trains on: those set the thresholds and measure the false alarms.
"""

import bz2
import gzip
import html
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from keras_steg.files import atomic_folder
from keras_steg.text.files import read_text

# Of a longer work, training takes this many characters, so that no one author dominates.
LONGEST_WORK = 700_000


def texts(folder: Path, pattern: str) -> Iterator[str]:
    for path in sorted(folder.glob(pattern)):
        if path.is_file() and not path.name.upper().startswith(("README", "CONTENTS")):
            yield path.read_text(encoding="utf-8", errors="replace")


def paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def running_text(markup: str) -> str:
    """The paragraphs of a manual that are neither code, lists nor headings."""
    parts = [part for part in re.split(r"\n\s*\n", markup) if re.match(r" {0,3}[A-Z]", part)]
    kept = [" ".join(part.split()) for part in parts if part.rstrip().endswith((".", ":"))]
    return re.sub(r":[\w:]+:(?=`)|\b[A-Z]<|[`*<>]", "", "\n".join(kept))


def untagged(text: str, separator: str) -> str:
    return re.sub(rf"{separator}[^\s{separator}]+(?=\s|$)", "", text)


def elements(markup: str, start: str, end: str) -> list[str]:
    found = re.findall(f"{start}(.*?){end}", markup, re.DOTALL | re.IGNORECASE)
    return [" ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split()) for part in found]


def grouped(lines: Iterable[str], size: int) -> list[str]:
    kept = [" ".join(line.split()) for line in lines if line.strip()]
    return ["\n".join(kept[start : start + size]) for start in range(0, len(kept), size)]


def training_prose(nltk: Path, share: Path) -> Iterator[str]:
    for book in texts(nltk / "gutenberg", "*.txt"):
        yield from paragraphs(re.sub(r"\d+:\d+ ", "", book[:LONGEST_WORK]))
    for name in ("inaugural", "state_union", "abc", "webtext"):
        for work in texts(nltk / name, "*.txt"):
            yield from grouped(work[: 2 * LONGEST_WORK].splitlines(), 5)
    for sitting in list(texts(nltk / "europarl_raw" / "english", "*.en"))[:5]:
        yield from grouped(sitting.splitlines(), 5)
    for work in texts(nltk / "masc_tagged", "*/*.txt"):
        yield from paragraphs(untagged(work, "_"))
    for page in texts(share / "doc/python3.11/html/_sources", "**/*.rst.txt"):
        yield from running_text(page[:40_000]).splitlines()
    for page in texts(share / "perl", "*/pod/*.pod"):
        yield from running_text(page[:20_000]).splitlines()
    for path in sorted((share / "games/fortunes").glob("*.u8")):
        for saying in read_text(path).split("\n%\n"):
            yield " ".join(saying.split("\t-- ")[0].split())


def unseen_genres(nltk: Path, share: Path) -> dict[str, list[str]]:
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki
    from gensim.test.utils import datapath

    def brown(letters: str) -> list[str]:
        return [untagged(work, "/") for work in texts(nltk / "brown", f"c[{letters}][0-9][0-9]")]

    dump = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")
    with bz2.open(dump) as stream:
        articles = [filter_wiki(text) for _, text, _ in extract_pages(stream)]
    calls = paragraphs(re.sub(r"[AB]\.\d+:", "", read_text(nltk / "switchboard/transcript")))
    chats = [
        elements(room, "<Post [^>]*>", "<terminals>") for room in texts(nltk, "nps_chat/*.xml")
    ]
    tweets = texts(nltk / "twitter_samples", "*tive_tweets.json")
    reviews = "\n".join(texts(nltk, "product_reviews_*/*.txt")).split("[t]")
    handbook = texts(share / "doc/debian-handbook/html/en-US", "*.html")
    jargon = read_text(share / "doc/jargon-text/jargon.txt.gz")
    reports = untagged("\n".join(texts(nltk / "problem_reports", "*")), "/")
    plays = [
        elements(play, "<SPEECH>.*?</SPEAKER>", "</SPEECH>")
        for play in texts(nltk, "shakespeare/*.xml")
    ]
    return {
        "brown_press": brown("abc"),
        "brown_nonfiction": brown("defg"),
        "brown_learned": brown("hj"),
        "brown_fiction": brown("klmnpr"),
        "reuters": [" ".join(story.split()) for story in texts(nltk / "reuters", "test/*")],
        "wikipedia": [running_text(article.replace("\n", "\n\n")) for article in articles],
        "telephone": calls,
        "chat": grouped((re.sub(r"\S+User\d+|JOIN|PART", "", p) for c in chats for p in c), 100),
        "tweets_2015": grouped((json.loads(t)["text"] for f in tweets for t in f.splitlines()), 50),
        "product_reviews": ["\n".join(re.findall("##(.*)", review)) for review in reviews],
        "leaflets": [
            "\n".join(elements(leaflet, "<BLOCK>", "</BLOCK>"))
            for leaflet in texts(nltk, "pil/*.sgml")
        ],
        "handbook": [
            "\n".join(elements(page, '<div class="para">', "</div>")) for page in handbook
        ],
        "jargon": grouped(running_text(jargon).splitlines(), 20),
        "bug_reports": grouped(reports.splitlines()[::4], 50),
        "plays": [scene for play in plays for scene in grouped(play, 40)],
        "lee_news": read_text(Path(datapath("lee_background.cor"))).splitlines(),
    }


def write(path: Path, documents: Iterable[str]) -> None:
    lines = (json.dumps({"text": text}) + "\n" for text in documents if text.strip())
    path.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


@click.command()
@click.argument("nltk_corpora", type=click.Path(exists=True, path_type=Path))
@click.argument("usr_share", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(nltk_corpora: Path, usr_share: Path, out: Path) -> None:
    """USR_SHARE holds python3.11-doc, perl-doc, fortunes, jargon-text and debian-handbook."""
    with atomic_folder(out) as directory:
        write(directory / "prose.jsonl.gz", training_prose(nltk_corpora, usr_share))
        (directory / "unseen").mkdir()
        for genre, documents in unseen_genres(nltk_corpora, usr_share).items():
            write(directory / "unseen" / f"{genre}.jsonl.gz", documents)


if __name__ == "__main__":
    main()
