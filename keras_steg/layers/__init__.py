"""The package's Keras layers. Importing this registers them with `keras.saving`."""

import pkgutil
from importlib import import_module
from typing import Any

import keras

_LAYERS = {
    name: value
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    for name, value in vars(import_module(module.name)).items()
    if isinstance(value, type)
    and issubclass(value, keras.layers.Layer)
    and value.__module__ == module.name
}

__all__ = sorted(_LAYERS)


def __getattr__(name: str) -> Any:
    if name not in globals().get("_LAYERS", ()):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _LAYERS[name]
