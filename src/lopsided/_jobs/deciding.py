"""The arguments of `compare`, from options as people type them."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lopsided._data.dataset import Dataset
from lopsided._data.names import Lookup, name_key
from lopsided._data.schema import NumberType, TextType
from lopsided._jobs.labelled import LabelledFile, columns_in
from lopsided._jobs.scoring import raw_columns, settled_schema
from lopsided._runtime.typing import Label
from lopsided.exceptions import InputError
from lopsided.files import ReadOptions
from lopsided.files._options import Request
from lopsided.files._reading import open_file

_SHARES = ("capacity", "min_recall", "min_precision", "prevalence")
_ROLES = {"group": "groups", "time": "time", "weight": "sample_weight"}


def dataset_of(
    source: LabelledFile, options: dict[str, Any], seed: int, *, lists_rows: bool = False
) -> Dataset:
    roles: dict[str, Any] = {
        name: _column_or_none(source, options[key])
        for key, name in _ROLES.items()
        if key in options
    }
    if "prevalence" in options:
        roles["prevalence"] = read_share("prevalence", options["prevalence"])
    return replace(source.dataset(seed, **roles), lists_rows=lists_rows)


def decision_arguments(
    source: LabelledFile, options: dict[str, Any], reading: ReadOptions, seed: int
) -> dict[str, Any]:
    """`X` is the dataset. `options` are those that were given."""
    dataset = dataset_of(source, options, seed)
    options = {name: each for name, each in options.items() if name not in _ROLES}
    options |= {
        n: _cost(source, options[n]) for n in ("miss_cost", "false_alarm_cost") if n in options
    }
    options |= {name: read_share(name, options[name]) for name in _SHARES if name in options}
    for name in {"increasing", "decreasing", "by"} & options.keys():
        options[name] = [each for given in options[name] for each in columns_in(given, source.file)]
    if "learners" in options:
        options["learners"] = options["learners"].lower().replace(",", " ").split()
    if by_class := options.pop("class_cost", None):
        options["class_costs"] = dict(_class_cost(source, each) for each in by_class)
    if "test" in options:
        options["test"] = _read_like(dataset, options["test"], reading)
    return options | {"X": dataset, "y": None}


def rule_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Those of `with_rule`. `options` are those that were given."""
    return {
        name: (text if (number := _number(text)) is None else number)
        if name.endswith("cost")
        else read_share(name, text)
        for name, text in options.items()
    }


def read_top(text: str) -> float:
    """A count, such as 50, or a share, such as 2%."""
    if text.strip().isdecimal() and int(text):
        return int(text)
    with suppress(InputError):
        return read_share("top", text)
    raise InputError(f"`top` takes a count such as 50, or a share such as 2%, not {text!r}.")


def _column_or_none(source: LabelledFile, text: str) -> str | bool:
    is_off = text.strip().lower() == "none" and text not in source.file.frame.columns
    return False if is_off else source.column(text)


def _read_like(
    dataset: Dataset, path: Path, options: ReadOptions
) -> tuple[pl.DataFrame, pl.Series]:
    """A held-back file's columns and labels, read as those of the dataset's own file were."""
    table, known, target = dataset.sample.table, dataset.known, str(dataset.known.target)
    schema = known.for_model(table, range(table.n_columns))
    file = open_file(
        path, Request(options, model=replace(schema, types={target: TextType()})), whole=True
    )
    if file.parts:
        raise InputError(f"{path} is too large to hold. Give `test` a sample of it.")
    names = Lookup(file.frame.columns, name_key)
    sources = {name: file.column(name) for name in schema.types if names.matches(name)}
    schema = replace(schema, types={name: schema.types[name] for name in sources})
    schema, _ = settled_schema(file, sources, schema, options)
    X = raw_columns(file, sources, schema)
    figures = (
        each
        for each in X
        if each.dtype == pl.String and not isinstance(schema.types[each.name], TextType)
    )
    labels = (file.frame if file.cells is None else file.cells.text)[file.column(target)]
    label_type = known.types.get(target)
    if label_type is not None and labels.dtype == pl.String:
        is_whole = isinstance(label_type, NumberType)
        labels = (NumberType(missing=label_type.missing) if is_whole else label_type).parse(labels)
    return X.with_columns(schema.types[each.name].parse(each) for each in figures), labels


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def read_share(name: str, text: str) -> float:
    digits = text.strip().removesuffix("%")
    number = _number(digits)
    share = None if number is None else number / (1 if digits == text.strip() else 100)
    if share is None or not 0 < share <= 1:
        raise InputError(f"`{name}` takes a share such as 0.02 or 2%, not {text!r}.")
    return share


def _cost(source: LabelledFile, text: str) -> float | str | None:
    """A number is a cost, even where columns go by number: write `column_3` for those."""
    number = _number(text)
    return source.column(text) if number is None else number


def _class_cost(source: LabelledFile, text: str) -> tuple[Label, float]:
    label, _, cost = text.rpartition("=")
    number = _number(cost)
    if not label or number is None:
        raise InputError(f"`class_costs` takes CLASS=NUMBER, not {text!r}.")
    return source.labels.label(source.labels.find(label)), number
