"""The site's settings. The reference gets a page for each public module, from its docstrings."""

import pkgutil
from importlib import import_module
from pathlib import Path

import lopsided

project, release = "Lopsided", lopsided.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title, html_show_copyright = "furo", project, False
myst_heading_anchors = 3
autodoc_typehints, add_module_names, napoleon_use_ivar = "none", False, True
default_role = "literal"
# Two modules have a RandomUnderSampler, so a type's bare name can be ambiguous.
suppress_warnings = ["ref.python"]


def _entry(module, name):
    """A class shows the methods that Lopsided gives it, and not scikit-learn's."""
    thing = getattr(module, name)
    if module is lopsided and name[0].isupper():  # Its own module lists it too.
        return f".. autoclass:: {name}\n   :no-index:\n"
    if not isinstance(thing, type):
        return f".. autofunction:: {name}\n"
    members = (getattr(thing, each, None) for each in dir(thing) if not each.startswith("_"))
    own = [
        x.__name__
        for x in members
        if callable(x) and str(getattr(x, "__module__", "")).startswith("lopsided")
    ]
    return f".. autoclass:: {name}\n" + "".join(f"\n   .. automethod:: {each}\n" for each in own)


def _write_reference(folder):
    found = (each.name for each in pkgutil.walk_packages(lopsided.__path__, "lopsided."))
    names = ["lopsided", *(x for x in found if "._" not in x and not x.endswith(".result"))]
    folder.mkdir(exist_ok=True)
    for name in names:
        module = import_module(name)
        entries = "\n".join(_entry(module, each) for each in module.__all__)
        title = f"{name}\n{'=' * len(name)}\n\n{module.__doc__.splitlines()[0]}"
        page = f"{title}\n\n.. currentmodule:: {name}\n\n{entries}"
        (folder / f"{name}.rst").write_text(page, "utf-8")
    listed = "".join(f"   {name}\n" for name in names)
    index = f"Reference\n=========\n\n.. toctree::\n   :maxdepth: 1\n\n{listed}"
    (folder / "index.rst").write_text(index, "utf-8")


_write_reference(Path(__file__).with_name("reference"))
