"""Compiled loops, and the only place that imports numba.

Kernels release the GIL, allocate nothing and are called from plain threads. Each array type they
meet is compiled anew, so callers hand over C-ordered arrays and pass inputs through `frozen`.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
lazy import numba

from lopsided.exceptions import InputError
lazy from lopsided._kernels.cache import KernelCache
lazy from lopsided._kernels.parts import PartCompiler

# Without numba's runtime, threads do not fight over the reference counts of shared arrays.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if compiled is function:
        raise InputError("Lopsided's kernels run only when compiled. Unset NUMBA_DISABLE_JIT.")
    with suppress(RuntimeError):  # No folder is writable, so compile in each process.
        compiled._cache = KernelCache(function)  # What `cache=True` does with numba's own class.
    return compiled


@dataclass
class _Patience:
    """The seconds that a process may yet spend on plain NumPy, rather than wait for a kernel."""

    seconds: float

    def allows(self, seconds: float) -> bool:
        if seconds > self.seconds:
            return False
        self.seconds -= seconds + 1e-3
        return True


_before_compiling, _before_loading = _Patience(2.0), _Patience(0.5)


def spares_compiling(compiled: Any, seconds: float) -> bool:
    """Whether to spend so long on a job without a kernel that has never been compiled here."""
    if compiled.overloads or seconds > _before_compiling.seconds:
        return False
    is_stored = isinstance(compiled._cache, KernelCache) and compiled._cache.has_entries()
    return not is_stored and _before_compiling.allows(seconds)


def awaits_compiling(compiled: Any) -> bool:
    """Whether the kernel has a place in the cache, and that is empty."""
    return isinstance(compiled._cache, KernelCache) and not compiled._cache.has_entries()


def compile_eagerly() -> None:
    """From now on, this process does no job without its kernel."""
    _before_compiling.seconds = _before_loading.seconds = -1.0


def spares_loading(seconds: float) -> bool:
    """Whether to spend so long on a job without numba, which has not been imported yet."""
    return "numba" not in sys.modules and _before_loading.allows(seconds)


def _part(*, forceinline: bool) -> Any:
    """Of kernels. Python cannot call it."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
    return numba.njit(pipeline_class=PartCompiler, **options)


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    return _part(forceinline=True)(function)


def not_inlined[Function: Callable[..., object]](function: Function) -> Function:
    """For a loop that needs every register, and so is better not inlined."""
    return _part(forceinline=False)(function)


def frozen(array: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
    """A read-only, C-ordered view, so that the caller's flags cause no second compilation."""
    view = np.ascontiguousarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view
