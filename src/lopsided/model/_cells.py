"""Read the columns that a model needs, whatever their container and spelling."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from lopsided._data import Column, Kind, Table
from lopsided._data.base import Values
from lopsided._runtime.threads import in_threads
from lopsided.exceptions import InputError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2}(?=$))?")
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_WORTH_THREADS = 30_000  # Rows.
_MOST_CELLS = 500_000_000


class InputColumn(NamedTuple):
    """`kind` is numeric, boolean, datetime or categorical."""

    name: str
    kind: str


class Cells(NamedTuple):
    """One float for each cell, NaN if blank: a number, days since 1970, or a place in `levels`."""

    values: np.ndarray
    levels: dict[int, list[str]]

    def take(self, rows: np.ndarray) -> "Cells":
        return Cells(self.values[rows], self.levels)


def category_key(value: Any) -> str:
    """One spelling for all the ways to write a category.

    >>> [category_key(value) for value in (1, 1.0, " 1.0", "Small  Business ", True)]
    ['1', '1', '1', 'small business', 'true']
    """
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    if not _NUMBER.fullmatch(text):
        return text
    digits = f"{Decimal(text):f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def read_categories(column: Column) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the sorted keys, and those keys. A blank has the key ""."""
    codes, values = column.levels()
    keys = [*map(category_key, values), ""]
    levels = sorted(set(keys))
    places = {key: place for place, key in enumerate(levels)}
    return np.array([places[key] for key in keys])[codes], levels


def read_numbers(column: Column, wanted: InputColumn) -> np.ndarray:
    """Floats, with NaN for what is blank or infinite. Text is parsed."""
    if column.kind is Kind.CATEGORICAL:
        codes, values = column.levels()
        numbers = np.array([*(_parse(str(value), wanted) for value in values), np.nan])[codes]
    else:
        numbers = column.values().as_floats()
        mistyped = (column.kind is Kind.DATETIME) != (wanted.kind == Kind.DATETIME)
        if mistyped and not np.isnan(numbers).all():
            raise InputError(
                f"The column {wanted.name!r} must be {wanted.kind}, but it is {column.kind}."
            )
    return np.where(np.isinf(numbers), np.nan, numbers)


def _parse(text: str, wanted: InputColumn) -> float:
    text = text.strip()
    try:
        if wanted.kind == Kind.DATETIME:
            return float(Values(np.array([text], "datetime64[us]")).as_floats()[0])
        return _TRUTHS[text.lower()] if text.lower() in _TRUTHS else float(text or "nan")
    except ValueError:
        needed = "dates such as 2024-12-31" if wanted.kind == Kind.DATETIME else "numbers"
        raise InputError(
            f"The column {wanted.name!r} must hold {needed}, but it holds {text!r}."
        ) from None


def read_cells(table: Table, columns: Sequence[InputColumn], positions: Sequence[int]) -> Cells:
    if table.n_rows * len(columns) > _MOST_CELLS:
        raise InputError(
            f"{table.n_rows:,} rows of {len(columns):,} columns are too many to hold as a dense "
            "table. Keep fewer columns, or reduce them with TruncatedSVD."
        )
    cells = Cells(np.empty((table.n_rows, len(columns)), order="F"), {})
    sources = table.columns

    def fill(at: int) -> list[str] | None:
        column, levels = sources[positions[at]], None
        if columns[at].kind == Kind.CATEGORICAL:
            cells.values[:, at], levels = read_categories(column)
        else:
            cells.values[:, at] = read_numbers(column, columns[at])
        return levels

    found = in_threads(fill, range(len(columns)), worthwhile=table.n_rows > _WORTH_THREADS)
    cells.levels.update((at, levels) for at, levels in enumerate(found) if levels is not None)
    return cells


def column_names(table: Table) -> list[str]:
    return [table.name_of(position) for position in range(table.n_columns)]


def describe_columns(table: Table, positions: Sequence[int]) -> list[InputColumn]:
    return [InputColumn(table.name_of(at), table.kinds[at].value) for at in positions]


def find_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """The place of each wanted name, in its own spelling or else in another letter case."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        exact.setdefault(name, []).append(position)
        loose.setdefault(name.strip().casefold(), []).append(position)
    found = {name: exact.get(name) or loose.get(name.strip().casefold(), []) for name in wanted}
    if missing := [repr(name) for name, places in found.items() if not places]:
        shown = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if missing[5:] else "")
        raise InputError(
            f"The model needs the column{'s' if missing[1:] else ''} {shown}, "
            "which the table lacks."
        )
    if repeated := [name for name, places in found.items() if places[1:]]:
        raise InputError(f"Several columns are named {repeated[0]!r}. Give each its own name.")
    return [found[name][0] for name in wanted]
