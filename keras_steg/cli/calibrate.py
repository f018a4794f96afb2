"""`keras-steg calibrate`."""

from pathlib import Path

import click

from keras_steg.cli import options


@click.command()
@click.argument("model")
@click.argument("covers", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--out", type=options.OUTPUT, required=True, help="The model folder to write.")
@options.false_alarm_rate
@options.column
def calibrate(
    model: str, covers: tuple[str, ...], out: Path, false_alarm_rate: float, column: str | None
) -> None:
    """Copy MODEL with thresholds from COVERS, your own files or folders that are known clean."""
    from keras_steg.detect.folder import ModelFolder
    from keras_steg.training.calibrate import calibrate as write

    old = ModelFolder.open(model)
    new = ModelFolder.open(write(model, covers, out, false_alarm_rate, column)).thresholds
    click.echo(f"{'frames' if old.kind == 'audio' else 'sentences':>9}  {'before':>7}  {'now':>7}")
    for length in (tail.length for tail in new.tails):
        before, now = (each.at(length, false_alarm_rate) for each in (old.thresholds, new))
        click.echo(f"{length:9.0f}  {before:7.2f}  {now:7.2f}")
    click.echo(f"wrote {out}, from {new.files} files", err=True)
