"""Open whatever the caller passed as a table and its labels, Dask collections too."""

from lopsided._data import Labels, Table, as_table, read_labels
from lopsided._data.containers import is_dask
from lopsided._data.labels import check_labelled


def read_source(X: object, y: object, *, allow_blank: bool = False) -> tuple[Table, Labels]:
    """Like `as_table` and `read_labels`, for those who can work on blocks."""
    if is_dask(X):
        from lopsided._dask import open_collections

        X, y = open_collections(X, y)
    table = as_table(X)
    if not isinstance(y, Labels):
        return table, read_labels(y, table.n_rows, allow_blank=allow_blank)
    check_labelled(y, table.n_rows, allow_blank)
    return table, y
