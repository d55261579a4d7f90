"""Types of the arguments that many packages take. Importing them loads only NumPy."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
lazy import dask.array as da
lazy import dask.dataframe as dd
lazy import pandas as pd
lazy import polars as pl
lazy import pyarrow as pa
lazy from scipy import sparse
lazy from sklearn.base import BaseEstimator

type Label = Hashable  # A class, as it is written in y.
type Seed = int | np.integer | np.random.RandomState | None
type Columns = str | int | Iterable[Hashable]  # Names, numbers or a mask.

# The keys are labels. A mapping's key type is invariant, so `Label` would refuse a dict[str, int].
type ClassCounts = Mapping[Any, int]

type SamplingStrategy = float | str | ClassCounts | Sequence[Label] | Callable[..., ClassCounts]
type NeighborsLike = int | BaseEstimator  # A count, or an estimator with `kneighbors`.
type Matrix = np.ndarray | sparse.sparray | sparse.spmatrix
type Frame = pd.DataFrame | pl.DataFrame | pa.Table | dd.DataFrame
type Series = pd.Series | pl.Series | pa.Array | pa.ChunkedArray | dd.Series
type TableLike = Matrix | Frame | da.Array | Sequence[Sequence[object] | np.ndarray]
# One value for each row. Labels may also be a frame of one column, or one-hot.
type VectorLike = np.ndarray | Series | Frame | da.Array | Sequence[object]
