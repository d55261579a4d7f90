"""What every container must provide, as a table and as a column."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy import polars as pl

from lopsided._data.names import Lookup, name_key
from lopsided.exceptions import InputError

RowChoice = np.ndarray | None  # None means every row.


class Kind(StrEnum):
    NUMERIC = "numeric"
    BOOLEAN = "boolean"
    DATETIME = "datetime"  # Durations and times of day too.
    CATEGORICAL = "categorical"


class Values(NamedTuple):
    """Cells in their nearest NumPy type. A blank is NaN or NaT, or else is marked in `masked`."""

    data: np.ndarray
    masked: np.ndarray | None = None

    @property
    def blank(self) -> np.ndarray:
        if self.masked is not None:
            return self.masked
        return self.data != self.data

    def as_floats(self) -> np.ndarray:
        """Numbers with NaN for blanks; dates and durations count days."""
        if self.data.dtype.kind in "mM":
            since = self.data - np.datetime64(0, "D") if self.data.dtype.kind == "M" else self.data
            return since / np.timedelta64(1, "D")
        if self.masked is None:
            return self.data.astype(np.float64, copy=False)
        return np.where(self.masked, np.nan, self.data.astype(np.float64))


class Levels(NamedTuple):
    """Each cell as a position in `values`, or -1 if blank. Some values may go unused."""

    codes: np.ndarray
    values: np.ndarray


class Patch(NamedTuple):
    """Computed cells, as `Column.values` or `vectors` gives them, at rising output positions."""

    positions: np.ndarray
    values: np.ndarray


class Column(ABC):
    kind: Kind
    zone: str | None = None  # The name of its dates' time zone.

    @property
    def width(self) -> int:
        """The length that all filled cells have, if they are vectors of floats; else 0."""
        return 0

    def vectors(self, rows: RowChoice = None) -> np.ndarray:
        """The cells of a column that has a `width`, as the rows of a matrix; NaN if blank."""
        raise NotImplementedError

    @property
    def plain(self) -> np.ndarray | None:
        """The column as a NumPy array of numbers or booleans, if that is all there is to it."""
        return None

    @abstractmethod
    def values(self, rows: RowChoice = None) -> Values:
        """The cells of a column that is not categorical."""

    @abstractmethod
    def levels(self, rows: RowChoice = None) -> Levels:
        """The cells of any column, as categories."""

    def blank(self) -> np.ndarray:
        return self.levels().codes < 0 if self.kind is Kind.CATEGORICAL else self.values().blank

    @abstractmethod
    def gather(self, rows: np.ndarray, patch: Patch | None = None) -> Any:
        """A column of the caller's own type: the cells at `rows`, then the patch over them."""


class Table(ABC):
    """The caller's container, which is read and never changed."""

    data: Any
    n_rows: int
    n_columns: int
    names: list[Any] | None = None
    matrix: Any = None  # A dense or CSR matrix of all cells, where that is cheap and loses nothing.

    @property
    @abstractmethod
    def columns(self) -> Sequence[Column]: ...

    @abstractmethod
    def take(self, rows: np.ndarray) -> Any:
        """These rows, in the caller's container."""

    @abstractmethod
    def assemble(self, columns: Sequence[Any]) -> Any:
        """The caller's container from gathered or plain columns."""

    def select(self, positions: list[int]) -> Any:
        """These columns, in the caller's container."""
        return self.data[:, positions]

    def visit(self, work: Callable[[Table, Any], Any]) -> Iterator[Any]:
        """Yield `work(block, its first row)` for each block. A table in memory is one block."""
        yield work(self, 0)

    def with_columns(self, changed: Mapping[int, pl.Series]) -> object:
        """A frame with other cells in some positions."""
        raise NotImplementedError

    def from_matrix(self, matrix: Any) -> Any:
        return self.assemble(list(matrix.T))

    def to_array(self) -> Any:
        """All cells in one matrix, of objects if need be, for code that knows only arrays."""
        return np.asarray(self.data) if self.matrix is None else self.matrix

    def from_array(self, array: np.ndarray) -> Any:
        """The reverse of `to_array`: a matrix of any type, cast to the columns' types."""
        return array

    @cached_property
    def kinds(self) -> list[Kind]:
        if self.matrix is not None:
            return [Kind.BOOLEAN if self.matrix.dtype == bool else Kind.NUMERIC] * self.n_columns
        return [column.kind for column in self.columns]

    @cached_property
    def vector_columns(self) -> list[int]:
        if self.matrix is not None:
            return []
        return [at for at, column in enumerate(self.columns) if column.width]

    def name_of(self, position: int) -> str:
        return f"x{position}" if self.names is None else str(self.names[position])

    def positions_of(self, chosen: Any) -> list[int]:
        """Positions from column names, column numbers or a mask."""
        if chosen is None:
            return []
        keys = [chosen] if isinstance(chosen, str | int) else list(chosen)
        if keys and all(isinstance(key, bool | np.bool_) for key in keys):
            if len(keys) != self.n_columns:
                raise InputError(f"A mask of {len(keys)} cannot choose {self.n_columns} columns.")
            return np.flatnonzero(keys).tolist()
        return list(dict.fromkeys(position for key in keys for position in self._find(key)))

    def _find(self, key: Any) -> list[int]:
        if isinstance(key, int | np.integer):
            if not -self.n_columns <= key < self.n_columns:
                raise InputError(f"There is no column {key}: the table has {self.n_columns}.")
            return [int(key) % self.n_columns]
        return self._lookup.exact.get(key) or [self._lookup.find(key, "column")]

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.all_names if self.names is None else self.names, name_key)

    @property
    def all_names(self) -> list[str]:
        return list(map(self.name_of, range(self.n_columns)))

    def by_name(self, positions: Iterable[int]) -> dict[str, Column]:
        return {self.name_of(at): self.columns[at] for at in positions}


def pick(array: Any, rows: RowChoice) -> Any:
    return array if rows is None else array[rows]


def is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"
