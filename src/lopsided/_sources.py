"""Open whatever the caller passed as a table and its labels, Dask collections too."""

from typing import Any

from lopsided._data import Labels, Table, as_table, read_labels
from lopsided._data.containers import is_dask
from lopsided._data.labels import check_labelled
lazy from lopsided._dask import open_collections
lazy from lopsided._data.dataset import Dataset, build_dataset


def read_source(X: object, y: object, *, allow_blank: bool = False) -> tuple[Table, Labels]:
    """Like `as_table` and `read_labels`, for those who can work on blocks."""
    if is_dask(X):
        X, y = open_collections(X, y)
    table = as_table(X)
    if not isinstance(y, Labels):
        return table, read_labels(y, table.n_rows, allow_blank=allow_blank)
    check_labelled(y, table.n_rows, allow_blank)
    return table, y


def as_dataset(X: object, y: object, **roles: Any) -> Dataset:
    """`roles` are the options of `build_dataset`. A dataset that is built already is passed on."""
    # Samplers come through this module too, and need not wait for polars.

    if isinstance(X, Dataset):
        return X
    return build_dataset(*read_source(X, y, allow_blank=True), **roles)
