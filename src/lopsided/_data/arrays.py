"""NumPy arrays, lists and SciPy sparse matrices as tables."""

import datetime as dt
import math
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from lopsided._data.base import (
    Column,
    Kind,
    Levels,
    Patch,
    RowChoice,
    Table,
    Values,
    is_plain,
    pick,
)

_KINDS = {"b": Kind.BOOLEAN, "m": Kind.DATETIME, "M": Kind.DATETIME} | dict.fromkeys(
    "iuf", Kind.NUMERIC
)


def is_blank(cell: Any) -> bool:
    # pandas' NA refuses to be compared, and pandas may not be installed.
    if cell is None or type(cell).__name__ == "NAType":
        return True
    return not isinstance(cell, np.ndarray) and bool(cell != cell)


def zone_name(zone: object) -> str | None:
    """As zoneinfo or pytz gives it. A fixed offset has none."""
    return getattr(zone, "key", None) or getattr(zone, "zone", None)


def _without_zone(cell: object) -> object:
    """A moment in UTC, or a time of day as the time since midnight."""
    if isinstance(cell, dt.time):
        return dt.datetime.combine(dt.date.min, cell, None) - dt.datetime.min
    if isinstance(cell, dt.datetime) and cell.tzinfo is not None:
        return cell.astimezone(dt.UTC).replace(tzinfo=None)
    return cell


def _object_levels(cells: list[Any]) -> Levels:
    try:
        codes = dict.fromkeys(cells, -1)
    except TypeError:  # Lists and the like can be carried along, each as a level of its own.
        return Levels(np.arange(len(cells), dtype=np.int32), np.fromiter(cells, object, len(cells)))
    filled = [cell for cell in codes if not is_blank(cell)]
    codes.update(zip(filled, range(len(filled)), strict=True))
    coded = np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))
    return Levels(coded, np.fromiter(filled, object, len(filled)))


def levels_of(cells: np.ndarray) -> Levels:
    """Code a NumPy vector, without a sort where its values are few or are small whole numbers."""
    if cells.dtype.kind in "OT":
        return _object_levels(cells.tolist())
    if cells.dtype.kind in "biu" and len(cells):
        low, high = int(cells.min()), int(cells.max())
        if high - low < 256 and max(-low, high) < 2**30:
            codes = cells.astype(np.int32)
            return Levels(
                codes - low if low else codes, np.arange(low, high + 1).astype(cells.dtype)
            )
    codes = np.full(len(cells), -1, np.int32)
    left = cells == cells if cells.dtype.kind in "fmM" else np.ones(len(cells), bool)
    firsts: list[int] = []
    while len(firsts) < 3 and left.any():
        firsts.append(int(left.argmax()))
        same = cells == cells[firsts[-1]]
        codes[same] = len(firsts) - 1
        left &= ~same
    others, positions = np.unique(cells[left], return_inverse=True)
    codes[left] = positions + len(firsts)
    return Levels(codes, np.concatenate([cells[firsts], others]))


class ArrayColumn(Column):
    def __init__(self, cells: np.ndarray) -> None:
        self.cells = cells
        self.kind = _KINDS.get(cells.dtype.kind, Kind.CATEGORICAL)

    @property
    def plain(self) -> np.ndarray | None:
        return self.cells if is_plain(self.cells.dtype) else None

    def values(self, rows: RowChoice = None) -> Values:
        return Values(pick(self.cells, rows))

    def levels(self, rows: RowChoice = None) -> Levels:
        return levels_of(pick(self.cells, rows))

    def gather(self, rows: np.ndarray, patch: Patch | None = None) -> np.ndarray:
        cells = self.cells.take(rows)
        if patch is not None:
            cells[patch.positions] = self._as_cells(patch.values)
        return cells

    def _as_cells(self, values: np.ndarray) -> Any:
        return values


