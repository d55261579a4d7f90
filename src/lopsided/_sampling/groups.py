"""The subject that each row belongs to, for the samplers that respect subjects."""

import numpy as np

from lopsided._data import BlockedTable, Table, as_column
from lopsided._data.containers import refuse_dask
from lopsided._data.groups import group_codes
from lopsided._data.view import first_seen_codes
from lopsided.exceptions import InputError


def read_groups(groups: object, table: Table) -> tuple[np.ndarray, list[int]]:
    """Codes from 0, and the column if `groups` names one. A blank row is a subject of its own."""
    refuse_dask(groups)
    named = table.positions_of(groups)[:1] if isinstance(groups, str) else []
    if named and isinstance(table, BlockedTable):
        raise InputError("For a table that is not in memory, give `groups` as an array.")
    codes = group_codes(table.columns[named[0]] if named else as_column(groups))
    if codes.shape != (table.n_rows,):
        raise InputError(f"`groups` has {len(codes):,} values, but X has {table.n_rows:,} rows.")
    return first_seen_codes(codes), named
