"""The architectures by name. `models/NAME.py` defines `build_NAME`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from keras_steg.errors import InputError

ARCHITECTURES = {
    "larxnet": "audio",
    "carrier_net": "audio",
    "spec_resnet": "audio",
    "wasdn": "audio",
    "mdi2": "audio",
    "jpbc": "audio",
    "bilstm_sdc": "text",
    "text_encoder": "text",
    "ls_cnn": "text",
    "ts_birnn": "text",
    "r_bilstm_c": "text",
    "bilstm_dense": "text",
    "ms_tl": "text",
}
FEATURE_MODELS = ("mdi2", "jpbc")  # solved in closed form, not by gradient descent


def kind_of(architecture: str) -> str:
    """`audio` or `text`."""
    if architecture not in ARCHITECTURES:
        known = ", ".join(ARCHITECTURES)
        raise InputError(f"unknown architecture {architecture!r}; choose from {known}")
    return ARCHITECTURES[architecture]


def builder(architecture: str) -> Callable[..., Any]:
    kind_of(architecture)
    return getattr(import_module(f"keras_steg.models.{architecture}"), f"build_{architecture}")
