"""The one way a model is trained. Architectures differ by overriding its steps."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import keras
import numpy as np

from keras_steg.architectures.record import AnyArchitecture, AudioArchitecture
from keras_steg.training.fit import Run, fit
from keras_steg.training.precision import dtype_policy, fastest_policy
from keras_steg.training.schedule import Epoch, Schedule
from keras_steg.training.task import Split, Task

Data = TypeVar("Data", bound=Task)
WARM_UP = 0.04  # of the steps, where the learning rate decays


class Trainer(Generic[Data]):
    """The papers' training: Adam and cross-entropy on cover and stego.

    Attributes:
        model: The network as it trains, which may be in bfloat16 and take crops.
        compiled: What `fit` is called on: the model, or a view of it with more outputs.
    """

    learning_rate: ClassVar[float] = 1e-3
    fine_tuning_rate: ClassVar[float] = 1e-4
    loss: ClassVar[Any] = "sparse_categorical_crossentropy"
    while_training: ClassVar[Mapping[str, Any]] = {}  # builder keywords that the folder leaves out
    on_all_devices: ClassVar[bool] = True

    @classmethod
    def prepare(cls, architecture: AnyArchitecture, task: Data) -> dict[str, Any]:
        """Make the task fit a new model. Returns the builder arguments that follow from it."""
        return {}

    def __init__(
        self,
        architecture: AnyArchitecture,
        arguments: Mapping[str, Any],
        schedule: Schedule,
        seed: int,
        *,
        fine_tuning: bool = False,
        policy: str | None = None,
    ) -> None:
        self.architecture, self.arguments, self.fine_tuning = architecture, arguments, fine_tuning
        keywords = {**arguments, **self.while_training}
        if isinstance(architecture, AudioArchitecture) and schedule.has_crops:
            from keras_steg.features.units import UNIT_FRAMES

            if architecture.crop_shape:
                keywords["input_shape"] = architecture.crop_shape
            else:
                schedule = schedule.without_crops(UNIT_FRAMES)
        self.schedule = schedule
        keras.utils.set_random_seed(seed)
        with dtype_policy(policy or fastest_policy()):
            self.model = self.build(keywords)
        if fine_tuning:  # a few batches would spoil statistics that came from many
            for layer in self._norms():
                layer.trainable = False
        self.compiled = self.compile(self.optimizer(self._rate()))
        self._first_values: list[tuple[keras.Variable, np.ndarray]] = []

    def _rate(self) -> Any:
        peak, steps = self.schedule.phases[0].learning_rate, self.schedule.total_steps
        if not self.schedule.decay:
            return peak
        warm_up = int(WARM_UP * steps)
        if not warm_up:
            return keras.optimizers.schedules.CosineDecay(peak, steps)
        return keras.optimizers.schedules.CosineDecay(
            0.0, steps - warm_up, warmup_target=peak, warmup_steps=warm_up
        )

    def _norms(self) -> list[keras.layers.BatchNormalization]:
        layers = self.model._flatten_layers()
        return [layer for layer in layers if isinstance(layer, keras.layers.BatchNormalization)]

    def build(self, keywords: dict[str, Any]) -> keras.Model:
        return self.architecture.build(**keywords)

    def optimizer(self, rate: Any) -> keras.Optimizer:
        return keras.optimizers.Adam(rate, epsilon=1e-7)

    def compile(self, optimizer: keras.Optimizer) -> keras.Model:
        self.model.compile(optimizer, type(self).loss, metrics=["accuracy"])
        return self.model

    def start(self, task: Data, checkpoints: Path) -> None:
        """Set those weights of a new model that start from the data or from another model."""

    def batches(self, task: Data, split: Split, epoch: Epoch) -> keras.utils.PyDataset:
        return task.batches(split, epoch)

    def descend(self, task: Data, checkpoints: Path) -> Run:
        def training(epoch: Epoch) -> keras.utils.PyDataset:
            batches = self.batches(task, "train", epoch)
            # Validation needs statistics of this epoch's weights, however short the epoch is.
            momentum = self.schedule.norm_momentum or float(
                np.clip(1 - 5 / len(batches), 0.1, 0.99)
            )
            for layer in self._norms():
                layer.momentum = momentum
            return batches

        validation = self.batches(task, "validation", Epoch())
        return fit(self.compiled, training, validation, checkpoints, self.schedule)

    def fit(self, task: Data, checkpoints: Path, weights: Sequence[np.ndarray] = ()) -> Run:
        """Train from `weights` or else afresh, going on from whatever `checkpoints` holds."""
        if weights:
            self.model.set_weights(weights)
        else:
            self.start(task, checkpoints)
        return self.descend(task, checkpoints)

    def finish(self, task: Data) -> keras.Model:
        """The trained model in float32, as its builder makes it."""
        with dtype_policy("float32"):
            model = self.architecture.build(**self.arguments)
        model.set_weights(self.model.get_weights())
        return model

    def reset(self) -> None:
        """Go back to the state at the first call, so that another run needs no new graph."""
        if not self._first_values:
            self.compiled.optimizer.build(self.compiled.trainable_variables)
            variables = [*self.compiled.variables, *self.compiled.optimizer.variables]
            self._first_values = [(variable, np.array(variable.numpy())) for variable in variables]
        for variable, value in self._first_values:
            variable.assign(value)


def trainer_class(architecture: AnyArchitecture) -> type[Trainer[Any]]:
    """The record's own, or else the one for its medium."""
    if architecture.trainer:
        return architecture.trainer()
    if not isinstance(architecture, AudioArchitecture):
        from keras_steg.training.text_trainers import WordTrainer

        return WordTrainer
    if architecture.head:
        from keras_steg.training.head import HeadTrainer

        return HeadTrainer
    return Trainer
