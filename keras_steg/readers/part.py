"""What readers make of a file: a tree of parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from keras_steg.errors import InputError, UnsupportedError, WrongKindError
from keras_steg.text.document import Document


class UnreadableError(UnsupportedError):
    """A sound file whose content cannot be got at, as when it is encrypted: `inconclusive`."""


class UnopenedError(WrongKindError):
    """A format that holds text or other files, but has no reader. What holds it is not `clean`."""


class LimitError(InputError):
    """A file that is past a limit on all its parts together. None of it is judged."""


def as_input_error(error: Exception, about: object = None) -> InputError:
    """Any failure as a cause to report. It names no path, unless that is another's than `about`.

    Libraries fail on damaged files in ways that they do not list.
    """
    if isinstance(error, InputError):
        is_own = about is None or error.path is None or str(error.path) == str(about)
        return type(error)(error.cause if is_own else str(error))
    if isinstance(error, OSError):
        return InputError(error.strerror or str(error))
    return InputError(f"could not be processed ({error!r:.200})")


@dataclass(slots=True)
class Part:
    """A file, or a member, message, attachment or author in one.

    Attributes:
        name: Its name within the part that holds it.
        content: Its text or its media file. A part with `parts` has none.
        size: Its weight in the share of the file that was judged: the characters or bytes of its
            content, or 0 if a pool has them too.
        pools: Short texts of several `parts`, to be judged together. They have no line.
        unread: The share of it that the reader had to leave out. `notes` say why.
        error: Why none of it can be judged.
    """

    name: str = ""
    content: Document | Path | None = None
    size: int = 0
    parts: Sequence["Part"] = ()
    pools: Sequence["Part"] = ()
    unread: float = 0.0
    notes: tuple[str, ...] = ()
    error: InputError | None = None
    sha256: str | None = None

    def add_loss(self, note: str, share: float = 0.0) -> None:
        self.notes += (note,)
        self.unread = min(self.unread + share, 1.0)

    def leaves(self) -> list["Part"]:
        """The parts with content, in order, without the pools."""
        if self.content is not None:
            return [self]
        return [leaf for part in self.parts for leaf in part.leaves()]


def with_attachments(bodies: list[Part], attachments: list[Part]) -> Part:
    """A lone text is the file itself, and needs no line of its own."""
    if len(bodies) == 1 and not attachments:
        return bodies[0]
    return Part(parts=[*bodies, *attachments])
