"""A file's quantised MDCT coefficients as one array."""

import warnings
from os import PathLike

import numpy as np

from keras_steg.containers.source import open_stream
from keras_steg.containers.survey import Survey


def read_qmdct(path: str | PathLike[str]) -> np.ndarray:
    """The first AAC track's quantised MDCT coefficients, int16 (frames, coded channels, 1024).

    Channels are in bitstream order, without coupling channels. Pulses are added, mid/side is not
    undone, noise and intensity bands are zero, and a short frame is its eight windows of 128 in
    turn. Damaged frames are left out, with a warning.

    Raises:
        InputError: The file is not readable AAC. The message says why.
    """
    stream = open_stream(path)
    frames = stream.parse(bands=False)
    (survey := Survey()).add_piece(stream.track)
    survey.add_reports(frames.reports)
    for note in survey.damage():
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return frames.qmdct() if frames.intact.all() else frames.qmdct()[frames.intact]
