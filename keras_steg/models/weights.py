"""A model folder's Keras weights."""

from os import PathLike
from pathlib import Path

import h5py
import keras

from keras_steg.detect.folder import WEIGHTS, ModelFolder
from keras_steg.errors import InputError
from keras_steg.files import atomic_file
from keras_steg.models.origin import ORIGINS, Origin


def save_weights(model: keras.Model, directory: Path, float16: bool = False) -> None:
    """Write the weights of an uncompiled model, at half the size if `float16`."""
    with atomic_file(directory / WEIGHTS) as scratch:
        model.save_weights(scratch)
        if float16:
            _halve(scratch)


def _halve(path: Path) -> None:
    with atomic_file(path) as scratch, h5py.File(path) as full, h5py.File(scratch, "w") as half:

        def copy(name: str, item: h5py.Group | h5py.Dataset) -> None:
            if isinstance(item, h5py.Group):
                half.require_group(name).attrs.update(item.attrs)
            else:
                half[name] = item[()].astype("float16") if item.dtype == "float32" else item[()]

        half.attrs.update(full.attrs)
        full.visititems(copy)


def load_model(folder: ModelFolder) -> keras.Model:
    """Build a folder's architecture and load its weights."""
    path = folder.file(WEIGHTS)
    try:
        model = folder.architecture.build(**folder.config["arguments"])
        model.load_weights(path)
    except (OSError, TypeError, ValueError) as error:
        cause = f"does not hold {folder.architecture.name} weights: {error}"
        raise InputError(cause, path) from error
    ORIGINS[model] = Origin(folder.config["arguments"], folder)
    return model


def load_pretrained(name: str | PathLike[str]) -> keras.Model:
    """A shipped model by name, or the model in a folder, ready to fine-tune."""
    return load_model(ModelFolder.open(name))
