"""`keras-steg scan`."""

import io
import json
import shlex
import sys
from collections import Counter
from dataclasses import fields
from pathlib import Path

import click

from keras_steg.cli import options
from keras_steg.detect.result import ScanResult
from keras_steg.errors import InputError
from keras_steg.report.words import details, not_looked_for, printable

COLOURS = {"stego": "red", "clean": "green", "inconclusive": "yellow", "error": "magenta"}
ROW = "{:<12}  {:<5}  {:>8}  {:>9}  {}"


class Recorded(click.Command):
    """Keeps its arguments as they were typed, for the report."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["command"] = shlex.join(["keras-steg", "scan", *args])
        return super().parse_args(ctx, args)


@click.command(cls=Recorded)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--report", "page", type=options.OUTPUT, help="Also write this HTML page.")
@click.option("--force", is_flag=True, help="Let the report replace a file that is not a report.")
@click.option("--model", "models", multiple=True, help="A pretrained name or a model folder.")
@click.option("--reader", help="The rank check's language model: a hub name, a folder, or none.")
@options.false_alarm_rate
@options.column
@click.option("--author-column", help="Where the writer's name is, if not under a usual name.")
@options.scheduler
@click.option("--fail-on-stego", is_flag=True, help="Exit with status 3 on a stego verdict.")
@click.option(
    "--verbose", "-v", is_flag=True, help="List what was skipped, and every part's notes."
)
def scan(
    paths: tuple[str, ...],
    as_json: bool,
    page: Path | None,
    force: bool,
    models: tuple[str, ...],
    reader: str | None,
    false_alarm_rate: float,
    column: str | None,
    author_column: str | None,
    scheduler: str | None,
    fail_on_stego: bool,
    verbose: bool,
) -> None:
    """Give a verdict on AAC audio and text, in files, folders, mail, chats and archives."""
    from keras_steg.detect.scan import Scanner
    from keras_steg.parallel import connect

    # An output in cp1252, as on Windows, cannot spell every name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        scanner, report = Scanner(models, false_alarm_rate, column, author_column, reader), None
        if page:
            from keras_steg.report.page import Report

            command = click.get_current_context().meta["command"]
            report = Report(page, paths, false_alarm_rate, command, force)
    except InputError as error:
        raise click.UsageError(str(error)) from error
    counts: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    finished = has_errors = False
    with connect(scheduler) as cluster:
        if not as_json:
            click.secho(ROW.format("verdict", "kind", "score", "threshold", "file"), bold=True)
        try:
            for result in scanner.paths(paths, cluster):
                counts[result.verdict] += 1
                missed.update(not_looked_for(result))
                has_errors |= any(line.verdict == "error" for line in (result, *result.parts))
                if report:
                    report.add(result)
                _show(result, as_json, verbose)
            finished = True
        finally:
            if report:
                report.write(scanner.skipped, finished)

    for result in scanner.skipped if verbose else ():
        if as_json:
            _show(result, as_json, verbose)
        click.echo(printable(f"skipped {result.path}: {result.reason}"), err=True)
    for words, count in missed.items():
        click.echo(f"in {count} file{'s' if count > 1 else ''}, {words}", err=True)
    totals = [f"{counts[verdict]} {verdict}" for verdict in COLOURS if counts[verdict]]
    if scanner.skipped:
        totals.append(f"{len(scanner.skipped)} skipped as neither AAC nor text")
    click.echo(", ".join(totals) or "no files", err=True)
    raise SystemExit(3 if fail_on_stego and counts["stego"] else 1 if has_errors else 0)


def _show(file: ScanResult, as_json: bool, verbose: bool) -> None:
    for line in (file, *file.parts):
        if line.verdict == "skipped" and not verbose:
            continue
        if as_json:
            click.echo(_json(line))
        else:
            is_brief = line is not file and line.verdict == "clean" and not verbose
            click.echo(_row(line, [] if is_brief else details(line, verbose)))


def _json(result: ScanResult) -> str:
    """Not by `asdict`, which copies every segment. Parts have lines of their own."""
    names = (field.name for field in fields(result) if field.name != "parts")
    return json.dumps({name: getattr(result, name) for name in names})


def _row(result: ScanResult, remarks: list[str]) -> str:
    numbers = ["-" if x is None else f"{x:.2f}" for x in (result.score, result.threshold)]
    verdict = click.style(f"{result.verdict:<12}", fg=COLOURS.get(result.verdict))
    lines = [ROW.format(verdict, result.kind or "-", *numbers, printable(result.path))]
    lines += [ROW.format("", "", "", "", f"  {line}") for line in remarks]
    return "\n".join(lines)
