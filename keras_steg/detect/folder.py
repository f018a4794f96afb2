"""Model folders: what `train` writes, `pretrained/` ships and `scan` reads."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from keras_steg.detect.runtime import Runtime
from keras_steg.detect.thresholds import Thresholds
from keras_steg.errors import InputError
from keras_steg.files import read_versioned, write_json

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.weights.h5"
TFLITE = "model.tflite"
REQUIRED = ("name", "version", "kind", "architecture", "arguments", "rule", "thresholds")


def shipped() -> dict[str, Path]:
    """The pretrained folders by name."""
    root = Path(str(files("keras_steg.pretrained")))
    return {config.parent.name: config.parent for config in sorted(root.glob(f"*/{CONFIG}"))}


def write_config(directory: Path, **config: Any) -> None:
    """Write `config.json`: the `REQUIRED` keys, and whatever else the medium needs."""
    write_json(directory / CONFIG, {"format_version": FORMAT_VERSION, **config})


@dataclass(frozen=True, eq=False)
class ModelFolder:
    path: Path
    config: dict[str, Any]

    @classmethod
    def open(cls, model: str | PathLike[str]) -> "ModelFolder":
        """Open a pretrained name, or else a folder. `./larxnet` is the folder of that name."""
        names = shipped()
        path = names[model] if isinstance(model, str) and model in names else Path(model)
        if not path.is_dir():
            cause = f"is neither a model folder nor a pretrained name ({', '.join(names)})"
            raise InputError(cause, path)
        config = read_versioned(path / CONFIG, "a model folder", FORMAT_VERSION)
        if missing := [key for key in REQUIRED if key not in config]:
            raise InputError(f"is not a detector's: it lacks {', '.join(missing)}", path / CONFIG)
        return cls(path, config)

    @property
    def kind(self) -> str:
        return self.config["kind"]

    @property
    def architecture(self) -> str:
        return self.config["architecture"]

    def file(self, name: str) -> Path:
        """The path of a file that the folder must hold."""
        if not (self.path / name).is_file():
            raise InputError(f"the model folder has no {name}", self.path)
        return self.path / name

    @cached_property
    def thresholds(self) -> Thresholds:
        return Thresholds.from_json(self.config["thresholds"])

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(self.file(TFLITE))

    @cached_property
    def identity(self) -> dict[str, str]:
        """The `model` field of a scan result."""
        digest = hashlib.sha256(self.file(TFLITE).read_bytes()).hexdigest()
        return {"name": self.config["name"], "version": self.config["version"], "sha256": digest}
