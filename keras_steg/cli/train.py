"""`keras-steg train` and `evaluate`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import keras_steg
from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.cli import options


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--column", help="Text tables: the column that holds the text."),
        click.option("--rate", type=options.RATE, help="Audio sets: use this rate alone."),
        click.option("--scheme", help="Audio sets: use this scheme alone."),
        click.option("--stego", type=options.EXISTING, help="Your own stego file or folder."),
        click.option("--cover", type=options.EXISTING, help="Your own cover file or folder."),
        click.option("--data", type=options.EXISTING, help="A set made by `dataset`."),
    ):
        command = option(command)
    return command


def _require_source(given: dict[str, Any]) -> None:
    own = [given["cover"], given["stego"]]
    if any(own) if given["data"] else not all(own):
        raise click.UsageError("give either --data, or both --cover and --stego")
    options.load_keras()


def _argument(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        raise click.UsageError(f"--set takes NAME=NUMBER or NAME=true|false, not {text}") from None


@click.command()
@click.argument("architecture", type=click.Choice(list(ARCHITECTURES)))
@source_options
@click.option("--out", type=options.OUTPUT, required=True, help="The model folder to write.")
@click.option("--epochs", type=click.IntRange(1), default=20, show_default=True)
@click.option("--steps", type=click.IntRange(1), help="Batches an epoch. Default: one pass.")
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, min_open=True),
    help="Default: the architecture's, which is lower with --start-from.",
)
@click.option(
    "--minutes", type=click.FloatRange(0, min_open=True), help="Start no epoch after this long."
)
@click.option("--batch-size", type=click.IntRange(2), help="Default: the paper's.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A builder keyword.")
@click.option("--start-from", help="A pretrained name or model folder to fine-tune.")
@click.option("--vectors", type=options.EXISTING, help="Text: a word2vec or GloVe file.")
@click.option("--teacher", help="ms_tl: a keras-hub preset (hf://NAME), or `none`.")
@options.seed
def train(architecture: str, out: Path, settings: tuple[str, ...], **given: Any) -> None:
    """Train a detector. Run the same command again to resume."""
    arguments = dict(map(_argument, settings))
    _require_source(given)
    keras_steg.train(architecture, out, arguments=arguments, **given)
    click.echo(f"wrote {out}", err=True)


@click.command()
@click.argument("model")
@source_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--plots", type=options.OUTPUT, help="A folder for the ROC plot and learning curves.")
@options.seed
def evaluate(model: str, as_json: bool, **given: Any) -> None:
    """Measure MODEL on a set's test split, or on all of your own files."""
    _require_source(given)
    found = keras_steg.evaluate(model, **given)
    if as_json:
        click.echo(json.dumps(found))
        return
    low, high = found["accuracy_interval"]
    precision = "undefined" if found["precision"] is None else f"{found['precision']:.2%}"
    click.echo(
        f"accuracy                      {found['accuracy']:.2%} "
        f"(95% interval {low:.2%} to {high:.2%})\n"
        f"precision                     {precision}\n"
        f"AUC                           {found['auc']:.4f}\n"
        f"detection at 1% false alarms  {found['detection_at_1pct_false_alarms']:.2%}\n"
        f"samples                       {found['samples']} in {found['groups']} independent groups"
    )
