"""The one way this package compiles with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _LoadingOnly:
    """numba's target context, for loading machine code that is already compiled.

    A full refresh imports every implementation that numba has, and SciPy with them. That is a
    quarter of a short scan, and only compiling needs it, which refreshes for itself.
    """

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return super().load_overload(sig, _LoadingOnly(target_context))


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
    compiled: Any = njit(**options)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _QuickCache(function)
    return compiled
