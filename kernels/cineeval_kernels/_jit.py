"""How every kernel is compiled and cached."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Reordering sums lets loops vectorise; NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
    # Without Numba's runtime a kernel cannot allocate, and a slice of an array costs no reference count.
    "_nrt": False,
}
_OPTIONS_KEY = tuple((name, frozenset(v) if isinstance(v, set) else v) for name, v in _OPTIONS.items())


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing all that compiling needs, SciPy included."""

    def load_overload(self, signature: object, context: Any) -> object:
        with self._guard_against_spurious_io_errors():
            if (compiled := self._load_overload(signature, context)) is not None:
                return compiled
        _say_once("Compiling cineeval's kernels for this machine. This takes some seconds, and is done once.")
        context.refresh()
        return None

    def _index_key(self, signature: object, codegen: object) -> object:
        # Code compiled with other options may call into a runtime that is not loaded.
        return super()._index_key(signature, codegen), _OPTIONS_KEY


@cache
def _say_once(message: str) -> None:
    logging.getLogger("cineeval_kernels").warning(message)


def kernel(function: Function) -> Function:
    """Compile on first use, and cache on disk where there is somewhere to write.

    The cache goes stale only when the kernel's own file changes, so a kernel calls no other file's code.
    """
    compiled = numba.njit(**_OPTIONS)(function)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:
        _say_once(
            "Compiling cineeval's kernels. To do so only once, set NUMBA_CACHE_DIR to a writable folder."
        )
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels in the same file call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))
