"""An experiment's results as Markdown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from ..runner.experiment import Experiment
from ..runner.grid import MODELS, Data
from .results import CLIMBING, Measured, Results, paper, published

NOT_RUN = "not run"
LEGEND = (
    "Each entry is in % and reads **ours** (95% interval) / the paper's. "
    '"Not run" cells have no result yet. A network is marked as undertrained if it ended at '
    f"chance, in testing or in training, or gained {CLIMBING:g} points or more in the second "
    "half of its training. It has not been beaten: its budget ended before it had learnt."
)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _beside(ours: str, theirs: float | None) -> str:
    return ours if theirs is None else f"{ours} / {theirs:.2f}"


def _accuracy(found: Measured | None) -> str:
    if found is None:
        return NOT_RUN
    remarks = [f"{found.interval[0]:.1f}–{found.interval[1]:.1f}"]
    remarks += [f"{len(found.records)} runs"] * (len(found.records) > 1)
    return (
        f"**{found.accuracy:.1f}** ({', '.join(remarks + ['undertrained'] * found.undertrained)})"
    )


def _precision(found: Measured | None) -> str:
    value = found and found.mean("precision")
    return NOT_RUN if found is None else "undefined" if value is None else f"**{value:.1f}**"


def means(found: Sequence[Measured]) -> tuple[float, float | None]:
    """Our mean accuracy, and the paper's over the same cells."""
    theirs = [value for one in found if (value := paper(one.model, one.data)) is not None]
    return fmean(one.accuracy for one in found), fmean(theirs) if theirs else None


def _mean(found: Sequence[Measured], cells: int) -> str:
    if not found:
        return NOT_RUN
    ours, theirs = means(found)
    remarks = [f"{len(found)} of {cells} cells"] * (len(found) < cells)
    if undertrained := sum(one.undertrained for one in found):
        remarks.append(f"{undertrained} undertrained")
    return _beside(f"**{ours:.1f}**" + (f" ({', '.join(remarks)})" if remarks else ""), theirs)


def _grid(results: Results, models: Sequence[str], data: Sequence[Data], metric: str) -> str:
    show = _accuracy if metric == "accuracy" else _precision
    rows = [["", *(MODELS[model].title for model in models)]]
    for one in data:
        entries = (_beside(show(results.get(m, one)), paper(m, one, metric)) for m in models)
        rows.append([one.title, *entries])
    if len(data) == 1:
        rows = [list(column) for column in zip(*rows, strict=True)]
    elif metric == "accuracy":
        rows.append(["Mean", *(_mean(results.all((m,), tuple(data)), len(data)) for m in models)])
    return markdown([metric.title(), *rows[0][1:]], rows[1:])


def _parameters(results: Results, experiment: Experiment) -> str:
    rows = []
    for model in experiment.models:
        found, theirs = results.all((model,), experiment.data), published()["parameters"].get(model)
        ours = f"{found[0].first['parameters']:,}" if found else NOT_RUN
        rows.append([MODELS[model].title, ours, f"{theirs // 1000:,} K" if theirs else "not given"])
    return markdown(["Parameters", "Ours", "The paper's"], rows)


def tables(results: Results, experiment: Experiment) -> list[str]:
    """Accuracy, then whatever else the paper's table gives."""
    data = experiment.data_of(results.preset)
    metrics = ["accuracy"] + ["precision"] * experiment.precision
    found = [_grid(results, experiment.models, data, metric) for metric in metrics]
    return found + ([_parameters(results, experiment)] if experiment.parameters else [])


def at_chance(found: Sequence[Measured]) -> list[str]:
    """A table that examines each result at chance, if there is one. Length alone always is."""
    rows = [
        [
            MODELS[one.model].title,
            one.data.title,
            f"{max(one.curve('accuracy')):.1f}",
            f"{one.mean('auc'):.1f}",
            one.diagnosis,
        ]
        for one in found
        if one.at_chance and one.model != "length"
    ]
    header = ["At chance", "Data", "Best training accuracy", "Test AUC", "Finding"]
    return [markdown(header, rows)] if rows else []


def mismatches(found: Sequence[Measured]) -> list[str]:
    """A warning if models that share a row were tested on different copies of its data."""
    digests = {
        (one.data.title, r["result"]["data"]["test_sha256"]) for one in found for r in one.records
    }
    counts = Counter(title for title, _ in digests)
    mixed = ", ".join(sorted(title for title, count in counts.items() if count > 1))
    return [f"The data was made again between cells, and came out otherwise, for: {mixed}."] * bool(
        mixed
    )
