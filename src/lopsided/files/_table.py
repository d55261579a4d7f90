"""A table as it was read from a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, Layout
from lopsided.files._columns import ColumnType
from lopsided.files._missing import NOT_A_VALUE
from lopsided.files._names import fold, resolve, resolve_column
from lopsided.files._numbers import NumberType
from lopsided.files._words import folded


@dataclass(frozen=True, eq=False)
class TableFile:
    """A typed table, with what is needed to write its rows again as they came.

    Attributes
    ----------
    frame : the typed columns, with null for each missing cell.
    target : the name of the column of labels, if one was asked for.
    description : one line that says how the file was read.
    notes : warnings, one line each.
    """

    path: Path
    frame: pl.DataFrame = field(repr=False)
    target: str | None
    description: str
    notes: tuple[str, ...]
    layout: Layout = field(repr=False)
    cells: Cells | None = field(default=None, repr=False)  # Parquet has no cell text
    types: dict[str, ColumnType] = field(default_factory=dict, repr=False)

    def column(self, name: str | int) -> str:
        """The column that a user means: any letter case, or a number where there is no header."""
        return resolve_column(name, self.frame.columns, self.layout.header_line > 0)

    def as_categories(
        self, name: str, known: Sequence[str], missing: Sequence[str] | None = None
    ) -> pl.Series:
        """A column that was read as text, with null for each "no value" that is not `known`."""
        column = self.frame[name]
        if self.cells is None:
            return column
        blanks = set(NOT_A_VALUE if missing is None else map(fold, missing)) - set(map(fold, known))
        return column.set(folded(column).is_in(list(blanks)).fill_null(False), None)

    def label(self, text: object) -> Any:
        """The class that a user means, as the value that the target column holds."""
        if self.target is None:
            raise InputError("A class can be chosen only together with --target.")
        labels = self.frame[self.target].drop_nulls().unique(maintain_order=True)
        by_spelling = {str(label): label for label in labels}
        given = str(text)
        if fold(given) not in map(fold, by_spelling):
            given = given.strip().strip("'\"")
            if labels.dtype.is_numeric() or labels.dtype == pl.Boolean:
                for mark in ".,":
                    number = NumberType(mark).parse(pl.Series([given]))[0]
                    if matches := [label for label in labels if label == number]:
                        return matches[0]
        return by_spelling[resolve(given, list(by_spelling), "class")]
