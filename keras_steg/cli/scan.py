"""`keras-steg scan`."""

import json
from collections import Counter
from dataclasses import asdict

import click

from keras_steg.detect.result import ScanResult
from keras_steg.errors import InputError

COLOURS = {"stego": "red", "clean": "green", "inconclusive": "yellow", "error": "magenta"}
ROW = "{:<12}  {:<5}  {:>8}  {:>9}  {}"


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--model", "models", multiple=True, help="A pretrained name or a model folder.")
@click.option(
    "--false-alarm-rate",
    type=float,
    default=0.01,
    show_default=True,
    help="The largest share of innocent files that may be called stego.",
)
@click.option("--column", help="Where the text is, in CSV and JSON Lines files.")
@click.option("--fail-on-stego", is_flag=True, help="Exit with status 3 on a stego verdict.")
@click.option("--verbose", "-v", is_flag=True, help="List the files skipped in folders.")
def scan(
    paths: tuple[str, ...],
    as_json: bool,
    models: tuple[str, ...],
    false_alarm_rate: float,
    column: str | None,
    fail_on_stego: bool,
    verbose: bool,
) -> None:
    """Give a verdict on each AAC or text file, searching folders in depth."""
    from keras_steg.detect.scan import Scanner

    try:
        scanner = Scanner(models, false_alarm_rate, column)
    except InputError as error:
        raise click.UsageError(str(error)) from error
    if not as_json:
        click.secho(ROW.format("verdict", "kind", "score", "threshold", "file"), bold=True)
    counts: Counter[str] = Counter()
    for result in scanner.paths(paths):
        counts[result.verdict] += 1
        click.echo(json.dumps(asdict(result)) if as_json else _row(result))

    if verbose:
        for result in scanner.skipped:
            click.echo(_printable(f"skipped {result.path}: {result.reason}"), err=True)
    totals = [f"{counts[verdict]} {verdict}" for verdict in COLOURS if counts[verdict]]
    if scanner.skipped:
        totals.append(f"{len(scanner.skipped)} skipped as neither AAC nor text")
    click.echo(", ".join(totals) or "no files", err=True)
    raise SystemExit(3 if fail_on_stego and counts["stego"] else 1 if counts["error"] else 0)


def _printable(text: str) -> str:
    """Keep control characters in a file's name from steering the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _row(result: ScanResult) -> str:
    numbers = ["-" if x is None else f"{x:.2f}" for x in (result.score, result.threshold)]
    verdict = click.style(f"{result.verdict:<12}", fg=COLOURS[result.verdict])
    found = [
        result.scheme and f"scheme {result.scheme}",
        result.rate and f"rate {result.rate:.2g}",
        result.hidden_bytes and f"about {result.hidden_bytes:,} bytes",
        _marked_times(result),
    ]
    details = [", ".join(str(part) for part in found if part), result.reason, *result.notes]
    lines = [ROW.format(verdict, result.kind or "-", *numbers, _printable(result.path))]
    lines += [ROW.format("", "", "", "", f"  {_printable(line)}") for line in details if line]
    return "\n".join(lines)


def _marked_times(result: ScanResult) -> str:
    """The time ranges that hold the message, with neighbouring segments joined."""
    ranges: list[list[float]] = []
    for segment in result.segments:
        if result.kind == "audio" and segment.get("marked"):
            if ranges and ranges[-1][1] == segment["start"]:
                ranges[-1][1] = segment["end"]
            else:
                ranges.append([segment["start"], segment["end"]])
    return ", ".join(f"{start:.1f} to {end:.1f} s" for start, end in ranges)
