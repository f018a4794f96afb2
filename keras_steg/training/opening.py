"""Whatever a caller gives as a model, as a model folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Union

from keras_steg.detect.folder import ModelFolder
from keras_steg.errors import InputError

if TYPE_CHECKING:
    import keras

AnyModel = Union[str, PathLike[str], "keras.Model"]


@contextmanager
def opened(model: AnyModel, **description: Any) -> Iterator[ModelFolder]:
    """A Keras model's folder lasts as long as the block, and has no thresholds."""
    if isinstance(model, str | PathLike):
        if description:
            raise InputError(f"only a Keras model takes {', '.join(description)}", model)
        yield ModelFolder.open(model)
        return
    from keras_steg.training.detector import Detector

    with TemporaryDirectory() as directory:
        yield Detector.of(model, **description).write(Path(directory), model.name)
