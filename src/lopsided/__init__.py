"""Diagnose, resample and compare on tables whose important class is rare."""

from lopsided._version import __version__

__all__ = ["__version__"]
