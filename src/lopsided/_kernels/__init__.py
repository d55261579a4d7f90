"""Compiled loops, and the only place that imports numba.

Kernels release the GIL, allocate nothing and are called from plain threads. Each array type they
meet is compiled anew, so callers hand over C-ordered arrays and pass inputs through `frozen`.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numba.core import event
from numpy.typing import DTypeLike

from lopsided._kernels.cache import KernelCache
from lopsided.exceptions import InputError


class _CompileNotice(event.Listener):
    """Explains the pause of a first run to whoever listens to our log."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(__name__):
            logging.getLogger("lopsided").info("Compiling for this machine; later runs skip this.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    # Without numba's runtime, threads do not fight over the reference counts of shared arrays.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
    compiled = numba.njit(**options)(function)
    if compiled is function:
        raise InputError("Lopsided's kernels run only when compiled. Unset NUMBA_DISABLE_JIT.")
    with suppress(RuntimeError):  # No folder is writable, so compile in each process.
        compiled._cache = KernelCache(function)  # What `cache=True` does with numba's own class.
    return compiled


@dataclass
class _Patience:
    seconds: float = 1.0


_patience = _Patience()


def spares_compiling(compiled: Any, seconds: float) -> bool:
    """Whether to spend so long on a job without a kernel that has never been compiled here.

    A process spends about a second in that way at most, and then compiles.
    """
    if compiled.overloads or seconds > _patience.seconds:
        return False
    if isinstance(compiled._cache, KernelCache) and compiled._cache.has_entries():
        return False
    _patience.seconds -= seconds + 1e-3
    return True


# Parts of kernels, which Python does not call.
_PART: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    return numba.njit(error_model="numpy", forceinline=True, **_PART)(function)


def not_inlined[Function: Callable[..., object]](function: Function) -> Function:
    """For a loop that needs every register, and so is better not inlined."""
    return numba.njit(error_model="numpy", **_PART)(function)


def frozen(array: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
    """A read-only, C-ordered view, so that the caller's flags cause no second compilation."""
    view = np.ascontiguousarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view
