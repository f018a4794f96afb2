"""The page that gathers every experiment: `docs/results.md`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from ..experiments import EXPERIMENTS
from ..runner.grid import MODELS, Data
from .experiment import curves, figures, write_page
from .results import Measured, Results, published
from .tables import LEGEND, NOT_RUN, at_chance, markdown, means, mismatches, tables

CLOSE = 2.0  # points of accuracy within which a mean counts as reproduced
DOUBLINGS = 3
PLOTS = "plots"
COMPARED = ("larxnet-table2", "larxnet-table3", "bilstm-sdc-table2", "bilstm-sdc-table3")

TITLE = "# Results beside the papers'"
INTRODUCTION = """\
These are the results of the `{preset}` preset: {run} of its {cells} cells have been run.
[Recipes](recipes.md) gives the budgets and commands. Our data and budgets are not the papers'
(see [departures](departures.md)), so a difference is a comparison and not a verdict on a paper.
`python -m keras_steg.recipes.publish` writes this page from `recipes/results/{preset}/`, where
each cell's JSON has its command, data, seed, hardware and training history."""
SUMMARY = f"""## What reproduced

The difference is our mean accuracy minus the paper's, in points, over the cells that were run. The
late gain is how far the second half of training raised the best validation accuracy, on average.
More training is unlikely to close a gap of over {DOUBLINGS} times that: even
{2**DOUBLINGS} times the budget would not, if each doubling gained as much as the last."""
DATA = """## Data

Audio intervals are over recordings, and text intervals over documents. Every unit of a test clip is
scored twice, as a cover and as a stego unit."""


def _finding(found: Sequence[Measured], difference: float, gain: float | None) -> str:
    if abs(difference) <= CLOSE:
        return f"within {CLOSE:g} points"
    if difference > 0:
        return "above the paper"
    if all(one.undertrained for one in found):
        return "**did not reproduce**: undertrained"
    if gain is None:
        return "**did not reproduce**"
    if gain * DOUBLINGS >= -difference:
        return "**did not reproduce**; more training may close the gap"
    return "**did not reproduce**; more training is unlikely to close the gap"


def _by_scheme() -> dict[str, tuple[tuple[str, ...], tuple[Data, ...]]]:
    """The models that the papers compare on each scheme, their own first, and its data sets."""
    models: dict[str, dict[str, None]] = {}
    data: dict[str, dict[Data, None]] = {}
    for experiment in (EXPERIMENTS[name] for name in COMPARED):
        for one in experiment.data:
            listed = filter(published()["accuracy"].__contains__, experiment.models)
            models.setdefault(one.scheme_title, {}).update(dict.fromkeys(listed))
            data.setdefault(one.scheme_title, {})[one] = None
    return {scheme: (tuple(models[scheme]), tuple(data[scheme])) for scheme in models}


def _opening(results: Results) -> list[str]:
    """For each paper's model: its means, and whether it leads its rivals on the same cells."""
    accuracies: dict[str, list[str]] = defaultdict(list)
    duels: dict[str, list[tuple[Measured, Measured]]] = defaultdict(list)
    for scheme, ((model, *rivals), data) in _by_scheme().items():
        if found := results.all((model,), data):
            ours, theirs = means(found)
            accuracies[model].append(f"{ours:.1f}% on {scheme} (the paper has {theirs:.1f})")
            for own in found:
                duels[model] += [(own, rival) for rival in results.all((*rivals,), (own.data,))]
    return [
        f"Our {MODELS[model].title} has a mean accuracy of {', '.join(found)}. It is ahead in "
        f"{sum(own.accuracy > rival.accuracy for own, rival in duels[model])} of the "
        f"{len(duels[model])} comparisons with the paper's rivals that were run, and in "
        f"{sum(own.interval[0] > rival.interval[1] for own, rival in duels[model])} of them the "
        "95% intervals do not overlap."
        for model, found in accuracies.items()
    ]


