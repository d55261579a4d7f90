"""Diagnose, resample and compare on tables whose important class is rare."""

import lazy_loader

from lopsided._version import __version__ as __version__

# The names of `__init__.pyi` load on first use, so that `--help` waits for no heavy library.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
# A star import must not load the modules, as `keras` brings in its backend.
__all__ = [
    "AutoClassifier",
    "FunctionSampler",
    "compare",
    "diagnose",
    "evaluate",
    "load_model",
    "read_table",
    "report",
    "show_versions",
]
