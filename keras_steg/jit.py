"""The one way this package compiles with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing, so that it needs no reference counts or lock.

    The machine code is cached where a cache folder is writable. The cache notices edits to the
    kernel's own file only: delete `__pycache__` after changing a table or a callee elsewhere.
    """
    return _compiled(function)


def float_kernel(function: Callable[..., Any]) -> Any:
    """As `kernel`, but sums of floats may be reordered, which lets them use vector instructions."""
    return _compiled(function, fastmath=True)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"nogil": True, "_nrt": False, "error_model": "numpy"}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)
