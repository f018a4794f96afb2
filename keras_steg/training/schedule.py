"""How long and how fast a model trains. It counts steps, so it is the same on any machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from keras_steg.errors import InputError


@dataclass(frozen=True)
class Phase:
    """`epochs` of `steps` batches, starting at `learning_rate`. Validation follows each epoch.

    Without `steps`, an epoch is one pass over the data. With `crop`, audio batches hold that many
    frames of a unit's 25.
    """

    epochs: int
    steps: int | None
    learning_rate: float = 1e-3
    crop: int | None = None


@dataclass(frozen=True)
class Epoch:
    """What a task needs to know to make an epoch's batches.

    Attributes:
        first_step: How many steps came before, if the schedule counts them.
        progress: The share of the schedule that came before, which a curriculum follows.
    """

    number: int = 0
    steps: int | None = None
    crop: int | None = None
    first_step: int = 0
    progress: float = 1.0


@dataclass(frozen=True)
class Schedule:
    """Phases in turn. Within one, the learning rate falls by a tenth on a plateau.

    Attributes:
        decay: Instead, the rate warms up to the first phase's and then falls to zero at the end.
        keep: How many of the best checkpoints to keep.
        norm_momentum: Of batch normalisation. By default it forgets within an epoch.
        seconds: No epoch starts after this much training time, earlier attempts included.
    """

    phases: Sequence[Phase]
    decay: bool = False
    keep: int = 1
    norm_momentum: float | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for phase in self.phases:
            if phase.epochs < 1 or (phase.steps is not None and phase.steps < 1):
                raise InputError("epochs and steps must be at least 1")
            if not 0 < phase.learning_rate < float("inf"):
                raise InputError("the learning rate must be above 0")
            if self.decay and phase.steps is None:
                raise InputError("a learning rate that decays needs a number of steps")

    @property
    def total_steps(self) -> int:
        return sum(phase.epochs * (phase.steps or 0) for phase in self.phases)

    @property
    def has_crops(self) -> bool:
        return any(phase.crop for phase in self.phases)

    def epochs(self) -> list[tuple[Phase, Epoch]]:
        phases = [phase for phase in self.phases for _ in range(phase.epochs)]
        plan, done = [], 0
        for number, phase in enumerate(phases):
            progress = done / self.total_steps if phase.steps else number / len(phases)
            plan.append((phase, Epoch(number, phase.steps, phase.crop, done, progress)))
            done += phase.steps or 0
        return plan

    def without_crops(self, frames: int) -> "Schedule":
        """For a network that takes whole units of `frames`: fewer steps, and as much data."""

        def whole(phase: Phase) -> Phase:
            if not (phase.crop and phase.steps):
                return replace(phase, crop=None)
            return replace(phase, steps=-(-phase.steps * phase.crop // frames), crop=None)

        return replace(self, phases=[whole(phase) for phase in self.phases])
