"""A file's quantised MDCT coefficients as one array."""

import warnings
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from keras_steg.aac.writer import LARGEST_VALUE, TOO_LARGE, refuse_first
from keras_steg.containers.remux import muxer_for, write_stream
from keras_steg.containers.source import open_stream
from keras_steg.containers.survey import Survey
from keras_steg.errors import InputError
from keras_steg.files import require_output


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


def write_qmdct(cover: str | PathLike[str], out: str | PathLike[str], qmdct: ArrayLike) -> None:
    """Write `cover` to `out`, so that `read_qmdct(out)` gives `qmdct`.

    Args:
        cover: The file whose first AAC track gives everything but the coefficients.
        out: Its extension picks the container. It is replaced if it exists, unless it is `cover`.
        qmdct: Whole numbers of any numeric type, in the shape of `read_qmdct(cover)`.

    Raises:
        InputError: A value cannot be written, and the message gives its frame, channel and bin.
            Or the cover cannot be read, or the container cannot hold it.
    """
    muxer_for(Path(out))
    require_output(Path(out), Path(cover), force=True)
    stream, given = open_stream(cover), np.asarray(qmdct)
    frames = stream.parse()
    old = frames.qmdct()
    shape = (int(frames.intact.sum()), *old.shape[1:])
    if given.shape != shape or given.dtype.kind not in "iuf":
        cause = f"its coefficients are numbers of shape {shape}, not {given.dtype} {given.shape}"
        raise InputError(cause, cover)
    if given.dtype.kind == "f":
        refuse_first(given != np.round(given), "the value is not a whole number", stream)
    # A pulse can take a cover's own value past the largest that a codeword holds.
    too_large = (given > LARGEST_VALUE) | (given < -LARGEST_VALUE)
    if too_large.any():
        refuse_first(too_large & (given != old[frames.intact]), TOO_LARGE, stream)
    new = old.copy()
    new[frames.intact] = given
    numbers = np.cumsum(frames.intact) - 1
    write_stream(stream, frames, frames.with_qmdct(new), Path(out), numbers)
