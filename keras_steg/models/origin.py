"""How a Keras model came to be, which a model folder must record in order to build it again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import keras

from keras_steg.detect.folder import ModelFolder

Builder = TypeVar("Builder", bound=Callable[..., Any])


@dataclass(frozen=True)
class Origin:
    """The builder's arguments, and the folder that the model was loaded from."""

    arguments: dict[str, Any]
    folder: ModelFolder | None = None


ORIGINS: WeakKeyDictionary[keras.Model, Origin] = WeakKeyDictionary()


def noting_arguments(builder: Builder) -> Builder:
    """Decorates a builder, so that `ORIGINS` knows its models."""

    @wraps(builder)
    def build(*args: Any, **kwargs: Any) -> keras.Model:
        model = builder(*args, **kwargs)
        ORIGINS[model] = Origin(dict(signature(builder).bind(*args, **kwargs).arguments))
        return model

    return cast(Builder, build)
