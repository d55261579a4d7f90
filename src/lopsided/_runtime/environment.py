"""The versions that a result depends on."""

import platform
from importlib import metadata

from lopsided._version import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "polars")


def versions() -> dict[str, str]:
    ours = {"Lopsided": __version__, "Python": platform.python_version()}
    return ours | {name: metadata.version(name) for name in _LIBRARIES}


def show_versions(github: bool = False) -> None:
    """Print them for a bug report; with `github`, as a Markdown list."""
    for name, version in ({"System": platform.platform()} | versions()).items():
        print(f"{'- ' * github}{name}: {version}")