class ObjectColumn(ArrayColumn):
    """Python objects, read as the narrowest NumPy type that holds all but the blanks."""

    _READINGS: list[tuple[Any, str]] = [
        (bool | np.bool_, "bool"),
        (Integral, "int64"),
        (Real | Decimal, "float64"),
        (dt.timedelta, "timedelta64[us]"),
        (dt.date | np.datetime64, "datetime64[us]"),
    ]

    def __init__(self, cells: np.ndarray) -> None:
        self.cells, self.kind = cells, Kind.CATEGORICAL
        self._example = next((cell for cell in cells if not is_blank(cell)), "")
        if isinstance(self._example, str | list | tuple | np.ndarray):
            return
        self.zone = zone_name(getattr(self._example, "tzinfo", None))
        blank = np.fromiter(map(is_blank, cells), bool, len(cells))
        types = set(map(type, cells[~blank]))
        if all(issubclass(each, dt.datetime | dt.time) for each in types):
            cells = np.fromiter(map(_without_zone, cells), object, len(cells))
            types = set(map(type, cells[~blank]))
        for parent, dtype in self._READINGS:
            if all(issubclass(each, parent) for each in types):
                data = np.zeros(len(cells), dtype)
                try:
                    data[~blank] = cells[~blank].astype(dtype)
                except OverflowError:  # Whole numbers this long are identifiers.
                    return
                if data.dtype.kind in "fmM":
                    data[blank] = None
                self._values, self.kind = Values(data, blank), _KINDS[data.dtype.kind]
                return

    def values(self, rows: RowChoice = None) -> Values:
        return Values(pick(self._values.data, rows), pick(self._values.masked, rows))

    @cached_property
    def width(self) -> int:
        if not isinstance(self._example, list | tuple | np.ndarray):
            return 0
        first, kind = self._example, type(self._example)
        if not (len(first) and all(isinstance(each, float | np.floating) for each in first)):
            return 0
        alike = (len(c) == len(first) if isinstance(c, kind) else is_blank(c) for c in self.cells)
        return len(first) * all(alike)

    def vectors(self, rows: RowChoice = None) -> np.ndarray:
        blank, kind = np.full_like(self._example, np.nan), type(self._example)
        cells = [each if isinstance(each, kind) else blank for each in pick(self.cells, rows)]
        return np.array(cells, blank.dtype)

    def _as_cells(self, values: np.ndarray) -> Any:
        if values.ndim > 1:
            kind = type(self._example)
            cells = values if isinstance(self._example, np.ndarray) else map(kind, values.tolist())
            return np.fromiter(cells, object, len(values))
        if isinstance(self._example, Decimal):
            places = max(
                -int(cell.as_tuple().exponent)
                for cell in self.cells[~self._values.blank]
                if isinstance(cell, Decimal) and cell.is_finite()
            )
            return [Decimal(f"{value:.{max(places, 0)}f}") for value in values.tolist()]
        if isinstance(self._example, dt.time):
            return [(dt.datetime.min + each).time() for each in values.tolist()]
        if zone := getattr(self._example, "tzinfo", None):
            return [
                each and each.replace(tzinfo=dt.UTC).astimezone(zone) for each in values.tolist()
            ]
        if type(self._example) is dt.date:
            values = values.astype("datetime64[D]")
        return values.astype(object)


def array_column(cells: np.ndarray) -> ArrayColumn:
    return ObjectColumn(cells) if cells.dtype == object else ArrayColumn(cells)


class ArrayTable(Table):
    """A two-dimensional array. With `as_list`, results go back as lists of rows."""

    def __init__(self, array: np.ndarray, *, as_list: bool = False) -> None:
        self.data, self._as_list = array, as_list
        self.n_rows, self.n_columns = array.shape
        self.matrix = array if is_plain(array.dtype) else None

    @cached_property
    def columns(self) -> Sequence[Column]:
        return [array_column(cells) for cells in self.data.T]

    def take(self, rows: np.ndarray) -> Any:
        # `take` is the faster, but would first copy a whole array of another layout.
        taken = self.data.take(rows, axis=0) if self.data.flags.c_contiguous else self.data[rows]
        return self.from_matrix(taken)

    def assemble(self, columns: Sequence[Any]) -> Any:
        return self.from_matrix(np.column_stack(columns))

    def from_matrix(self, matrix: np.ndarray) -> Any:
        return matrix.tolist() if self._as_list else matrix

    def from_array(self, array: np.ndarray) -> Any:
        return self.from_matrix(array)


class StackTable(ArrayTable):
    """Images, sequences or any array of over two dimensions, with each item flattened to a row."""

    def __init__(self, stack: np.ndarray, *, as_list: bool = False) -> None:
        self._item = stack.shape[1:]
        super().__init__(stack.reshape(len(stack), math.prod(self._item)), as_list=as_list)

    def from_matrix(self, matrix: np.ndarray) -> Any:
        is_flat = matrix.shape[1:] == (self.n_columns,)
        return super().from_matrix(matrix.reshape(len(matrix), *self._item) if is_flat else matrix)


class _SparseColumns(Sequence[Column]):
    """Columns made dense one at a time, as all of them together might not fit."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix.tocsc()

    def __len__(self) -> int:
        return int(self._matrix.shape[1])

    def __getitem__(self, position: Any) -> Any:
        matrix, position = self._matrix, range(len(self))[position]
        cells = np.zeros(matrix.shape[0], matrix.dtype)
        stored = slice(*matrix.indptr[position:][:2])
        cells[matrix.indices[stored]] = matrix.data[stored]
        return ArrayColumn(cells)


class SparseTable(Table):
    def __init__(self, matrix: Any) -> None:
        self.data, self.matrix = matrix, matrix.tocsr()
        self.n_rows, self.n_columns = matrix.shape
        if not self.matrix.has_canonical_format:
            self.matrix = self.matrix.copy()
            self.matrix.sum_duplicates()

    @cached_property
    def columns(self) -> Sequence[Column]:
        return _SparseColumns(self.matrix)

    def take(self, rows: np.ndarray) -> Any:
        return self.from_matrix(self.matrix[rows])

    def select(self, positions: list[int]) -> Any:
        return self.from_matrix(self.matrix[:, positions])

    def assemble(self, columns: Sequence[Any]) -> Any:
        return self.from_matrix(np.column_stack(columns))

    def from_matrix(self, matrix: Any) -> Any:
        return matrix if type(matrix) is type(self.data) else type(self.data)(matrix)
