"""pandas frames as tables. Imported only when the caller has passed one."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
lazy import polars as pl
lazy import pyarrow as pa

from lopsided._data.arrays import ArrayColumn, array_column, levels_of, zone_name
from lopsided._data.base import Column, Kind, Levels, Patch, RowChoice, Table, Values, is_plain
lazy from lopsided._data.arrow_tables import ArrowColumn

# Up to this many rows, one copy of a frame costs less than visiting its columns.
_SHORT = 20_000
_FEW = 20  # So few cells are coded sooner than pandas sets about it.


class _SparseColumn(ArrayColumn):
    def __init__(self, array: Any) -> None:
        super().__init__(array.to_dense())
        self._dtype = array.dtype

    @property
    def plain(self) -> None:
        return None

    def gather(self, rows: np.ndarray, patch: Patch | None = None) -> Any:
        return pd.arrays.SparseArray(super().gather(rows, patch), dtype=self._dtype)


class _ExtensionColumn(Column):
    """Categories, strings, nullable numbers and dates with a time zone."""

    def __init__(self, array: Any) -> None:
        self._array = array
        if isinstance(array.dtype, pd.DatetimeTZDtype):
            self.kind, self.zone = Kind.DATETIME, zone_name(array.tz)
        elif pd.api.types.is_numeric_dtype(array.dtype):
            self.kind = Kind.BOOLEAN if array.dtype.kind == "b" else Kind.NUMERIC
        else:
            self.kind = Kind.CATEGORICAL

    def _at(self, rows: RowChoice) -> Any:
        return self._array if rows is None else self._array.take(rows)

    def values(self, rows: RowChoice = None) -> Values:
        array = self._at(rows)
        if self.kind is Kind.DATETIME:
            return Values(array.tz_convert(None).to_numpy())
        filler = np.nan if array.dtype.kind == "f" else 0
        data = array.to_numpy(array.dtype.numpy_dtype, na_value=filler)
        return Values(data, None if array.dtype.kind == "f" else array.isna())

    def levels(self, rows: RowChoice = None) -> Levels:
        array = self._at(rows)
        if isinstance(array, pd.Categorical):
            return Levels(array.codes.astype(np.int32), array.categories.to_numpy())
        if len(array) <= _FEW and self.kind is Kind.CATEGORICAL:
            return levels_of(np.asarray(array, object))
        codes, values = array.factorize()
        return Levels(codes.astype(np.int32), np.asarray(values))

    def gather(self, rows: np.ndarray, patch: Patch | None = None) -> Any:
        array = self._array.take(rows)
        if patch is not None:
            values = patch.values
            if self.kind is Kind.DATETIME:
                values = pd.array(values).tz_localize("UTC").tz_convert(array.tz)
            array[patch.positions] = values
        return array


def pandas_column(series: pd.Series) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return array_column(series.to_numpy())
    if isinstance(dtype, pd.SparseDtype):
        return _SparseColumn(series.array)
    if isinstance(dtype, pd.ArrowDtype):
        return ArrowColumn(pa.array(series.array), wrap=pd.arrays.ArrowExtensionArray)
    return _ExtensionColumn(series.array)


class PandasTable(Table):
    def __init__(self, frame: pd.DataFrame) -> None:
        self.data, self.names = frame, frame.columns.tolist()
        self.n_rows, self.n_columns = frame.shape

    @cached_property
    def matrix(self) -> Any:
        if self.n_rows > _SHORT:
            return None
        dtypes = set(self.data.dtypes.to_numpy())
        return self.data.to_numpy() if len(dtypes) == 1 and is_plain(dtypes.pop()) else None

    @cached_property
    def columns(self) -> Sequence[Column]:
        return [pandas_column(series) for _, series in self.data.items()]

    def take(self, rows: np.ndarray) -> pd.DataFrame:
        try:
            return self.data.take(rows)
        except NotImplementedError:  # Arrow cannot take rows of its view types.
            taken = self.assemble([column.gather(rows) for column in self.columns])
            return taken.set_axis(self.data.index.take(rows))

    def select(self, positions: list[int]) -> pd.DataFrame:
        return self.data.iloc[:, positions]

    def assemble(self, columns: Sequence[Any]) -> pd.DataFrame:
        # pandas would read a bare array of objects as strings or dates.
        cells = [
            pd.Series(column, dtype=object, copy=False) if column.dtype == object else column
            for column in columns
        ]
        # Copying joins the columns; pandas warns at each insertion into over 100 loose ones.
        frame = pd.DataFrame(dict(enumerate(cells)), copy=len(cells) > 90)
        frame.columns = self.data.columns
        return frame

    def with_columns(self, changed: Mapping[int, pl.Series]) -> pd.DataFrame:
        frame = self.data.copy(deep=False)
        for at, cells in changed.items():
            frame.isetitem(at, cells.to_numpy())
        return frame

    def from_matrix(self, matrix: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(matrix, columns=self.data.columns, copy=False)

    def from_array(self, array: np.ndarray) -> pd.DataFrame:
        frame = pd.DataFrame(array).astype(dict(enumerate(self.data.dtypes)))
        return frame.set_axis(self.data.columns, axis=1)


def relabel(index: pd.Index, rows: np.ndarray, added: np.ndarray) -> pd.Index:
    """The labels of `rows`, with unused ones in the places marked `added`."""
    count = int(np.count_nonzero(added))
    if not count:
        return index.take(rows)
    if isinstance(index, pd.MultiIndex):
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        rest = [level.take(rows) for level in levels[1:]]
        return pd.MultiIndex.from_arrays([relabel(levels[0], rows, added), *rest])
    if index.dtype.kind in "iu" and not index.hasnans and index.max() < 2**62:
        labels = index.to_numpy(np.int64).take(rows)
        start = int(index.max()) + 1
        labels[added] = np.arange(start, start + count)
        return pd.Index(labels, name=index.name, copy=False)
    labels = index.to_numpy(object).take(rows)
    taken = set(index.to_numpy(object))
    fresh = (f"synthetic_{number}" for number in range(count + len(taken)))
    labels[added] = np.fromiter((label for label in fresh if label not in taken), object, count)
    dtype = index.dtype if isinstance(index.dtype, pd.StringDtype) else object
    return pd.Index(labels, name=index.name, dtype=dtype)
