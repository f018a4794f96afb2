"""Progress bars, on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def bar() -> Progress:
    """A display that shows only on a terminal, and leaves nothing behind."""
    return Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    with bar() as progress:
        yield from progress.track(items, total=total, description=description)
