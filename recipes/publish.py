"""Take a folder's `cpu` results into this checkout, and write `docs/results.md` from them all.

python -m keras_steg.recipes.publish [OUT]
"""

import shutil
from pathlib import Path

import click

from keras_steg.files import atomic_file

from .provenance import RESULTS
from .report.page import write_results_page
from .report.results import Results
from .runner.presets import CPU


def adopt(out: Path, results: Path) -> None:
    """Copy the cells that `results` lacks. Both folders must belong to the same sources."""
    files = {
        path: results / path.relative_to(out) for path in (out / CPU.name).glob("*/[!.]*.json")
    }
    for path, target in files.items():
        is_shared_source = path.parent.name == "sources" and target.exists()
        if is_shared_source and path.read_text() != target.read_text():
            raise click.ClickException(f"{path}: names another source than {target}")
    for path, target in files.items():
        if not target.exists():
            with atomic_file(target) as scratch:
                shutil.copyfile(path, scratch)


@click.command(help=__doc__)
@click.argument("out", type=click.Path(True, file_okay=False, path_type=Path), required=False)
def publish(out: Path | None) -> None:
    docs = RESULTS.parent.parent / "docs"
    if not docs.is_dir():
        raise click.ClickException(f"{docs}: is missing; run this from a checkout")
    if out:
        adopt(out, RESULTS)
    write_results_page(Results(CPU, RESULTS), docs)


if __name__ == "__main__":
    publish()
