"""Columns whose cells are lists of numbers, or such lists written as text."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from lopsided._data.arrays import ArrayColumn, is_blank
from lopsided._data.base import Column, Table
from lopsided._data.containers import as_table
from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError

_WRITTEN = re.compile(r"\s*\[[-+\d.eE,\s]+\]\s*")


def are_vectors(cells: Iterable[object]) -> bool:
    lengths = _lengths(map(_as_vector, cells))
    return len(lengths) == 1 and lengths.pop() > 1


def read_vectors(column: Column, name: str) -> np.ndarray:
    """A row for each cell, of zeros for a blank one."""
    codes, values = column.levels()
    cells = list(map(_as_vector, values))
    if len(lengths := _lengths(cells)) > 1 or -1 in lengths:
        raise InputError(f"The column {quoted(name)} must hold lists of numbers, of one length.")
    matrix = np.zeros((len(cells) + 1, max(lengths, default=0)), np.float32)
    for row, cell in enumerate(cells):
        if cell is not None and len(cell):
            matrix[row] = cell
    return np.nan_to_num(matrix, copy=False, posinf=0, neginf=0)[codes]


def _lengths(cells: Iterable[np.ndarray | None]) -> set[int]:
    return {-1 if cell is None or cell.ndim > 1 else len(cell) for cell in cells} - {0}


def _as_vector(cell: object) -> np.ndarray | None:
    """Empty for a blank, and None for anything else that is no vector."""
    with suppress(ValueError):
        if isinstance(cell, str) and _WRITTEN.fullmatch(cell):
            return np.array(cell.strip()[1:-1].replace(",", " ").split(), np.float32)
        if isinstance(cell, list | tuple | np.ndarray):
            is_numeric = all(isinstance(each, Real) for each in cell[:1])
            return np.asarray(cell, np.float32) if is_numeric else None
    return np.empty(0) if is_blank(cell) or str(cell).strip() == "" else None


class SpreadTable(Table):
    """A table in memory, in which each coordinate of the `spread` columns is a column too."""

    def __init__(self, table: Table, spread: list[int]) -> None:
        self.data, self._table, self._spread, self.n_rows = table.data, table, spread, table.n_rows
        self.names = table.all_names + [
            f"{table.name_of(at)}[{place}]"
            for at in spread
            for place in range(table.columns[at].width)
        ]
        self.n_columns = len(self.names)

    @cached_property
    def columns(self) -> Sequence[Column]:
        given = self._table.columns
        vectors = (np.asfortranarray(given[at].vectors()) for at in self._spread)
        return [*given, *(ArrayColumn(cells) for each in vectors for cells in each.T)]

    def take(self, rows: np.ndarray) -> SpreadTable:
        return SpreadTable(as_table(self._table.take(rows)), self._spread)

    def assemble(self, columns: Sequence[Any]) -> Any:
        return self._table.assemble(columns[: self._table.n_columns])
