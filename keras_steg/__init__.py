"""Finds messages hidden in AAC audio and in generated text.

Names load on first use, so importing the package costs neither TensorFlow nor numba.
"""

from importlib import import_module
from typing import Any

from keras_steg.errors import InputError, UnsupportedError
from keras_steg.models.registry import ARCHITECTURES

__version__ = "0.2.0"

_HOMES = {
    "ScanResult": "detect.result",
    "load_pretrained": "models.weights",
    "read_qmdct": "containers.qmdct",
    "scan": "detect.scan",
    **{f"build_{name}": f"models.{name}" for name in ARCHITECTURES},
}

__all__ = ["InputError", "UnsupportedError", "layers", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "layers":
        return import_module("keras_steg.layers")
    if name not in _HOMES:
        raise AttributeError(f"module 'keras_steg' has no attribute {name!r}")
    return getattr(import_module(f"keras_steg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
