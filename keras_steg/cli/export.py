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
@click.option(
    "--precision",
    type=click.Choice(["float32", "float16", "int8"]),
    help="Of a TFLite file's weights. Default: the file that `scan` runs.",
)
@options.force
def export(model: str, out: Path, form: str, precision: str | None, force: bool) -> None:
    """Export MODEL, a pretrained name or a model folder, with its thresholds and verdict rule."""
    options.load_keras()
    from keras_steg.training.export import export as write

    for path in write(model, out, form, precision, force):
        click.echo(f"wrote {path}", err=True)
