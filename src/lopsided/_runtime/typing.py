"""Types of the arguments that many packages take. Importing them loads only NumPy."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NewType, TypeAlias

import numpy as np

Label: TypeAlias = Hashable  # A class, as it is written in y.
Seed: TypeAlias = int | np.integer | np.random.RandomState | None
Columns: TypeAlias = str | int | Iterable[Hashable]  # Names, numbers or a mask.

# The keys are labels. A mapping's key type is invariant, so `Label` would refuse a dict[str, int].
ClassCounts: TypeAlias = Mapping[Any, int]

if TYPE_CHECKING:
    import dask.array as da
    import dask.dataframe as dd
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    from scipy import sparse
    from sklearn.base import BaseEstimator

    SamplingStrategy: TypeAlias = (
        float | str | ClassCounts | Sequence[Label] | Callable[..., ClassCounts]
    )
    NeighborsLike: TypeAlias = int | BaseEstimator  # A count, or an estimator with `kneighbors`.
    Matrix: TypeAlias = np.ndarray | sparse.sparray | sparse.spmatrix
    Frame: TypeAlias = pd.DataFrame | pl.DataFrame | pa.Table | dd.DataFrame
    Series: TypeAlias = pd.Series | pl.Series | pa.Array | pa.ChunkedArray | dd.Series
    TableLike: TypeAlias = Matrix | Frame | da.Array | Sequence[Sequence[object] | np.ndarray]
    # One value for each row. Labels may also be a frame of one column, or one-hot.
    VectorLike: TypeAlias = np.ndarray | Series | Frame | da.Array | Sequence[object]
else:
    # At run time these are names only, which `help` shows in place of the long unions.
    SamplingStrategy = NewType("SamplingStrategy", object)
    NeighborsLike = NewType("NeighborsLike", object)
    Matrix = NewType("Matrix", object)
    TableLike = NewType("TableLike", object)
    VectorLike = NewType("VectorLike", object)
