"""Recognise the caller's container."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
lazy import polars as pl

from lopsided._data.arrays import ArrayTable, SparseTable, StackTable, array_column, is_blank
from lopsided._data.base import Column, Table
from lopsided._runtime.libraries import is_from, is_sparse
from lopsided.exceptions import InputError
lazy from lopsided._data.arrow_tables import ArrowColumn, ArrowTable
lazy from lopsided._data.pandas_frames import PandasTable, pandas_column
lazy from lopsided._data.polars_frames import PolarsColumn, PolarsTable


def is_frame(data: Any) -> bool:
    return (
        is_from(data, "pandas", "DataFrame")
        or is_from(data, "polars", "DataFrame")
        or is_from(data, "pyarrow", "Table", "RecordBatch")
    )


def is_dask(data: Any) -> bool:
    return type(data).__module__.partition(".")[0] in ("dask", "dask_expr")


def refuse_dask(data: Any) -> None:
    """NumPy and scikit-learn would collect it without a word."""
    if is_dask(data):
        raise InputError(
            "This needs a table in memory, not a Dask collection. Pass `X.compute()` if that "
            "fits, or work on each partition with `map_partitions`."
        )


def as_array(data: Any) -> np.ndarray:
    array = np.asarray(data)
    # NumPy would turn the numbers in a mixed list into text.
    mixed = isinstance(data, list | tuple) and array.dtype.kind in "US"
    return np.asarray(data, dtype=object) if mixed else array


def _recognise(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    refuse_dask(data)
    if is_from(data, "pandas", "DataFrame"):
        return PandasTable(data)
    if is_from(data, "polars", "DataFrame"):
        return PolarsTable(data)
    if is_from(data, "pyarrow", "Table", "RecordBatch"):
        return ArrowTable(data)
    if is_from(data, "polars", "LazyFrame"):
        raise InputError("A polars LazyFrame must be collected first: pass `X.collect()`.")
    first = next(iter(data), None) if isinstance(data, list | tuple) else data
    if isinstance(first, Mapping) and not is_sparse(first):
        return _recognise(_from_dicts(data))
    matrix = data if is_sparse(data) else as_array(data)
    if matrix.ndim != 2:
        raise InputError(
            f"X must have rows and columns, but it has {matrix.ndim} dimension(s). "
            "Reshape your data; a single column becomes `X.reshape(-1, 1)`."
        )
    if matrix.dtype.kind == "c":
        raise InputError("Complex data not supported: give the two parts as separate columns.")
    if is_sparse(matrix):
        return SparseTable(matrix)
    return ArrayTable(matrix, as_list=isinstance(data, list))


def flattened(data: Any) -> Any:
    """An array of over two dimensions as a table; anything else as it is."""
    if is_dask(data) or isinstance(data, Table):
        return data
    is_listed = isinstance(data, list | tuple) and len(data) > 0
    depth = getattr(data, "ndim", 0)
    if is_listed and isinstance(data[0], list | np.ndarray):
        depth = 1 + np.array(data[0], object).ndim
    if depth > 2 and not is_sparse(data):
        return StackTable(as_array(data), as_list=is_listed and isinstance(data[0], list))
    return data


def _from_dicts(data: Any) -> Any:
    """From one row as a dict, a list of such rows, or a dict of columns."""

    if isinstance(data, Mapping) and all(np.ndim(cells) for cells in data.values()):
        columns = {name: list(cells) for name, cells in data.items()}
    else:
        rows = [data] if isinstance(data, Mapping) else data
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: [row.get(name) for row in rows] for name in names}
    if len({len(cells) for cells in columns.values()}) > 1:
        raise InputError("The columns of X differ in length.")
    return pl.DataFrame(
        pl.Series(str(name), [None if is_blank(each) else each for each in cells], strict=False)
        for name, cells in columns.items()
    )


def as_table(data: Any) -> Table:
    """NumPy, lists, dicts, SciPy sparse, pandas, polars or Arrow as a table, seldom with a copy."""
    table = _recognise(data)
    if not table.n_rows:
        raise InputError("The table has no rows.")
    if not table.n_columns:
        raise InputError(
            f"The table has 0 feature(s) (shape=({table.n_rows}, 0)) while a minimum of 1 is "
            "required."
        )
    return table


def frame_of(data: Any, *, in_pandas: bool) -> Any:
    """From a dict of columns or a list of rows. Only a caller who gave pandas gets it back."""
    if in_pandas:
        return sys.modules["pandas"].DataFrame(data)

    return pl.DataFrame(data, infer_schema_length=None)


def as_column(data: Any) -> Column:
    """A vector of any library as a column."""
    if is_from(data, "pandas", "Series", "Index", "Categorical"):
        pandas = sys.modules["pandas"]
        return pandas_column(data if isinstance(data, pandas.Series) else pandas.Series(data))
    if is_from(data, "polars", "Series"):
        return PolarsColumn(data)
    if is_from(data, "pyarrow", "Array", "ChunkedArray"):
        return ArrowColumn(data)
    return array_column(as_array(data))


def take_rows(data: Any, rows: np.ndarray) -> Any:
    """These rows of a table or a vector, in the same kind of container."""
    rows = np.asarray(rows)
    if isinstance(data, list | tuple):
        return [data[row] for row in rows.tolist()]
    if is_from(data, "pandas", "Series", "Index", "Categorical"):
        return data.take(rows)
    if is_from(data, "polars", "Series") or is_from(data, "pyarrow", "Array", "ChunkedArray"):
        return as_column(data).gather(rows)
    if is_frame(data) or is_sparse(data):
        return _recognise(data).take(rows)
    array = np.asarray(data)
    return array.take(rows) if array.ndim == 1 else array[rows]
