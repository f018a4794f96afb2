"""`keras-steg export`."""

from pathlib import Path

import click

from keras_steg.cli import options


@click.command()
@click.argument("model")
@click.argument("out", type=options.OUTPUT)
@click.option(
    "--format",
    "form",
    type=click.Choice(["tflite", "saved-model"]),
    default="tflite",
    show_default=True,
)
def export(model: str, out: Path, form: str) -> None:
    """Export MODEL, a pretrained name or a model folder, with its thresholds and verdict rule."""
    from keras_steg.training.export import export as write

    if form == "saved-model":
        options.load_keras()
    for path in write(model, out, form):
        click.echo(f"wrote {path}", err=True)
