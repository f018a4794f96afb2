"""A Keras model with all that a model folder says of it, and writing that folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.architectures.record import ARCHITECTURES, AnyArchitecture, AudioArchitecture
from keras_steg.detect.folder import TFLITE, UNCALIBRATED, ModelFolder, write_config
from keras_steg.detect.preprocess import TextPreprocessor
from keras_steg.errors import InputError
from keras_steg.models.origin import ORIGINS, Origin
from keras_steg.models.weights import save_weights
from keras_steg.training import audio_export, text_export
from keras_steg.training.precision import dtype_policy

HEAD_KEYS = ("schemes", "rate_ratios")


@dataclass(frozen=True)
class Detector:
    """`model` is in float32, and `architecture.build(**arguments)` makes its like.

    Attributes:
        preprocessor: A text model's.
        head: For a model with one, the `HEAD_KEYS` of its configuration.
    """

    architecture: AnyArchitecture
    arguments: Mapping[str, Any]
    model: keras.Model
    preprocessor: TextPreprocessor | None = None
    head: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        model: keras.Model,
        preprocessor: TextPreprocessor | None = None,
        arguments: Mapping[str, Any] | None = None,
    ) -> "Detector":
        """Of a model from one of the builders, or from `load_pretrained`."""
        if not isinstance(model, keras.Model) or model.name not in ARCHITECTURES:
            raise InputError("the model must be one that a builder made, under the name it got")
        architecture, origin = ARCHITECTURES[model.name], ORIGINS.get(model, Origin({}))
        keywords = {**origin.arguments, **(arguments or {})}
        keywords.pop("input_shape", None)
        head: dict[str, Any] = {}
        if isinstance(architecture, AudioArchitecture):
            preprocessor = None
            if architecture.head:
                keywords.setdefault("schemes", architecture.head.schemes)
                known = origin.folder.config if origin.folder else {}
                head = {"schemes": [None] * len(keywords["schemes"])}
                head |= {key: known[key] for key in HEAD_KEYS if key in known}
        elif origin.folder and not preprocessor:
            preprocessor = TextPreprocessor.of(origin.folder)
        elif not isinstance(preprocessor, TextPreprocessor):
            raise InputError("a text model needs the `preprocessor` that made its training input")
        elif model not in ORIGINS:
            keywords.setdefault("vocab_size", preprocessor.vocab_size)
        if preprocessor and preprocessor.vocab_size > keywords.get("vocab_size", np.inf):
            raise InputError("the preprocessor has more tokens than the model's `vocab_size`")
        keywords = json.loads(json.dumps(keywords, default=lambda number: number.item()))
        return cls(
            architecture, keywords, _rebuilt(architecture, keywords, model), preprocessor, head
        )

    def write(
        self, directory: Path, name: str, version: str = "1", weights: str = "float32"
    ) -> ModelFolder:
        """Write a folder without thresholds. `weights` is the Keras file's precision."""
        architecture = self.architecture
        save_weights(self.model, directory, float16=weights == "float16")
        if isinstance(architecture, AudioArchitecture):
            content = audio_export.tflite(architecture, self.model, architecture.precision)
            own = audio_export.write_assets(architecture, self.model, directory) | dict(self.head)
        else:
            assert self.preprocessor
            content = text_export.tflite(self.model, architecture.precision)
            own = text_export.write_assets(self.preprocessor, directory)
        (directory / TFLITE).write_bytes(content)
        write_config(
            directory,
            name=name,
            version=version,
            kind=architecture.kind,
            architecture=architecture.name,
            arguments=self.arguments,
            precision=architecture.precision,
            **own,
            no_thresholds=UNCALIBRATED,
        )
        return ModelFolder.open(directory)


def _rebuilt(
    architecture: AnyArchitecture, arguments: dict[str, Any], model: keras.Model
) -> keras.Model:
    """The model as its folder will load it, which must be the same network."""
    cause = (
        f"the model is not the {architecture.name} that {arguments or 'the defaults'} would build"
    )
    cause += "; give its builder's keywords as `arguments`"
    try:
        with dtype_policy("float32"):
            rebuilt = architecture.build(**arguments)
        rebuilt.set_weights(model.get_weights())
    except (TypeError, ValueError) as error:
        raise InputError(cause) from error
    if _structure(rebuilt) != _structure(model):
        raise InputError(cause)
    return rebuilt


def _structure(model: keras.Model) -> list[tuple[type, dict[str, bool]]]:
    """What weights do not show: each layer's class, and those of its settings that are flags."""

    def flags(layer: keras.Layer) -> dict[str, bool]:
        config = layer.get_config() | {"trainable": True}
        return {name: value for name, value in config.items() if isinstance(value, bool)}

    return [(type(layer), flags(layer)) for layer in model.layers]
