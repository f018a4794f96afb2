"""Our results and the papers', looked up by model and data set."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from ..runner.cell import Cell, read_result
from ..runner.grid import MODELS, Data
from ..runner.presets import Preset

NEAR_CHANCE = 0.55
CLIMBING = 5.0  # points of late gain


@cache
def published() -> dict[str, Any]:
    """The papers' tables. Accuracy and precision are in %, by model and data set."""
    return json.loads(Path(__file__).with_name("published.json").read_bytes())


def paper(model: str, data: Data, metric: str = "accuracy") -> float | None:
    return published()[metric].get(model, {}).get(replace(data, encoder=None).name)


@dataclass(frozen=True)
class Measured:
    """One model on one data set: a record for each seed that was run. Metrics are in %."""

    model: str
    data: Data
    records: list[dict[str, Any]]

    @property
    def first(self) -> dict[str, Any]:
        return self.records[0]["result"]

    @property
    def is_network(self) -> bool:
        return MODELS[self.model].method.endswith("network")

    def mean(self, metric: str = "accuracy") -> float | None:
        values = [record["result"][metric] for record in self.records]
        return None if None in values else 100 * fmean(values)

    @property
    def accuracy(self) -> float:
        return self.mean() or 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Seeds share their test data, so more of them do not narrow this."""
        lows, highs = zip(*(r["result"]["accuracy_interval"] for r in self.records), strict=True)
        return 100 * fmean(lows), 100 * fmean(highs)

    def curve(self, metric: str = "val_accuracy") -> list[float]:
        """A value for each row of the history, averaged over the seeds."""
        rows = zip(*(record["result"]["history"] for record in self.records), strict=True)
        return [100 * fmean(row[metric] for row in epoch) for epoch in rows]

    @property
    def late_gain(self) -> float:
        """How far the second half of training raised the best validation accuracy."""
        curve = self.curve()
        return max(curve) - max(curve[: max(len(curve) // 2, 1)])

    @property
    def at_chance(self) -> bool:
        return self.accuracy < 100 * NEAR_CHANCE or self.interval[0] <= 50

    @property
    def undertrained(self) -> bool:
        """Its budget ended before it had learnt, so it has not been shown to fail."""
        if not self.is_network:
            return False
        unfitted = self.curve("accuracy")[-1] < 100 * NEAR_CHANCE
        return self.at_chance or unfitted or self.late_gain >= CLIMBING

    @property
    def diagnosis(self) -> str:
        """Why a result is at chance, as far as its history shows."""
        fits = max(self.curve("accuracy")) >= 100 * NEAR_CHANCE
        if self.is_network:
            cause = "fits the training data only" if fits else "does not yet fit the training data"
            return f"undertrained: {cause}"
        return "solved exactly: the features carry little of this scheme at this rate"


class Results:
    """What the folder `out` holds for one preset."""

    def __init__(self, preset: Preset, out: Path) -> None:
        self.preset, self.out = preset, out
        self._read: dict[tuple[str, Data], Measured | None] = {}

    def get(self, model: str, data: Data) -> Measured | None:
        if (model, data) not in self._read:
            folder, records = self.out / self.preset.name / model, []
            for path in sorted(folder.glob(f"{data.name}.seed*.json")):
                record = read_result(path)
                if path == Cell(self.preset, model, data, record["seed"]).path(self.out):
                    records.append(record)
            self._read[model, data] = Measured(model, data, records) if records else None
        return self._read[model, data]

    def all(self, models: tuple[str, ...], data: tuple[Data, ...]) -> list[Measured]:
        return [found for model in models for one in data if (found := self.get(model, one))]
