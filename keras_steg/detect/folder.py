"""Model folders: what `train` writes, `pretrained/` ships and `scan` reads."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

from keras_steg.detect.runtime import Runtime
from keras_steg.detect.thresholds import Thresholds
from keras_steg.errors import InputError
from keras_steg.files import read_versioned, sha256_of, write_json
from keras_steg.models.registry import ARCHITECTURES

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.weights.h5"
TFLITE = "model.tflite"
HEAD = "head.tflite"  # a carrier network's second file
REQUIRED: dict[str, type] = dict.fromkeys(("name", "version", "kind", "architecture", "rule"), str)
REQUIRED |= {"arguments": dict, "thresholds": dict}


def shipped() -> dict[str, Path]:
    """The pretrained folders by name."""
    root = Path(str(files("keras_steg.pretrained")))
    return {config.parent.name: config.parent for config in sorted(root.glob(f"*/{CONFIG}"))}


def write_config(directory: Path, **config: Any) -> None:
    """Write `config.json`, last: the `REQUIRED` keys, and whatever else the medium needs."""
    names = [TFLITE, WEIGHTS, *config.get("assets", ())]
    checksums = {name: sha256_of(directory / name) for name in names if (directory / name).exists()}
    write_json(directory / CONFIG, config | {"format_version": FORMAT_VERSION, "sha256": checksums})


def _is_plain(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, int | float | None) for item in items)


def _faults(config: dict[str, Any]) -> Iterator[str]:
    """A folder may come from anyone, so all that steers an import, a path or Keras is checked."""
    optional = {"assets": list, "sha256": dict, "schemes": list, "windows": list}
    for key, kind in (REQUIRED | optional).items():
        if not isinstance(config.get(key, None if key in REQUIRED else kind()), kind):
            yield f"`{key}` is missing or malformed"
    if ARCHITECTURES.get(config["architecture"]) != config["kind"]:
        yield f"there is no {config['kind']} architecture {config['architecture']}"
    if not all(map(_is_plain, config["arguments"].values())):
        yield "`arguments` may hold only numbers, true and false"
    if not all(re.fullmatch(r"\w[\w.-]*", str(name)) for name in config.get("assets", ())):
        yield "`assets` may name only files in the folder"
    if config["kind"] == "audio":
        from keras_steg.features.grid import SCHEMES

        if not config.get("windows") or not all(
            type(n) is int and n > 0 for n in config["windows"]
        ):
            yield "`windows` must list lengths"
        names = config.get("schemes", ())
        if HEAD in config.get("assets", ()) and not (
            len(names) == len(SCHEMES) and all(name in (*SCHEMES, None) for name in names)
        ):
            yield f"`schemes` must list {', '.join(SCHEMES)}, or null for each"
    try:
        (thresholds := Thresholds.from_json(config["thresholds"])).notes(1, 0.1)
        if not all(t.length > 0 and all(map(math.isfinite, t.scores)) for t in thresholds.tails):
            raise ValueError
        thresholds.at(1)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        yield "`thresholds` is malformed"


@dataclass(frozen=True, eq=False)
class ModelFolder:
    """Holds data only. Opening or loading a folder runs no code of its own."""

    path: Path
    config: dict[str, Any]
    _digests: dict[str, str] = field(default_factory=dict, repr=False)
    _runtimes: dict[str, Runtime] = field(default_factory=dict, repr=False)
    _lock: Lock = field(default_factory=Lock, repr=False)

    @classmethod
    def open(cls, model: str | PathLike[str]) -> "ModelFolder":
        """Open a pretrained name, or else a folder. `./larxnet` is the folder of that name."""
        names = shipped()
        path = names[model] if isinstance(model, str) and model in names else Path(model)
        if not path.is_dir():
            cause = f"is neither a model folder nor a pretrained name ({', '.join(names)})"
            raise InputError(cause, path)
        config = read_versioned(path / CONFIG, "a model folder", FORMAT_VERSION)
        if fault := next(_faults(config), None):
            raise InputError(f"is not a detector's: {fault}", path / CONFIG)
        folder = cls(path, config)
        for name in (TFLITE, *config.get("assets", ())):
            folder.file(name)
        return folder

    @property
    def kind(self) -> str:
        return self.config["kind"]

    @property
    def architecture(self) -> str:
        return self.config["architecture"]

    def file(self, name: str) -> Path:
        """The path of a file that the folder must hold, with the checksum that it records."""
        if not (path := self.path / name).is_file():
            raise InputError(f"the model folder has no {name}", self.path)
        if name not in self._digests:
            found = sha256_of(path)
            if self.config.get("sha256", {}).get(name, found) != found:
                raise InputError(f"does not have the checksum in {CONFIG}: it has changed", path)
            self._digests[name] = found
        return path

    @cached_property
    def thresholds(self) -> Thresholds:
        return Thresholds.from_json(self.config["thresholds"])

    def run(self, name: str) -> Runtime:
        """One of the folder's TFLite files, loaded once."""
        with self._lock:
            if name not in self._runtimes:
                self._runtimes[name] = Runtime(self.file(name))
        return self._runtimes[name]

    @property
    def runtime(self) -> Runtime:
        return self.run(TFLITE)

    @property
    def identity(self) -> dict[str, str]:
        """The `model` field of a scan result."""
        described = {"name": self.config["name"], "version": self.config["version"]}
        return described | {"sha256": self._digests[TFLITE]}
