"""What an experiment script declares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from keras_steg.errors import InputError

from .cell import Cell
from .grid import Data
from .presets import Preset


@dataclass(frozen=True)
class Figure:
    """Accuracy against the rate, with a panel for each family of `data`."""

    name: str
    title: str
    models: tuple[str, ...]
    data: tuple[Data, ...]


@dataclass(frozen=True)
class Experiment:
    """Every one of `models`, the paper's own first, on every one of `data`.

    Attributes:
        precision: The paper also gives precision.
        parameters: Show the models' sizes.
        figures: The plots, if not one of the table itself.
    """

    name: str
    title: str
    models: tuple[str, ...]
    data: tuple[Data, ...]
    precision: bool = False
    parameters: bool = False
    figures: tuple[Figure, ...] = ()

    def data_of(self, preset: Preset) -> list[Data]:
        return [data for data in self.data if not preset.toy or data.name in preset.toy]

    def cells(
        self,
        preset: Preset,
        models: Sequence[str] = (),
        data: Sequence[str] = (),
        seeds: Sequence[int] = (),
    ) -> list[Cell]:
        """The cells that match the patterns, each after the cells that it starts from."""
        sets = {one.name: one for one in self.data_of(preset)}
        seeds = seeds or range(preset.runs["text" if self.data[0].corpus else "audio"])
        chosen = (
            Cell(preset, model, sets[name], seed)
            for seed in seeds
            for model in self._matching("model", self.models, models)
            for name in self._matching("data set", list(sets), data)
        )
        return list({step.key: step for cell in chosen for step in _lineage(cell)}.values())

    def _matching(self, what: str, names: Sequence[str], patterns: Sequence[str]) -> list[str]:
        matched = []
        for pattern in patterns or "*":
            if not (found := [name for name in names if fnmatchcase(name, pattern)]):
                raise InputError(f"{self.name} has no {what} {pattern}; it has {', '.join(names)}")
            matched += found
        return matched


def _lineage(cell: Cell | None) -> Iterator[Cell]:
    if cell:
        yield from _lineage(cell.parent)
        yield cell
