"""Diagnose, resample and compare on tables whose important class is rare."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lopsided._version import __version__

if TYPE_CHECKING:
    from lopsided._environment import show_versions
    from lopsided.base import FunctionSampler
    from lopsided.comparison import compare
    from lopsided.diagnosis import diagnose
    from lopsided.files import read_table
    from lopsided.model import load_model

__all__ = [
    "FunctionSampler",
    "__version__",
    "compare",
    "diagnose",
    "load_model",
    "read_table",
    "show_versions",
]

# Names load on first use, so that `lopsided --help` does not wait for scikit-learn or numba.
_HOMES = {
    "FunctionSampler": "base",
    "compare": "comparison",
    "diagnose": "diagnosis",
    "load_model": "model",
    "read_table": "files",
    "show_versions": "_environment",
}
_MODULES = (
    "base", "batches", "combine", "datasets", "ensemble", "exceptions", "keras", "metrics", "model",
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
