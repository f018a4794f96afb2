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

from keras_steg.architectures.record import ARCHITECTURES, AnyArchitecture, AudioArchitecture
from keras_steg.detect.runtime import Runtime
from keras_steg.detect.thresholds import Thresholds
from keras_steg.detect.upgrade import FORMAT_VERSION, upgraded
from keras_steg.errors import InputError
from keras_steg.files import read_versioned, sha256_of, write_json

CONFIG = "config.json"
WEIGHTS = "model.weights.h5"
TFLITE = "model.tflite"
HEAD = "head.tflite"  # the second file of a model with a head
UNCALIBRATED = "it has not been calibrated"
PRECISIONS = ("float32", "float16", "int8")
REQUIRED: dict[str, type] = dict.fromkeys(("name", "version", "kind", "architecture", "rule"), str)
REQUIRED |= {"arguments": dict, "precision": str}
OPTIONAL = {"assets": list, "sha256": dict, "schemes": list, "windows": list, "rate_ratios": dict}


def shipped() -> dict[str, Path]:
    """The pretrained folders by name."""
    root = Path(str(files("keras_steg.pretrained")))
    return {config.parent.name: config.parent for config in sorted(root.glob(f"*/{CONFIG}"))}


def write_config(directory: Path, **config: Any) -> None:
    """Write `config.json`, last, with the checksums of the other files.

    It takes the `REQUIRED` keys, either `thresholds` or the cause of having `no_thresholds`, and
    whatever else the medium needs.
    """
    names = [TFLITE, WEIGHTS, *config.get("assets", ())]
    checksums = {name: sha256_of(directory / name) for name in names if (directory / name).exists()}
    write_json(directory / CONFIG, config | {"format_version": FORMAT_VERSION, "sha256": checksums})


def is_name(value: Any) -> bool:
    """Whether it can name a scheme, and a file of one's own folder."""
    return isinstance(value, str) and re.fullmatch(r"\w[\w.-]*", value) is not None


def _is_plain(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, int | float | None) or is_name(item) for item in items)


def _faults(config: dict[str, Any]) -> Iterator[str]:
    """A folder may come from anyone, so all that steers an import, a path or Keras is checked."""
    for key, kind in (REQUIRED | OPTIONAL).items():
        if not isinstance(config.get(key, None if key in REQUIRED else kind()), kind):
            yield f"`{key}` is missing or malformed"
    architecture = ARCHITECTURES.get(config["architecture"])
    if architecture is None or architecture.kind != config["kind"]:
        yield f"there is no {config['kind']} architecture {config['architecture']}"
    if not all(map(_is_plain, config["arguments"].values())):
        yield "`arguments` may hold only numbers, names, true and false"
    if not all(map(is_name, config.get("assets", ()))):
        yield "`assets` may name only files in the folder"
    if config["precision"] not in PRECISIONS:
        yield f"`precision` must be one of {', '.join(PRECISIONS)}"
    if isinstance(architecture, AudioArchitecture):
        yield from _audio_faults(config, architecture)
    if "no_thresholds" not in config and not _are_thresholds(config.get("thresholds")):
        yield "`thresholds` is missing or malformed"


def _audio_faults(config: dict[str, Any], architecture: AudioArchitecture) -> Iterator[str]:
    if not config.get("windows") or not all(type(n) is int and n > 0 for n in config["windows"]):
        yield "`windows` must list lengths"
    if type(margin := config.get("margin", 0)) not in (int, float) or not 0 <= margin < math.inf:
        yield "`margin` must be a number that is not negative"
    if architecture.head is None:
        return
    outputs, learnt = config["arguments"].get("schemes"), config.get("schemes", ())
    if not (
        isinstance(outputs, list)
        and len(learnt) == len(outputs)
        and all(name in (output, None) for name, output in zip(learnt, outputs, strict=True))
    ):
        yield "`schemes` must repeat those of `arguments`, with null for any that were not learnt"
    for pair in config.get("rate_ratios", {}).values():
        if not isinstance(pair, list) or [type(column) for column in pair] != [int, int]:
            yield "`rate_ratios` must hold pairs of columns"


def _are_thresholds(stored: Any) -> bool:
    try:
        (thresholds := Thresholds.from_json(stored)).notes(1, 0.1)
        thresholds.at(1)
        return all(t.length > 0 and all(map(math.isfinite, t.scores)) for t in thresholds.tails)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return False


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
        if not isinstance(model, str | PathLike):
            raise InputError("a model here is a name or a folder; `save_model` writes the folder")
        names = shipped()
        path = names[model] if isinstance(model, str) and model in names else Path(model)
        if not path.is_dir():
            cause = f"is neither a model folder nor a pretrained name ({', '.join(names)})"
            raise InputError(cause, path)
        config = upgraded(read_versioned(path / CONFIG, "a model folder", FORMAT_VERSION))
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
    def architecture(self) -> AnyArchitecture:
        return ARCHITECTURES[self.config["architecture"]]

    @property
    def audio_architecture(self) -> AudioArchitecture:
        if not isinstance(self.architecture, AudioArchitecture):
            raise InputError("is not an audio model", self.path)
        return self.architecture

    @property
    def has_weights(self) -> bool:
        """Whether Keras can load it. `scan` needs the TFLite file alone."""
        return (self.path / WEIGHTS).exists()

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

    @property
    def description(self) -> dict[str, Any]:
        """The configuration, without its thresholds or the cause of having none."""
        return {key: value for key, value in self.config.items() if not key.endswith("thresholds")}

    def require_thresholds(self) -> None:
        if "no_thresholds" in self.config:
            raise InputError(f"has no thresholds: {self.config['no_thresholds']}", self.path)

    @cached_property
    def thresholds(self) -> Thresholds:
        self.require_thresholds()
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
