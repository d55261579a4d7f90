"""Diagnose, resample and compare on tables whose important class is rare."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lopsided._version import __version__

if TYPE_CHECKING:
    from lopsided.base import FunctionSampler
    from lopsided.files import read_table

__all__ = ["FunctionSampler", "__version__", "read_table"]

# Names load on first use, so that `lopsided --help` does not wait for scikit-learn or numba.
_HOMES = {"FunctionSampler": "base", "read_table": "files"}
_MODULES = (
    "base", "batches", "combine", "datasets", "ensemble", "exceptions", "keras", "metrics",
    "model_selection", "neighbors", "over_sampling", "pipeline", "tensorflow",
    "under_sampling", "utils",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"lopsided.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"lopsided.{name}")
    raise AttributeError(f"module 'lopsided' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_MODULES])
