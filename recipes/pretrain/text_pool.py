"""The sentences that the shipped text detectors train on.

WORK holds `corpora/NAME.*gz`, `sets/NAME-SCHEME-RATE/` and `samples/NAME-*.txt`. Each corpus gives
as many covers as stego sentences at every length, so neither topic nor length predicts the label.
Covers are not limited to any generator's vocabulary. `outside/NAME/` holds other groups' sets,
which serve here only to keep their sentences out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np

from keras_steg.data.corpora import split_corpus
from keras_steg.data.text_sets import read_text_set
from keras_steg.files import atomic_file
from keras_steg.text.documents import read_sentences, read_text
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import MAX_WORDS

CORPORA = ("coco", "twitter", "imdb", "news", "prose")
# Never trained on, so that it shows how the detectors meet a new scheme.
LEFT_OUT = "adg"
POOL = "pool.tsv"


def corpus_file(work: Path, name: str) -> Path:
    return next((work / "corpora").glob(f"{name}.*gz"))


def outside_sets(work: Path) -> dict[str, list[list[str]]]:
    """The covers and the stego sentences of other groups, by set."""
    return {
        cover.parent.name: [
            [text for line in read_text(path).splitlines() if (text := normalise(line))]
            for path in (cover, cover.with_name("stego.txt.gz"))
        ]
        for cover in sorted(work.glob("outside/*/cover.txt.gz"))
    }


def markov_sentences(corpus: Sequence[str], order: int, rng: np.random.Generator) -> Iterator[str]:
    """Sample a word chain, the generator of the schemes that came before LSTMs."""
    following = defaultdict(list)
    for sentence in corpus:
        words = [""] * order + sentence.split() + [""]
        for end in range(order, len(words)):
            following[tuple(words[end - order : end])].append(words[end])
    while True:
        words = [""] * order
        while len(words) == order or words[-1]:
            options = following[tuple(words[-order:])]
            words.append(options[int(rng.random() * len(options))])
        yield " ".join(words).strip()


def roughen(sentences: list[str], rng: np.random.Generator) -> list[str]:
    """Cut some sentences and run others together, as a sentence splitter's mistakes would."""
    rough = []
    for sentence, other, luck in zip(
        sentences, rng.permutation(len(sentences)), rng.random((len(sentences), 3)), strict=True
    ):
        words = sentence.split()
        if luck[0] < 0.06:
            words += sentences[other].split()
        if 0.03 < luck[0] < 0.15:
            size = 1 + int(luck[1] * len(words))
            words = words[int(luck[2] * (len(words) - size + 1)) :][:size]
        rough.append(" ".join(words[:MAX_WORDS]))
    return rough


def pairs(work: Path, name: str, rng: np.random.Generator) -> Iterator[tuple[str, str]]:
    splits = split_corpus(read_sentences(corpus_file(work, name)))
    outside = {t for sides in outside_sets(work).values() for side in sides for t in side}
    covers = [text for text in splits["train"].texts if text not in outside]
    stego = [
        line
        for p in sorted(work.glob(f"samples/{name}-*.txt"))
        for line in p.read_text().splitlines()
    ]
    for folder in sorted(work.glob(f"sets/{name}-*")):
        if LEFT_OUT not in folder.name:
            stego += read_text_set(folder)["train"][1].texts
    for order in (1, 2):
        chain = markov_sentences(covers[:60_000], order, rng)
        stego += [next(chain) for _ in range(len(stego) // 50)]
    human = {text for split in splits.values() for text in split.texts}
    stego = [text for text in dict.fromkeys(stego) if text not in human]

    by_length = defaultdict(list)
    # Where stego of some length abounds, a cover may serve up to twice.
    for _ in range(2):
        for cover in roughen([covers[i] for i in rng.permutation(len(covers))], rng):
            by_length[cover.count(" ")].append(cover)
    for text in roughen([stego[i] for i in rng.permutation(len(stego))], rng):
        if waiting := by_length[text.count(" ")]:
            yield waiting.pop(), text


def read_pool(work: Path) -> tuple[list[str], np.ndarray]:
    """Sentences and labels, covers and stego by turns."""
    texts = (work / POOL).read_text(encoding="utf-8").replace("\t", "\n").splitlines()
    return texts, np.arange(len(texts)) % 2


@click.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
def main(work: Path) -> None:
    with ProcessPoolExecutor() as pool:
        found = [
            pair for part in pool.map(_listed, [work] * len(CORPORA), CORPORA) for pair in part
        ]
    order = np.random.default_rng(0).permutation(len(found))
    with atomic_file(work / POOL) as scratch:
        scratch.write_text("".join("\t".join(found[i]) + "\n" for i in order), encoding="utf-8")


def _listed(work: Path, name: str) -> list[tuple[str, str]]:
    found = list(pairs(work, name, np.random.default_rng(CORPORA.index(name))))
    click.echo(f"{name}: {len(found)} pairs", err=True)
    return found


if __name__ == "__main__":
    main()