def _summary(results: Results) -> str:
    rows = []
    for scheme, (models, data) in _by_scheme().items():
        for model in models:
            found = results.all((model,), data)
            row = [f"{len(found)} of {len(data)}", "", "", NOT_RUN]
            if found:
                ours, theirs = means(found)
                difference = ours - (theirs or 0)
                gain = fmean(one.late_gain for one in found) if found[0].is_network else None
                row[1:3] = f"{difference:+.1f}", "" if gain is None else f"{gain:.1f}"
                row[3] = _finding(found, difference, gain)
            rows.append([scheme, MODELS[model].title, *row])
    header = ["Scheme", "Model", "Cells", "Difference", "Late gain", "Finding"]
    return markdown(header, rows)


def _audio_data(found: Sequence[Measured]) -> list[str]:
    if not found:
        return []
    facts = found[0].first["data"]
    rows = [[what.title(), *map(str, facts[what].values())] for what in ("recordings", "clips")]
    origin = f"The recordings are those of {found[0].records[0]['data']}."
    return [origin, markdown(["Audio", *map(str.title, facts["clips"])], rows)]


def _text_data(found: Sequence[Measured]) -> list[str]:
    families: dict[str, dict[Data, Measured]] = {}
    for one in sorted(found, key=lambda one: (one.data.family, one.data.rate)):
        families.setdefault(one.data.family, {})[one.data] = one
    rows = []
    for family, sets in families.items():
        facts = {data: one.first["data"] for data, one in sets.items()}
        writer = next(iter(facts.values()))["language_model"]
        rows.append(
            [
                family,
                f"{writer['perplexity']:.0f}",
                f"{fmean(one['mean_words'] for one in facts.values()):.1f}",
                ", ".join(f"{one['bits_per_word']:.2f}" for one in facts.values()),
                ", ".join(f"{published()['bits_per_word'][data.name]:.2f}" for data in facts),
            ]
        )
    header = ["Text", "Generator's perplexity", "Mean words", "Bits a word", "The paper's"]
    return [markdown(header, rows)] if rows else []


def _hardware(found: Sequence[Measured]) -> list[str]:
    def method(one: Measured) -> str:
        return (
            f"{one.first['backend']}, {one.first['policy']}" if one.is_network else "scikit-learn"
        )

    counts = Counter((one.records[0]["hardware"], method(one)) for one in found)
    rows = [[*key, str(count)] for key, count in counts.items()]
    return ["## Hardware", markdown(["Machine", "Training", "Cells"], rows)] if rows else []


def write_results_page(results: Results, docs: Path) -> None:
    """Write `results.md` in `docs`, and its plots in a folder beside it."""
    experiments, plots = list(EXPERIMENTS.values()), docs / PLOTS
    cells = dict.fromkeys((m, data) for e in experiments for m in e.models for data in e.data)
    found = [one for cell in cells if (one := results.get(*cell))]
    audio, text = ([one for one in found if bool(one.data.corpus) == kind] for kind in (0, 1))

    blocks = [TITLE, *_opening(results)]
    blocks += [INTRODUCTION.format(preset=results.preset.name, run=len(found), cells=len(cells))]
    blocks += [SUMMARY, _summary(results), "## The tables", LEGEND]
    for experiment in experiments:
        blocks += [f"### {experiment.title}", *tables(results, experiment)]
        blocks += figures(results, experiment, plots, f"{PLOTS}/")
    if examined := at_chance(found):
        blocks += ["## Results at chance", *examined]
    drawn = curves(audio, plots / "audio-curves.png", f"{PLOTS}/")
    if drawn := drawn + curves(text, plots / "text-curves.png", f"{PLOTS}/"):
        blocks += ["## Learning curves", *drawn]
    blocks += [DATA, *_audio_data(audio), *_text_data(text), *mismatches(found), *_hardware(found)]
    write_page(docs / "results.md", blocks)
