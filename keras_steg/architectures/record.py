"""All that the package knows of an architecture.

`scan` reads a record without Keras, so a record reaches its builder and its trainer through
functions that import them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from keras_steg import architectures
from keras_steg.catalogue import Catalogue

if TYPE_CHECKING:
    import keras

    from keras_steg.features.units import View
    from keras_steg.training.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """What audio and text detectors have in common.

    Attributes:
        name: As `train` and model folders give it. The builder gives it to its model too.
        builder: Gives the function that builds the model, which ends in (cover, stego).
        trainer: Gives the class that holds the loss. By default it is the papers' cross-entropy,
            or for a model with a head `HeadTrainer`.
        precision: Of the TFLite file that `scan` runs.
    """

    kind: ClassVar[str]
    name: str
    builder: Callable[[], Callable[..., keras.Model]]
    trainer: Callable[[], type[Trainer[Any]]] | None = None
    precision: str = "float32"

    def build(self, **arguments: Any) -> keras.Model:
        return self.builder()(**arguments)


@dataclass(frozen=True)
class Head:
    """For a model that judges sums over many units, and names the scheme.

    Its builder takes `schemes`. Its layer `evidence` gives a vector for each unit, and its
    sub-model `head` judges any sum of those; `features.columns` lays both out.

    Attributes:
        schemes: The outputs that a new model always has. The last also learns unnamed schemes.
        rate_ratios: Given a model's schemes, the two evidence columns whose ratio is a rate.
    """

    schemes: tuple[str, ...]
    rate_ratios: Callable[[Sequence[str]], dict[str, list[int]]] = lambda schemes: {}


@dataclass(frozen=True, kw_only=True)
class AudioArchitecture(Architecture):
    """A detector that reads units of 25 frames.

    Attributes:
        view: Makes the model's input from a unit.
        crop_shape: The builder's `input_shape` for inputs of any size, if the weights fit those.
        windows: The lengths, in units, at which a file is searched and its score calibrated.
        head: Without one, a window's score is the mean of its units' log-odds.
        exact_tables: The embedding layers that stay float32 in an int8 file.
    """

    kind: ClassVar[str] = "audio"
    view: View
    crop_shape: tuple[int | None, ...] | None = None
    windows: tuple[int, ...] = (18,)
    head: Head | None = None
    exact_tables: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TextArchitecture(Architecture):
    """A detector that reads the token ids of a sentence.

    Attributes:
        words_of: The shipped model whose vocabulary fits the builder's defaults.
        teacher: The keras-hub preset that a new model first learns from.
    """

    kind: ClassVar[str] = "text"
    precision: str = "float16"
    words_of: str = "bilstm_sdc"
    teacher: str | None = None


AnyArchitecture = AudioArchitecture | TextArchitecture
ARCHITECTURES: Catalogue[AnyArchitecture] = Catalogue(architectures, "architecture")
