"""Sets of cover and stego sentences.

Both sides are normalised alike, no sentence occurs twice, and a document's covers stay in one
split. In a matched set only the embedding tells the two apart: covers lie inside the generator's
vocabulary, and each stego sentence has a cover of its length.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from keras_steg.data.corpora import SPLITS, Sentences, split_corpus
from keras_steg.data.splits import split_groups
from keras_steg.errors import InputError
from keras_steg.files import atomic_folder, read_versioned, write_json
from keras_steg.progress import bar
from keras_steg.stego.generation import (
    MAX_WORDS,
    MIN_WORDS,
    Sentence,
    random_sentences,
    text_scheme,
)
from keras_steg.text.documents import read_sentences
from keras_steg.text.language_model import NextWords

FORMAT_VERSION = 1
HEADER = "dataset.json"
PAPER_SIZES = {"train": 10_000, "validation": 1_000, "test": 1_000}
SHARES = {"train": 0.8, "validation": 0.1, "test": 0.1}
# Generation gives up after this many sentences in a row that it cannot use.
PATIENCE = 5_000

Pair = tuple[Sentences, Sentences]


def make_text_set(
    documents: Sequence[Sequence[str]],
    model: NextWords,
    out: Path,
    scheme: str,
    rate: int,
    sizes: Mapping[str, int] = PAPER_SIZES,
    key: str = "",
    seed: int = 0,
    *,
    temperature: float = 1.0,
    matched: bool = True,
) -> dict[str, Any]:
    """Write a set of `sizes` covers and as many stego sentences a split; return its header.

    `documents` hold normalised sentences, as `read_sentences` gives them. Unless they are
    `matched`, covers are drawn at random, as published sets draw them.
    """
    rng = np.random.default_rng(seed)
    coder = text_scheme(scheme, rate, len(model.vocabulary), key, temperature)
    corpus = split_corpus(documents)
    pools = {split: _cover_pools(corpus[split], model, matched, rng) for split in SPLITS}
    for split in SPLITS:
        if (usable := sum(map(len, pools[split].values()))) < sizes[split]:
            raise InputError(
                f"the corpus has {usable} {split} sentences of {MIN_WORDS} to {MAX_WORDS - 1} "
                f"words{' that the language model knows' * matched}; "
                f"lower --{split} from {sizes[split]}"
            )
    with atomic_folder(out) as directory:
        seen = {text for split in corpus.values() for text in split.texts}
        pairs = _pair_up(random_sentences(model, coder, rng), pools, matched, sizes, seen, rng)
        for split in SPLITS:
            (directory / split).mkdir()
            rows = [corpus[split].texts[cover] for cover, _ in pairs[split]]
            _write_lines(directory / split / "cover.txt", rows)
            _write_lines(directory / split / "stego.txt", [s.text for _, s in pairs[split]])
            sources = [corpus[split].documents[cover] for cover, _ in pairs[split]]
            (directory / split / "documents.json").write_text(json.dumps(sources))
        stego = [sentence for split in SPLITS for _, sentence in pairs[split]]
        bits, words = sum(s.bits for s in stego), sum(len(s.words) for s in stego)
        header = {"format_version": FORMAT_VERSION, "kind": "text", "scheme": scheme, "rate": rate}
        header |= {"seed": seed, "sizes": dict(sizes), "mean_words": words / len(stego)}
        header |= {"temperature": temperature, "matched": matched}
        header["bits_per_word"] = bits / sum(s.choices for s in stego)
        header["net_bits_per_word"] = bits / words
        write_json(directory / HEADER, header)
    return header


def read_text_set(folder: Path) -> dict[str, Pair]:
    """The covers and the stego sentences of each split. Each stego sentence is its own document."""
    header = read_versioned(folder / HEADER, "a set made by `dataset text`", FORMAT_VERSION)
    if header.get("kind") != "text":
        raise InputError("is not a text set", folder)
    splits = {}
    for split in SPLITS:
        cover, stego, sources = (
            (folder / split / name).read_text(encoding="utf-8")
            for name in ("cover.txt", "stego.txt", "documents.json")
        )
        covers = Sentences(cover.splitlines(), json.loads(sources))
        if len(covers.texts) != len(covers.documents):
            raise InputError("was edited; give your own files as --cover and --stego", folder)
        lines = stego.splitlines()
        splits[split] = covers, Sentences(lines, list(range(len(lines))))
    return splits


def read_own_files(
    cover: Path, stego: Path, column: str | None, seed: int, test_only: bool = False
) -> dict[str, Pair]:
    """Split a user's covers and stego text by document, 80 : 10 : 10, or put all into `test`.

    A sentence is kept once, and not at all if both sides have it.
    """
    sides = [read_sentences(path, column) for path in (cover, stego)]
    on_cover, on_stego = ({text for document in side for text in document} for side in sides)
    seen = on_cover & on_stego
    splits = {split: (Sentences(), Sentences()) for split in SPLITS}
    for label, (path, documents) in enumerate(zip((cover, stego), sides, strict=True)):
        fresh = []
        for document in documents:
            fresh.append([text for text in dict.fromkeys(document) if text not in seen])
            seen.update(document)
        fresh = [document for document in fresh if document]
        if len(fresh) < (needed := 1 if test_only else len(SPLITS)):
            raise InputError(
                f"has {len(fresh)} documents (files, lines or rows) with sentences that the other "
                f"side lacks; at least {needed} are needed",
                path,
            )
        names = split_groups(
            map(str, range(len(fresh))), seed, {"test": 1} if test_only else SHARES
        )
        for number, document in enumerate(fresh):
            for text in document:
                splits[names[str(number)]][label].add(text, number)
    return splits


def _cover_pools(
    sentences: Sentences, model: NextWords, matched: bool, rng: np.random.Generator
) -> dict[int, list[int]]:
    """Matched covers by their length, or else all under 0."""
    pools = defaultdict(list)
    for index in rng.permutation(len(sentences.texts)).tolist():
        words = sentences.texts[index].split()
        if MIN_WORDS <= len(words) < MAX_WORDS and (not matched or model.vocabulary.covers(words)):
            pools[len(words) * matched].append(index)
    return pools


def _pair_up(
    generated: Iterator[Sentence],
    pools: Mapping[str, dict[int, list[int]]],
    matched: bool,
    sizes: Mapping[str, int],
    seen: set[str],
    rng: np.random.Generator,
) -> dict[str, list[tuple[int, Sentence]]]:
    """Give each new stego sentence to a split that still has a cover for it."""
    pairs: dict[str, list[tuple[int, Sentence]]] = {split: [] for split in SPLITS}
    total, done, unused = sum(sizes.values()), 0, 0
    with bar() as progress:
        task = progress.add_task("generating", total=total)
        while done < total:
            sentence = next(generated)
            # A sentence that was cut off at `MAX_WORDS` has no pool.
            length = len(sentence.words) if matched else len(sentence.words) // MAX_WORDS
            room = np.cumsum(
                [(sizes[s] - len(pairs[s])) * bool(pools[s].get(length)) for s in SPLITS]
            )
            if sentence.text in seen or not room[-1]:
                unused += 1
                if unused > PATIENCE:
                    raise InputError(
                        f"only {done} of {total} stego sentences are distinct and have a cover of "
                        "their length; ask for fewer, or train the language model for longer"
                    )
                continue
            split = SPLITS[int(room.searchsorted(rng.integers(room[-1]), side="right"))]
            pairs[split].append((pools[split][length].pop(), sentence))
            seen.add(sentence.text)
            done, unused = done + 1, 0
            progress.update(task, completed=done)
    return pairs


def _write_lines(path: Path, lines: Sequence[str]) -> None:
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
