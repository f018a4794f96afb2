"""What each audio architecture takes as input, made from one unit."""

from collections.abc import Callable

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.features.grid import carrier_grid
from keras_steg.features.units import qmdct_matrix

View = Callable[[Frames], np.ndarray]


def view_of(architecture: str) -> View:
    return carrier_grid if architecture == "carrier_net" else qmdct_matrix
