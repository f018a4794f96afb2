"""Generate the documents on which the rank check is fitted and measured."""

import json
from pathlib import Path

import click
import numpy as np

from keras_steg.causal.store import open_model
from keras_steg.files import atomic_file
from keras_steg.stego.arithmetic import Arithmetic
from keras_steg.stego.bins import Bins
from keras_steg.stego.block import Block
from keras_steg.stego.flc import FixedLength
from keras_steg.stego.subwords import SubwordWriter
from keras_steg.stego.vlc import VariableLength
from keras_steg.stego.word_choice import Bits, TextScheme
from keras_steg.text.documents import read_documents

from .samplers import SAMPLERS

WRITERS = {"gpt2": "openai-community/gpt2", "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct"}
# A code's name ends in its number of bins or candidates. `codes` begins with those of `embed`.
KINDS = {
    "codes": [
        *(f"{scheme}-{size}" for scheme in ("block", "flc") for size in (2, 4, 8, 16)),
        *("vlc-2", "vlc-4", "vlc-16", "vlc-64", "sampled_block-8", "ac-300"),
    ],
    "other_codes": ["block-32", "flc-32", "flc-64", "vlc-8", "vlc-32"],
    "samplers": list(SAMPLERS),
}
CONTEXT_WORDS = 16


def scheme_named(name: str, vocab_size: int, key: str) -> TextScheme:
    if name in SAMPLERS:
        return SAMPLERS[name]
    scheme, size = name.split("-")
    bits = int(size).bit_length() - 1
    if scheme in ("block", "sampled_block"):
        return (Bins if scheme == "block" else Block)(bits, vocab_size, key)
    if scheme == "flc":
        return FixedLength(bits)
    return VariableLength(int(size)) if scheme == "vlc" else Arithmetic(int(size))


def contexts(work: Path, count: int, rng: np.random.Generator) -> list[str]:
    """The ends of news stories and of film reviews, in turn."""
    sources = [
        read_documents(work / "corpora" / name)[:2_000]
        for name in ("unseen/lee_news.jsonl.gz", "imdb.txt.gz")
    ]
    documents = (sources[row % 2][rng.integers(len(sources[row % 2]))] for row in range(count))
    return [" ".join(text.replace("<br />", " ").split()[-CONTEXT_WORDS:]) for text in documents]


@click.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("writer", type=click.Choice(list(WRITERS)))
@click.argument("split", type=click.Choice(["validation", "test"]))
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.option("--tokens", default=150, help="The length of a document.")
@click.option("--each", default=6, help="Documents for each setting.")
def main(work: Path, writer: str, split: str, kind: str, tokens: int, each: int) -> None:
    """Write WORK/subword/SPLIT/KIND/WRITER-TOKENS.jsonl."""
    seed = [split == "test", tokens, list(WRITERS).index(writer), list(KINDS).index(kind)]
    rng, model = np.random.default_rng(seed), SubwordWriter(open_model(WRITERS[writer]))
    settings = KINDS[kind] * each
    passages = model.write(
        [scheme_named(name, model.vocab_size, key=str(rng.random())) for name in settings],
        [Bits(np.empty(0), rng) for _ in settings],
        contexts(work, len(settings), rng),
        lambda passage: len(passage.tokens) >= tokens,
        rng,
        room=min(tokens + 4 * CONTEXT_WORDS, 512),
    )
    records = (
        {"setting": setting, "bits": passage.bits, "text": passage.text}
        for setting, passage in zip(settings, passages, strict=True)
    )
    with atomic_file(work / "subword" / split / kind / f"{writer}-{tokens}.jsonl") as scratch:
        scratch.write_text("".join(f"{json.dumps(one)}\n" for one in records), encoding="utf-8")


if __name__ == "__main__":
    main()
