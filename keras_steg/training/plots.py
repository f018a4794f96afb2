"""Learning curves and ROC plots."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import auc, roc_curve

from keras_steg.files import atomic_file
from keras_steg.training.metrics import Scores

CURVES, ROC = "learning_curves.png", "roc.png"


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_file(path) as scratch:
        figure.savefig(scratch, dpi=80, metadata={"Software": None})


def write_plots(
    directory: Path, history: Sequence[dict[str, float]], scores: Scores, split: str
) -> list[Path]:
    """The ROC curve of a split, and learning curves if `history` has validation figures."""
    figures = {ROC: _roc(scores, split)}
    names = [n for n in history[0] if f"val_{n}" in history[0]] if history else []
    if shown := [name for name in names if name == "loss" or name.endswith("accuracy")]:
        figures[CURVES] = _curves(history, shown)
    for name, figure in figures.items():
        save_figure(figure, directory / name)
    return [directory / name for name in figures]


def _curves(history: Sequence[dict[str, float]], names: list[str]) -> Figure:
    figure, solved = Figure((4.5 * len(names), 3.6), layout="constrained"), "subspace" in history[0]
    x = [row.get("subspace", k) for k, row in enumerate(history, 1)]
    for k, name in enumerate(names, 1):
        panel = figure.add_subplot(1, len(names), k)
        for label, key in (("training", name), ("validation", f"val_{name}")):
            panel.plot(x, [row[key] for row in history], marker=".", label=label)
        panel.set(xlabel="subspace" if solved else "epoch", ylabel=name.replace("_", " "))
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.grid(alpha=0.3)
        panel.legend()
    return figure


def _roc(scores: Scores, split: str) -> Figure:
    """Twice, since a linear axis hides the low false-alarm rates that matter."""
    false_alarms, detections, _ = roc_curve(scores.labels, scores.probabilities)
    figure = Figure((9, 4), layout="constrained")
    area = auc(false_alarms, detections)
    figure.suptitle(f"{len(scores.labels):,} {split} samples, AUC {area:.4f}")
    for panel, scale, left in zip(figure.subplots(1, 2), ("linear", "log"), (0, 1e-3), strict=True):
        panel.plot(false_alarms, detections, label="detector")
        chance = [1e-3 ** (k / 50) for k in range(51)]
        panel.plot(chance, chance, ":", color="grey", label="chance")
        panel.set(
            xscale=scale, xlim=(left, 1), ylim=(0, 1.01), xlabel="false alarms", ylabel="found"
        )
        panel.grid(alpha=0.3)
        panel.legend(loc="lower right")
    return figure
