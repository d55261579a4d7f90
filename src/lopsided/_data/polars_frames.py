"""polars frames as tables."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from lopsided._data.arrays import levels_of
from lopsided._data.base import Column, Kind, Levels, Patch, RowChoice, Table, Values


def _kind_of(dtype: Any) -> Kind:
    if dtype == pl.Boolean:
        return Kind.BOOLEAN
    if dtype in (pl.Date, pl.Datetime, pl.Duration, pl.Time):
        return Kind.DATETIME
    # NumPy has no 128-bit whole numbers, and they serve as identifiers.
    numeric = dtype.is_numeric() and not (dtype.is_integer() and str(dtype).endswith("128"))
    return Kind.NUMERIC if numeric else Kind.CATEGORICAL


class PolarsColumn(Column):
    def __init__(self, series: pl.Series) -> None:
        self.series, self.kind = series, _kind_of(series.dtype)
        self.zone = getattr(series.dtype, "time_zone", None)

    @cached_property
    def width(self) -> int:
        dtype: Any = self.series.dtype
        if not (isinstance(dtype, pl.Array | pl.List) and dtype.inner.is_float()):
            return 0
        if isinstance(dtype, pl.Array):
            return dtype.size
        lengths = self.series.list.len().drop_nulls().unique()
        return lengths[0] if len(lengths) == 1 else 0

    def vectors(self, rows: RowChoice = None) -> np.ndarray:
        series: Any = self._at(rows)
        return series.cast(pl.Array(series.dtype.inner, self.width)).to_numpy()

    @cached_property
    def plain(self) -> np.ndarray | None:
        simple = self.kind in (Kind.NUMERIC, Kind.BOOLEAN) and not self.series.dtype.is_decimal()
        return self.series.to_numpy() if simple and not self.series.null_count() else None

    def _at(self, rows: RowChoice) -> pl.Series:
        return self.series if rows is None else self.series.gather(rows)

    def values(self, rows: RowChoice = None) -> Values:
        if self.plain is not None:
            return Values(self.plain if rows is None else self.plain[rows])
        series = self._at(rows)
        if series.dtype.is_decimal():
            series = series.cast(pl.Float64)
        elif series.dtype == pl.Time:
            series = series.cast(pl.Duration("ns"))
        if self.kind is Kind.DATETIME or series.dtype.is_float():
            return Values(series.to_numpy())
        return Values(series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy())

    def levels(self, rows: RowChoice = None) -> Levels:
        if self.plain is not None:
            return levels_of(self.values(rows).data)
        series = self._at(rows)
        if series.dtype in (pl.Categorical, pl.Enum):
            series = series.cast(pl.String)
        elif series.dtype.is_float():
            series = series.fill_nan(None)
        if series.dtype != pl.String:
            return levels_of(np.fromiter(series.to_list(), object, len(series)))
        values = series.drop_nulls().unique(maintain_order=True)
        codes = series.cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(-1)
        return Levels(codes.to_numpy(), values.to_numpy())

    def blank(self) -> np.ndarray:
        return (
            self.series.is_null().to_numpy() if self.series.dtype == pl.String else super().blank()
        )

    def computed(self, values: np.ndarray) -> pl.Series:
        """Values of the type that `values` gives, as cells of this column."""
        dtype: Any = self.series.dtype
        if self.kind is Kind.DATETIME:
            return pl.Series(values.view(np.int64)).cast(dtype)
        if dtype.is_decimal():
            beyond = 10.0 ** ((dtype.precision or 38) - dtype.scale)
            largest = beyond - max(10.0**-dtype.scale, beyond * 2.0**-50)
            values = values.round(dtype.scale).clip(-largest, largest)
        return pl.Series(values).cast(dtype)

    def gather(self, rows: np.ndarray, patch: Patch | None = None) -> pl.Series:
        if patch is None:
            return self.series.gather(rows)
        extended = pl.concat([self.series, self.computed(patch.values)], rechunk=True)
        return extended.gather(past_the_end(rows, patch, len(self.series)))


def past_the_end(rows: np.ndarray, patch: Patch, length: int) -> np.ndarray:
    """The rows to take from a column of this length once the patch is appended to it."""
    rows = rows.copy()
    rows[patch.positions] = np.arange(length, length + len(patch.positions))
    return rows


class PolarsTable(Table):
    def __init__(self, frame: pl.DataFrame) -> None:
        self.data, self.names = frame, frame.columns
        self.n_rows, self.n_columns = frame.shape

    @cached_property
    def columns(self) -> Sequence[Column]:
        return [PolarsColumn(series) for series in self.data.get_columns()]

    def take(self, rows: np.ndarray) -> pl.DataFrame:
        return self.data[rows]

    def assemble(self, columns: Sequence[Any]) -> pl.DataFrame:
        named = zip(self.data.columns, columns, strict=True)
        return pl.DataFrame([pl.Series(name, column) for name, column in named])

    def with_columns(self, changed: Mapping[int, pl.Series]) -> pl.DataFrame:
        return self.assemble([changed.get(at, each) for at, each in enumerate(self.data)])

    def to_array(self) -> np.ndarray:
        numeric = all(kind is Kind.NUMERIC for kind in self.kinds)
        return self.data.to_numpy() if numeric else np.array(self.data.rows(), object)

    def from_array(self, array: np.ndarray) -> pl.DataFrame:
        columns = [cells.tolist() if array.dtype == object else cells for cells in array.T]
        return self.assemble(columns).fill_nan(None).cast(dict(self.data.schema))
