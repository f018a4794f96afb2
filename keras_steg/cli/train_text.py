"""`keras-steg train-lm`."""

from pathlib import Path

import click

from keras_steg.cli import options


@click.command("train-lm")
@click.argument("corpus", type=options.EXISTING)
@click.option("--out", type=options.OUTPUT, required=True, help="The model folder to write.")
@click.option("--column", help="Tables: the column that holds the text.")
@click.option("--vocab-size", type=click.IntRange(20), default=10_000, show_default=True)
@click.option("--units", type=click.IntRange(8, 1024), default=256, show_default=True)
@click.option("--depth", type=click.IntRange(1, 4), default=2, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=5, show_default=True)
@click.option("--batch-size", type=click.IntRange(1), default=64, show_default=True)
@options.seed
def train_lm(corpus: Path, out: Path, column: str | None, **settings: int) -> None:
    """Train the language model that writes stego text, on CORPUS."""
    options.load_keras()
    from keras_steg.training.text_language_model import train_language_model

    perplexity = train_language_model(corpus, out, column=column, **settings)["perplexity"]
    measured = f" (validation perplexity {perplexity:.1f})" if perplexity else ""
    click.echo(f"wrote {out}{measured}", err=True)
