"""What each audio architecture takes as input, made from one unit."""

from collections.abc import Callable
from importlib import import_module

import numpy as np

from keras_steg.aac.stream import Frames

View = Callable[[Frames], np.ndarray]

# By module and function, so that `scan` imports only the one that it needs.
_VIEWS = {
    "larxnet": ("units", "qmdct_matrix"),
    "carrier_net": ("grid", "carrier_grid"),
    "spec_resnet": ("spectrogram", "log_spectrogram"),
    "mdi2": ("mdi2", "mdi2_features"),
    "jpbc": ("jpbc", "jpbc_features"),
}


def view_of(architecture: str) -> View:
    """An architecture without a view of its own reads LARXNet's."""
    module, function = _VIEWS.get(architecture, _VIEWS["larxnet"])
    return getattr(import_module(f"keras_steg.features.{module}"), function)
