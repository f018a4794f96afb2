"""The shape of a check: one way of looking for hidden data in an audio track or a document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from keras_steg.detect.folder import ModelFolder

Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Finding:
    """What a check saw, in words that can be quoted, and where."""

    saw: str
    place: str


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What one check says. It has `findings` exactly when its `score` is above its `threshold`.

    Attributes:
        reason: Why the check could not judge the subject. It then has no score.
        analysed: The share of the subject that the check could read.
        marked: The numbers of the sentences that hold what was found, to be marked in `segments`.
        workings: What later checks may build on, in a form of this check's own.
    """

    score: float | None = None
    threshold: float | None = None
    findings: tuple[Finding, ...] = ()
    reason: str | None = None
    scheme: str | None = None
    rate: float | None = None
    hidden_bytes: int | None = None
    segments: tuple[dict[str, Any], ...] = ()
    analysed: float | None = None
    notes: tuple[str, ...] = ()
    marked: tuple[range, ...] = ()
    workings: Any = None


@dataclass(frozen=True)
class Case(Generic[Subject]):
    """What a check is given.

    Attributes:
        subject: An `AudioTrack` or a `Document`.
        folder: The medium's model.
        false_alarm_rate: This check's own part of the file's rate.
        earlier: The outcomes of the checks that ran before this one, by name.
    """

    subject: Subject
    folder: ModelFolder
    false_alarm_rate: float
    earlier: Mapping[str, Outcome]


@dataclass(frozen=True)
class Check(Generic[Subject]):
    """What a file in `checks/` holds as `CHECK`.

    Attributes:
        name: As `checks` and `findings` give it.
        run: Gives the outcome.
        weight: Its part of the false-alarm rate, relative to the other checks' weights.
        clears: It looks at all of the content, so `clean` needs its word. One check a medium does.
        looks_for: In plain words, for the result to say what was missed if it could not run.
    """

    name: str
    run: Callable[[Case[Subject]], Outcome]
    weight: float = 1.0
    clears: bool = False
    looks_for: str = "what it finds"
