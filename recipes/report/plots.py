"""Accuracy against the rate, and learning curves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from keras_steg.training.plots import save_figure

from ..runner.experiment import Figure
from ..runner.grid import AUDIO_RATES, MODELS, TEXT_RATES, Data
from .results import Measured, Results, paper

_OURS: dict[str, Any] = {"marker": "o", "markersize": 4}
_PAPER: dict[str, Any] = {"linestyle": ":", "marker": "x", "markersize": 5}


def _panels(titles: Sequence[str], heading: str) -> tuple[Canvas, dict[str, Any]]:
    columns = min(len(titles), 4 if len(titles) != 4 else 2)
    rows = -(-len(titles) // columns)
    canvas = Canvas((max(3.3 * columns, 6.6), 2.6 * rows + 1.3), layout="constrained")
    canvas.suptitle(heading)
    axes = {title: canvas.add_subplot(rows, columns, k + 1) for k, title in enumerate(titles)}
    for title, panel in axes.items():
        panel.set_title(title, fontsize=10)
        panel.grid(alpha=0.3)
    return canvas, axes


def _series(panel: Any, x: Sequence[float], found: Sequence[Measured | None], colour: str) -> None:
    """Our results with their intervals. A missing cell is a gap, an undertrained one is hollow."""
    panel.plot(x, [one.accuracy if one else np.nan for one in found], color=colour)
    for place, one in zip(x, found, strict=True):
        if one:
            panel.vlines(place, *one.interval, colour)
            fill = "white" if one.undertrained else colour
            panel.plot(place, one.accuracy, color=colour, markerfacecolor=fill, **_OURS)


def plot_accuracy(results: Results, figure: Figure, path: Path) -> None:
    families = list(dict.fromkeys(data.family for data in figure.data))
    canvas, axes = _panels(families, figure.title)
    for family, panel in axes.items():
        data = [one for one in figure.data if one.family == family]
        for k, model in enumerate(figure.models):
            x = [one.rate for one in data] if len(data) > 1 else [k + 1]
            _series(panel, x, [results.get(model, one) for one in data], f"C{k}")
            panel.plot(x, [paper(model, one) or np.nan for one in data], color=f"C{k}", **_PAPER)
        if len(data) > 1:
            panel.set_xticks(x)
        panel.set_xlabel("rate" if len(data) > 1 else f"model, at rate {data[0].rate:g}")
        panel.set_ylabel("test accuracy, %")
    keys = [
        Line2D([], [], color=f"C{k}", label=MODELS[m].title) for k, m in enumerate(figure.models)
    ]
    keys += [
        Line2D([], [], color="k", label="ours", **_OURS),
        Line2D([], [], color="k", label="undertrained", markerfacecolor="w", **_OURS),
        Line2D([], [], color="k", label="the paper's", **_PAPER),
    ]
    canvas.legend(handles=keys, loc="outside lower center", ncols=4, fontsize=8, frameon=False)
    save_figure(canvas, path)


def _colour(data: Data) -> str:
    return f"C{(TEXT_RATES if data.corpus else AUDIO_RATES).index(data.rate)}"


def plot_curves(found: Sequence[Measured], path: Path) -> None:
    """A panel for each network and family, with the paper's test accuracy as a dotted line."""
    titles = [f"{MODELS[one.model].title}, {one.data.family}" for one in found]
    canvas, axes = _panels(list(dict.fromkeys(titles)), "Learning curves (dotted: the paper)")
    for title, one in zip(titles, found, strict=True):
        panel, colour = axes[title], _colour(one.data)
        seen = [row["samples"] / 1000 for row in one.first["history"]]
        panel.plot(seen, one.curve(), color=colour, marker=".", label=f"rate {one.data.rate:g}")
        if (theirs := paper(one.model, one.data)) is not None:
            panel.axhline(theirs, color=colour, linestyle=":")
        panel.set_xlabel(f"thousands of {'sentences' if one.data.corpus else 'units'} in this cell")
        panel.set_ylabel("validation accuracy, %")
        panel.legend(fontsize=7)
    save_figure(canvas, path)
