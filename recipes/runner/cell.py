"""A cell is one model on one data set with one seed. Its result is cached by its settings."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError

from .grid import AUDIO_RATES, MODELS, Data, Variant
from .presets import Preset


def digest(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Cell:
    preset: Preset
    model: str
    data: Data
    seed: int = 0

    @property
    def variant(self) -> Variant:
        return MODELS[self.model]

    @property
    def arguments(self) -> dict[str, Any]:
        return {
            **self.variant.arguments,
            **self.preset.arguments.get(self.variant.architecture, {}),
        }

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides the result but the source of the data, which a results folder fixes."""
        preset, variant = self.preset, self.variant
        parts: dict[str, list[Any]] = {
            "audio_network": [preset.covers, preset.audio],
            "discriminants": [preset.covers, preset.discriminants],
            "text_network": [preset.text],
            "baseline": [],
        }
        if variant.method == "text_network" and variant.has_teacher:
            parts[variant.method].append(preset.teacher)
        settings: dict[str, Any] = {
            "architecture": variant.architecture,
            "arguments": self.arguments,
        }
        settings |= {"data": self.data.name, "seed": self.seed}
        settings |= self.text_settings if self.data.corpus else {}
        return settings | {type(part).__name__: asdict(part) for part in parts[variant.method]}

    @property
    def text_settings(self) -> dict[str, Any]:
        """What decides the text sets of this cell's corpus."""
        sets = self.preset.text_sets
        return {"sizes": sets.sizes, "generator": asdict(sets.generators[self.data.source])}

    @property
    def key(self) -> str:
        return f"{self.model}/{self.data.name}.seed{self.seed}.{digest(self.settings)}"

    @property
    def parent(self) -> "Cell | None":
        """The cell whose weights this one starts from."""
        if self.variant.method != "audio_network" or not self.preset.audio.curriculum:
            return None
        higher = [rate for rate in AUDIO_RATES if rate > self.data.rate]
        return replace(self, data=replace(self.data, rate=min(higher))) if higher else None

    @property
    def first_stage(self) -> "Cell":
        return self.parent.first_stage if self.parent else self

    def path(self, out: Path) -> Path:
        return out / self.preset.name / f"{self.key}.json"


def read_result(path: Path) -> dict[str, Any]:
    try:
        recorded = json.loads(path.read_bytes())
        recorded["result"]["accuracy"]
    except (ValueError, KeyError, TypeError) as error:
        cause = f"is not a cell's result ({error!r}); delete it to run the cell again"
        raise InputError(cause, path) from error
    return recorded
