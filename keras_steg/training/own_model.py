"""`save_model`: a model folder from a model that the user trained with stock `fit`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras

from keras_steg.detect.preprocess import TextPreprocessor
from keras_steg.files import AnyPath, atomic_folder, require_vacant
from keras_steg.training.detector import Detector
from keras_steg.training.predict import as_scan_does
from keras_steg.training.task import Source
from keras_steg.training.tasks import open_task
from keras_steg.training.validate import conclude


def save_model(
    model: keras.Model,
    out: AnyPath,
    *,
    preprocessor: TextPreprocessor | None = None,
    arguments: Mapping[str, Any] | None = None,
    **source: Any,
) -> Path:
    """Write a folder that `scan` takes, with thresholds as `train` sets them. Returns its path.

    Args:
        model: From one of the builders, or from `load_pretrained`.
        out: A new or empty folder.
        preprocessor: For a text model that was not loaded from a folder: what made its input.
        arguments: Its builder's keywords, if it has been through `keras.saving.load_model`.
        source: `data`, a set whose validation split the model has not trained on; or `cover` and
            `stego`, files that it has not trained on. Also `scheme`, `rate` and `column`.
    """
    require_vacant(out := Path(out))
    detector, given = Detector.of(model, preprocessor, arguments), Source.of(**source)
    task = open_task(
        detector.architecture, given, 0, preprocessor=detector.preprocessor, test_only=True
    )
    split: Any = "validation" if given.data else "test"
    with atomic_folder(out) as directory:
        folder = detector.write(directory, out.resolve().name)
        conclude(folder, task.scores(as_scan_does(folder), split), task.covers(split))
    return out
