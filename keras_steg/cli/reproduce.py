"""`keras-steg reproduce`."""

from dataclasses import replace
from pathlib import Path

import click

from keras_steg.cli import options
from keras_steg.recipes.experiments import EXPERIMENTS
from keras_steg.recipes.runner.presets import PRESETS

SOURCE = click.Path(exists=True, file_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def _list(ctx: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo("\n".join(EXPERIMENTS))
        ctx.exit()


@click.command()
@click.argument("name", metavar="EXPERIMENT", type=click.Choice(list(EXPERIMENTS)))
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list,
    help="Print the experiments' names.",
)
@click.option(
    "--preset",
    "preset_name",
    type=click.Choice(list(PRESETS)),
    required=True,
    help="smoke needs no data, cpu has a small budget, and paper is the full protocol.",
)
@click.option("--out", type=FOLDER, required=True, help="For results; experiments may share it.")
@click.option("--recordings", type=SOURCE, help="Audio: a folder of music.")
@click.option("--corpora", type=SOURCE, help="Text: a folder of coco.*, twitter.*, imdb.*, news.*.")
@click.option("--model", "models", multiple=True, help="Only these models. Repeatable; * matches.")
@click.option("--data", multiple=True, help="Only these data sets, as hcm-0.3 or 'coco-vlc-*'.")
@click.option(
    "--seed",
    "seeds",
    type=click.IntRange(0, 2**32 - 1),
    multiple=True,
    help="Only these seeds. Default: the preset's.",
)
@click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="Text: a word2vec or GloVe file of width 300.",
)
@click.option("--work", type=FOLDER, help="For data sets and checkpoints. Default: OUT/work.")
@options.scheduler
@click.option("--report-only", is_flag=True, help="Run nothing; write the tables and plots.")
def reproduce(
    name: str,
    preset_name: str,
    out: Path,
    recordings: Path | None,
    corpora: Path | None,
    models: tuple[str, ...],
    data: tuple[str, ...],
    seeds: tuple[int, ...],
    vectors: str | None,
    work: Path | None,
    scheduler: str | None,
    report_only: bool,
) -> None:
    """Run a table or figure of the papers, and print it beside the published one.

    Finished cells are kept. Run the same command again to resume.
    """
    experiment, preset = EXPERIMENTS[name], PRESETS[preset_name]
    if preset.toy and (recordings or corpora or vectors):
        raise click.UsageError(f"the {preset.name} preset brings its own data")
    preset = replace(preset, text=replace(preset.text, vectors=vectors))
    cells = experiment.cells(preset, models, data, seeds)
    if not report_only:
        from keras_steg.recipes.runner.sources import Places

        sources = (path and path.absolute() for path in (recordings, corpora))
        origins = Places(out, (work or out / "work").absolute(), *sources).origins(cells)
        if pending := [cell for cell in cells if not cell.path(out).exists()]:
            options.load_keras()
            from keras_steg.parallel import connect
            from keras_steg.recipes.runner.run import run_cells

            with connect(scheduler) as cluster:
                run_cells(name, pending, origins, out.absolute(), cluster)
    from keras_steg.recipes.report.experiment import write_report
    from keras_steg.recipes.report.results import Results

    click.echo(write_report(Results(preset, out), experiment))
    click.echo(f"wrote {out / name}.md", err=True)
