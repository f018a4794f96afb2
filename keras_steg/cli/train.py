"""`keras-steg train` and `evaluate`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keras_steg.cli import options
from keras_steg.models.registry import ARCHITECTURES

if TYPE_CHECKING:
    from keras_steg.training.task import Source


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


def _source(given: dict[str, Any]) -> "Source":
    own = [given["cover"], given["stego"]]
    if any(own) if given["data"] else not all(own):
        raise click.UsageError("give either --data, or both --cover and --stego")
    options.load_keras()
    from keras_steg.training.task import Source

    return Source(**given)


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
@click.option(
    "--minutes", type=click.FloatRange(0, min_open=True), help="Start no epoch after this long."
)
@click.option("--batch-size", type=click.IntRange(2), help="Default: the paper's.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A builder keyword.")
@click.option("--start-from", help="A pretrained name or model folder to fine-tune.")
@click.option("--vectors", type=options.EXISTING, help="Text: a word2vec or GloVe file.")
@click.option("--teacher", help="ms_tl: a keras-hub preset (hf://NAME), or `none`.")
@options.seed
def train(
    architecture: str,
    out: Path,
    epochs: int,
    minutes: float | None,
    batch_size: int | None,
    settings: tuple[str, ...],
    start_from: str | None,
    teacher: str | None,
    seed: int,
    **given: Any,
) -> None:
    """Train a detector. Run the same command again to resume."""
    arguments, source = dict(map(_argument, settings)), _source(given)
    from keras_steg.training import train as training

    training.train(
        architecture,
        source,
        out,
        epochs=epochs,
        seed=seed,
        batch_size=batch_size,
        arguments=arguments,
        start_from=start_from,
        minutes=minutes,
        teacher=teacher,
    )
    click.echo(f"wrote {out}", err=True)


@click.command()
@click.argument("model")
@source_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--plots", type=options.OUTPUT, help="A folder for the ROC plot and learning curves.")
@options.seed
def evaluate(model: str, as_json: bool, plots: Path | None, seed: int, **given: Any) -> None:
    """Measure MODEL on a set's test split, or on all of your own files."""
    source = _source(given)
    from keras_steg.training import train as training

    found = training.evaluate(model, source, seed, plots)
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
