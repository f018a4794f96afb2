"""`keras-steg scan`."""

import json
from collections import Counter
from dataclasses import fields
from pathlib import Path

import click

from keras_steg.cli import options
from keras_steg.detect.result import ScanResult
from keras_steg.errors import InputError
from keras_steg.report.words import details, printable

COLOURS = {"stego": "red", "clean": "green", "inconclusive": "yellow", "error": "magenta"}
ROW = "{:<12}  {:<5}  {:>8}  {:>9}  {}"


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--report", "page", type=options.OUTPUT, help="Also write this HTML page.")
@click.option("--model", "models", multiple=True, help="A pretrained name or a model folder.")
@options.false_alarm_rate
@options.column
@options.scheduler
@click.option("--fail-on-stego", is_flag=True, help="Exit with status 3 on a stego verdict.")
@click.option("--verbose", "-v", is_flag=True, help="List the files skipped in folders.")
def scan(
    paths: tuple[str, ...],
    as_json: bool,
    page: Path | None,
    models: tuple[str, ...],
    false_alarm_rate: float,
    column: str | None,
    scheduler: str | None,
    fail_on_stego: bool,
    verbose: bool,
) -> None:
    """Give a verdict on each AAC or text file, searching folders in depth."""
    from keras_steg.detect.scan import Scanner
    from keras_steg.parallel import connect

    try:
        scanner, report = Scanner(models, false_alarm_rate, column), None
        if page:
            from keras_steg.report.page import Report

            report = Report(page, paths, false_alarm_rate)
    except InputError as error:
        raise click.UsageError(str(error)) from error
    counts: Counter[str] = Counter()
    finished = False
    with connect(scheduler) as cluster:
        if not as_json:
            click.secho(ROW.format("verdict", "kind", "score", "threshold", "file"), bold=True)
        try:
            for result in scanner.paths(paths, cluster):
                counts[result.verdict] += 1
                if report:
                    report.add(result)
                click.echo(_json(result) if as_json else _row(result))
            finished = True
        finally:
            if report:
                report.write(len(scanner.skipped), finished)

    if verbose:
        for result in scanner.skipped:
            click.echo(printable(f"skipped {result.path}: {result.reason}"), err=True)
    totals = [f"{counts[verdict]} {verdict}" for verdict in COLOURS if counts[verdict]]
    if scanner.skipped:
        totals.append(f"{len(scanner.skipped)} skipped as neither AAC nor text")
    click.echo(", ".join(totals) or "no files", err=True)
    raise SystemExit(3 if fail_on_stego and counts["stego"] else 1 if counts["error"] else 0)


def _json(result: ScanResult) -> str:
    """Not by `asdict`, which copies every segment."""
    return json.dumps({field.name: getattr(result, field.name) for field in fields(result)})


def _row(result: ScanResult) -> str:
    numbers = ["-" if x is None else f"{x:.2f}" for x in (result.score, result.threshold)]
    verdict = click.style(f"{result.verdict:<12}", fg=COLOURS[result.verdict])
    lines = [ROW.format(verdict, result.kind or "-", *numbers, printable(result.path))]
    lines += [ROW.format("", "", "", "", f"  {line}") for line in details(result)]
    return "\n".join(lines)
