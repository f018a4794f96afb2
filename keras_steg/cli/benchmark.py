"""`keras-steg benchmark`."""

from functools import partial
from pathlib import Path

import click

from keras_steg.cli import options


@click.command()
@click.argument("names", nargs=-1)
@click.option("--audio", type=options.EXISTING, help="A recording to use.  [default: synthetic]")
@click.option("--text", type=options.EXISTING, help="A corpus to use.  [default: gensim's news]")
@click.option("--full", is_flag=True, help="Scan 10 hours, 100 MB and 100,000 files; takes long.")
@click.option("--out", type=options.OUTPUT, help="Also write the figures as JSON.")
def benchmark(
    names: tuple[str, ...], audio: Path | None, text: Path | None, full: bool, out: Path | None
) -> None:
    """Time the main jobs, each beside its baseline. NAMES picks some; a wrong one lists them."""
    options.load_keras()
    from keras_steg.recipes.benchmarks import audio as audio_jobs
    from keras_steg.recipes.benchmarks import commands, workflows
    from keras_steg.recipes.benchmarks import text as text_jobs
    from keras_steg.recipes.provenance import record

    inputs = {"audio": audio, "text": text}
    jobs = {
        name: partial(job, given)
        for given, benchmarks in ((audio, audio_jobs.BENCHMARKS), (text, text_jobs.BENCHMARKS))
        for name, job in benchmarks.items()
    }
    for given, more in (
        (audio, commands.AUDIO | workflows.AUDIO),
        (text, commands.TEXT | workflows.TEXT),
    ):
        jobs |= {name: partial(job, given, full) for name, job in more.items()}
    if set(names) - set(jobs):
        raise click.UsageError(f"the benchmarks are {', '.join(jobs)}")
    rows = []
    for name in names or jobs:
        for row in jobs[name]():
            line = f"{row['job']}: {row['ours']:,.{1 + (row['ours'] < 10)}f} {row['unit']}"
            if "peak_mb" in row:
                line += f", in {row['peak_mb']:,.0f} MB"
            if row["baseline"]:
                row["ratio"] = row["ours"] / row["baseline"]
                line += f", {row['ratio']:.1f}× {row['baseline_name']} ({row['baseline']:,.1f})"
            click.echo(line)
            rows.append(row)
    if out:
        used = [f"--{medium} {path.name}" for medium, path in inputs.items() if path]
        record(
            out,
            rows,
            command=" ".join(["keras-steg benchmark", *names, *used, *["--full"] * full]),
            data=", ".join(path.name if path else f"built-in {m}" for m, path in inputs.items()),
            seed=0,
        )
