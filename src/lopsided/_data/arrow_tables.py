"""Arrow tables, read through polars and gathered in Arrow so that every type survives."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from lopsided._data.base import Column, Kind, Patch, Table
from lopsided._data.polars_frames import PolarsColumn, PolarsTable, past_the_end

# Arrow cannot take rows of its view types.
_WITHOUT_VIEWS = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}


def take_cells(array: Any, rows: np.ndarray) -> Any:
    takable = _WITHOUT_VIEWS.get(str(array.type))
    return array.take(rows) if takable is None else array.cast(takable).take(rows).cast(array.type)


def _readable(array: Any) -> Any:
    """polars has no time zones such as +05:30, and no decimals of 256 bits."""
    kind = array.type
    if pa.types.is_timestamp(kind) and (kind.tz or "").startswith(("+", "-")):
        return array.cast(pa.timestamp(kind.unit, "UTC"))
    if not pa.types.is_decimal256(kind):
        return array
    return array.cast(
        pa.decimal128(kind.precision, kind.scale) if kind.precision <= 38 else pa.float64()
    )


class ArrowColumn(PolarsColumn):
    """`wrap` is applied to gathered columns, for pandas columns that Arrow backs."""

    def __init__(self, array: Any, wrap: Callable[[Any], Any] | None = None) -> None:
        super().__init__(pl.Series(_readable(array)))
        self._array, self._wrap = array, wrap
        if pa.types.is_dictionary(array.type):
            self.kind = Kind.CATEGORICAL

    @cached_property
    def plain(self) -> np.ndarray | None:
        plain = None if self._wrap else super().plain
        same = plain is not None and pa.from_numpy_dtype(plain.dtype) == self._array.type
        return plain if same else None

    def gather(self, rows: np.ndarray, patch: Patch | None = None) -> Any:
        array = self._array
        if patch is not None:
            computed = self.computed(patch.values).to_arrow().cast(array.type, safe=False)
            rows = past_the_end(rows, patch, len(array))
            array = pa.chunked_array([*getattr(array, "chunks", [array]), computed])
        gathered = take_cells(array, rows)
        return self._wrap(gathered) if self._wrap else gathered


class ArrowTable(Table):
    def __init__(self, table: pa.Table | pa.RecordBatch) -> None:
        self.data, self.names = table, table.schema.names
        self.n_rows, self.n_columns = table.num_rows, table.num_columns

    @cached_property
    def columns(self) -> Sequence[Column]:
        return [ArrowColumn(array) for array in self.data.columns]

    def take(self, rows: np.ndarray) -> Any:
        return self.assemble([take_cells(array, rows) for array in self.data.columns])

    def select(self, positions: list[int]) -> Any:
        return self.data.select(positions)

    def assemble(self, columns: Sequence[Any]) -> Any:
        if isinstance(self.data, pa.RecordBatch):
            columns = [
                column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
                for column in columns
            ]
        return type(self.data).from_arrays(list(columns), schema=self.data.schema)

    @property
    def _in_polars(self) -> PolarsTable:
        readable = [_readable(array) for array in self.data.columns]
        return PolarsTable(pl.DataFrame(pa.table(readable, names=self.names)))

    def with_columns(self, changed: Mapping[int, pl.Series]) -> pl.DataFrame:
        return self._in_polars.with_columns(changed)

    def to_array(self) -> np.ndarray:
        return self._in_polars.to_array()

    def from_array(self, array: np.ndarray) -> Any:
        frame = self._in_polars.from_array(array)
        return self.assemble(frame.to_arrow().cast(self.data.schema).columns)
