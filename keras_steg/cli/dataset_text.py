"""`keras-steg dataset text`."""

from pathlib import Path

import click

from keras_steg.cli import options
from keras_steg.files import require_vacant
from keras_steg.stego.files import DEFAULT_TEXT_RATE, TEXT_SCHEMES


@click.command()
@click.argument("corpus", type=options.EXISTING)
@click.option(
    "--model", required=True, help="A folder that `train-lm` made from CORPUS, or hf:NAME."
)
@click.option("--out", type=options.OUTPUT, required=True, help="The folder to write.")
@click.option("--scheme", type=click.Choice(TEXT_SCHEMES, case_sensitive=False), required=True)
@click.option("--rate", type=click.IntRange(1, 4), default=DEFAULT_TEXT_RATE, show_default=True)
@click.option("--key", default="", help="Chooses the bins of the block scheme.")
@click.option(
    "--temperature",
    type=float,
    default=1.0,
    show_default=True,
    help="Of the block scheme's sampling. 0 takes each bin's likeliest word.",
)
@click.option(
    "--covers",
    type=click.Choice(["matched", "random"]),
    default="matched",
    show_default=True,
    help="Random covers, as in published sets, differ from stego in length and rare words too.",
)
@click.option("--column", help="Tables: the column that holds the text.")
@click.option("--train", type=click.IntRange(1), default=10_000, show_default=True)
@click.option("--validation", type=click.IntRange(1), default=1_000, show_default=True)
@click.option("--test", type=click.IntRange(1), default=1_000, show_default=True)
@options.seed
def text(
    corpus: Path,
    model: str,
    out: Path,
    scheme: str,
    rate: int,
    key: str,
    temperature: float,
    covers: str,
    column: str | None,
    seed: int,
    **sizes: int,
) -> None:
    """Pair sentences of CORPUS with generated stego sentences. Sizes count pairs."""
    from keras_steg.data.text_sets import make_text_set
    from keras_steg.stego.text import word_model
    from keras_steg.text.documents import read_sentences

    require_vacant(out)
    writer = word_model(model)
    made = make_text_set(
        read_sentences(corpus, column),
        writer,
        out,
        scheme,
        rate,
        sizes,
        key,
        seed,
        temperature=temperature,
        matched=covers == "matched",
    )
    click.echo(f"wrote {out} at {made['bits_per_word']:.2f} bits a word", err=True)
