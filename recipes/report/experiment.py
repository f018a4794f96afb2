"""One experiment's page: its tables and plots."""

from collections.abc import Sequence
from pathlib import Path

from keras_steg.files import atomic_file

from ..runner.experiment import Experiment, Figure
from .plots import plot_accuracy, plot_curves
from .results import Measured, Results
from .tables import LEGEND, at_chance, mismatches, tables


def write_page(path: Path, blocks: Sequence[str]) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def figures(results: Results, experiment: Experiment, folder: Path, prefix: str = "") -> list[str]:
    """Draw the plots that have a result of ours in `folder`, and link them under `prefix`."""
    own = Figure(experiment.name, experiment.title, experiment.models, experiment.data)
    links = []
    for figure in experiment.figures or (own,):
        if results.all(figure.models, figure.data):
            plot_accuracy(results, figure, folder / f"{figure.name}.png")
            links.append(f"![{figure.title}]({prefix}{figure.name}.png)")
    return links


def curves(found: Sequence[Measured], path: Path, prefix: str = "") -> list[str]:
    """Draw and link the learning curves of the networks among `found`, if there are any."""
    if not (networks := [one for one in found if one.is_network]):
        return []
    plot_curves(networks, path)
    return [f"![Learning curves]({prefix}{path.name})"]


def write_report(results: Results, experiment: Experiment) -> str:
    """Write `EXPERIMENT.md` and its plots beside the results. Returns the tables."""
    found, out = results.all(experiment.models, experiment.data), results.out
    remark = " Its figures only show that the recipe runs." if results.preset.toy else ""
    blocks = [f"# {experiment.title}", f"Preset `{results.preset.name}`.{remark} {LEGEND}"]
    blocks += tables(results, experiment) + at_chance(found) + mismatches(found)
    links = figures(results, experiment, out) + curves(found, out / f"{experiment.name}-curves.png")
    write_page(out / f"{experiment.name}.md", blocks + links)
    return "\n\n".join(blocks)
