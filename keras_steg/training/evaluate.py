"""`evaluate`: a model's accuracy on held-out samples."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from keras_steg.architectures.record import AudioArchitecture
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.preprocess import TextPreprocessor
from keras_steg.files import AnyPath
from keras_steg.training.detector import Detector
from keras_steg.training.metrics import summarise
from keras_steg.training.opening import AnyModel
from keras_steg.training.predict import as_scan_does, in_keras
from keras_steg.training.task import Source
from keras_steg.training.tasks import open_task


def evaluate(
    model: AnyModel,
    *,
    plots: AnyPath | None = None,
    seed: int = 0,
    preprocessor: TextPreprocessor | None = None,
    arguments: Mapping[str, Any] | None = None,
    **source: Any,
) -> dict[str, Any]:
    """The figures of `keras-steg evaluate --json`, on a set's test split or on all given files.

    Args:
        model: A Keras model from one of the builders; or a pretrained name or a model folder,
            which is measured by the TFLite file that `scan` runs.
        plots: A folder for the ROC curve, and the learning curves of a model from `train`.
        seed: For what is random in reading the data.
        preprocessor: As in `save_model`.
        arguments: As in `save_model`.
        source: `data`, or `cover` and `stego`. Also `scheme`, `rate` and `column`.
    """
    given, history = Source.of(**source), []
    if isinstance(model, str | PathLike):
        folder = ModelFolder.open(model)
        architecture, predict = folder.architecture, as_scan_does(folder)
        history = folder.config.get("training", {}).get("history", [])
        if not isinstance(architecture, AudioArchitecture):
            preprocessor = TextPreprocessor.of(folder)
    else:
        detector = Detector.of(model, preprocessor, arguments)
        architecture, preprocessor = detector.architecture, detector.preprocessor
        predict = in_keras(detector.model)
    task = open_task(architecture, given, seed, preprocessor=preprocessor, test_only=True)
    scores = task.scores(predict, "test")
    if plots:
        from keras_steg.training.plots import write_plots

        write_plots(Path(plots), history, scores, "test")
    return summarise(scores)
