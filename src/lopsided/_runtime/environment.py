"""The versions that a result depends on."""

import platform
from importlib import metadata

from lopsided._version import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "polars")


def versions() -> dict[str, str]:
    ours = {"Lopsided": __version__, "Python": platform.python_version()}
    return ours | {name: metadata.version(name) for name in _LIBRARIES}


def show_versions(github: bool = False) -> None:
    """Print the versions of Lopsided, Python and their libraries, for a bug report.

    Parameters
    ----------
    github : bool, default=False
        Print them as a Markdown list.

    Examples
    --------
    >>> show_versions()  # doctest: +SKIP
    """
    for name, version in ({"System": platform.platform()} | versions()).items():
        print(f"{'- ' * github}{name}: {version}")
