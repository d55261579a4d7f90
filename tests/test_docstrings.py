"""Every public name has a full numpydoc docstring, and a misspelt one fails a type checker."""

import dataclasses
import inspect
import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
from numpydoc.docscrape import NumpyDocString

import lopsided

MODULES = [lopsided] + [
    import_module(each.name)
    for each in pkgutil.walk_packages(lopsided.__path__, "lopsided.")
    if "._" not in each.name and not each.name.endswith(".result")
]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in MODULES
    for name in module.__all__
    if callable(getattr(module, name))
}


def entries(doc, *sections):
    """Each name in those sections, with its type and its description."""
    return {
        name.strip(" *\\"): (each.type, " ".join(each.desc))
        for section in sections
        for each in doc[section]
        for name in (each.name or each.type).split(",")
    }


def faults_of_parameters(thing, doc, *sections):
    given = inspect.signature(thing).parameters.values()
    listed = entries(doc, *sections)
    for each in (each for each in given if each.name != "self" and each.name[0] != "_"):
        kind, words = listed.get(each.name, ("", ""))
        if not words:
            yield f"{each.name} is not described"
        elif not kind and not words.startswith("As "):
            yield f"{each.name} has no type"
        elif kind and each.default is not each.empty and sections == ("Parameters",):
            is_plain = isinstance(each.default, str | int | float)
            shown = f"default={each.default!r}".replace("'", '"')
            if shown not in kind if is_plain else not ("optional" in kind or "default" in kind):
                yield f"{each.name} lacks its default"


def faults_of_function(function):
    doc = NumpyDocString(inspect.getdoc(function) or "")
    if not doc["Summary"] or not doc["Summary"][0]:
        yield "it has no summary"
    yield from faults_of_parameters(function, doc, "Parameters")
    returned = getattr(inspect.unwrap(function), "__annotations__", {}).get("return", ...)
    if returned not in (None, "None") and not (doc["Returns"] or doc["Yields"]):
        yield "it lacks Returns"


def faults_of_class(cls):
    doc = NumpyDocString(cls.__doc__ or "")
    if issubclass(cls, BaseException):
        return
    if issubclass(cls, tuple) or (dataclasses.is_dataclass(cls) and not doc["Parameters"]):
        yield from faults_of_parameters(cls, doc, "Attributes", "Parameters")
    else:
        yield from faults_of_parameters(cls, doc, "Parameters")
    if hasattr(cls, "fit") and not doc["Attributes"]:
        yield "it lacks Attributes"
    for name in (name for name in dir(cls) if not name.startswith("_")):
        member = getattr(cls, name, None)
        if inspect.isfunction(member) and member.__module__.startswith("lopsided"):
            yield from (f"{name}: {fault}" for fault in faults_of_function(member))


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_fully_documented(name):
    thing = PUBLIC[name]
    faults = list((faults_of_class if inspect.isclass(thing) else faults_of_function)(thing))
    if ">>>" not in "".join(NumpyDocString(thing.__doc__ or "")["Examples"]):
        faults.append("it lacks Examples")
    assert faults == []


def test_a_misspelt_name_fails_a_type_checker():
    program = "import lopsided\nlopsided.over_sampling.SMOTE\nlopsided.diagnos\nlopsided.model.load"
    command = [sys.executable, "-m", "mypy", "--config-file", "", "--follow-imports", "silent"]
    found = subprocess.run([*command, "-c", program], capture_output=True, text=True).stdout
    errors = [line.split(":")[1] for line in found.splitlines() if ": error:" in line]
    assert errors == ["3", "4"]
