"""The rows and columns that a comparison works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lopsided._data import Column, Kind, Labels, Table, as_column, as_table, read_labels
from lopsided._data.profile import profile_columns
from lopsided.comparison.result import LeftOut
from lopsided.exceptions import InputError
from lopsided.model.cells import (
    Cells,
    InputColumn,
    column_names,
    describe_columns,
    find_columns,
    read_categories,
    read_cells,
    read_numbers,
)
from lopsided.model.classifier import positive_code


@dataclass(frozen=True)
class Problem:
    """All but `whole` cover only the labelled rows, which are `rows` of `whole`."""

    whole: Table
    rows: np.ndarray
    table: Table
    labels: Labels
    positive: int
    features: list[InputColumn]
    cells: Cells
    groups: np.ndarray | None
    times: np.ndarray | None
    left_out: list[LeftOut]
    notes: list[str]


def read_problem(X: Any, y: Any, positive: Any, groups: Any, time: Any, drop: Any) -> Problem:
    table = whole = as_table(X)
    labels = read_labels(y, whole.n_rows, allow_blank=True)
    rows, notes = np.flatnonzero(labels.codes >= 0), []
    if blanks := whole.n_rows - len(rows):
        table, labels = as_table(whole.take(rows)), labels.take(rows)
        notes.append(f"{blanks:,} row(s) with a blank label are left out.")
    if len(labels.classes) > max(20, len(rows) / 5):
        raise InputError(
            f"The target has {len(labels.classes):,} different values in {len(rows):,} rows. "
            "It must hold classes, not measurements or ids."
        )
    group_codes = None if groups is None else _groups(_column(groups, whole, "groups"))[rows]
    times = None if time is None else _times(_column(time, whole, "time"), rows)

    reasons = {each.name: each.reason for each in profile_columns(table) if each.left_out}
    reasons |= {table.name_of(at): "it was dropped" for at in table.positions_of(drop)}
    if isinstance(groups, str):
        reasons[groups] = "it names the groups, and new rows will come from other groups"
    if isinstance(time, str):
        reasons[time] = "it orders the folds, and new rows will be later than all of these"
    names = column_names(table)
    positions = find_columns(names, [name for name in names if name not in reasons])
    if not positions:
        name, reason = next(iter(reasons.items()))
        raise InputError(f"No column is left to learn from: {name!r} is left out as {reason}.")
    features = describe_columns(table, positions)
    return Problem(
        whole=whole,
        rows=rows,
        table=table,
        labels=labels,
        positive=positive_code(labels, positive),
        features=features,
        cells=read_cells(table, features, positions),
        groups=group_codes,
        times=times,
        left_out=[LeftOut(name, reasons[name]) for name in names if name in reasons],
        notes=notes,
    )


def _column(given: Any, table: Table, role: str) -> Column:
    if isinstance(given, str):
        return table.columns[table.positions_of(given)[0]]
    if not hasattr(given, "__len__") or len(getattr(given, "shape", (0,))) != 1:
        raise InputError(f"`{role}` must be a column's name, or hold one value for each row.")
    if len(given) != table.n_rows:
        raise InputError(f"`{role}` has {len(given):,} values for {table.n_rows:,} rows.")
    return as_column(given)


def _groups(column: Column) -> np.ndarray:
    """A number for each group. A row without a group is one of its own."""
    codes, keys = read_categories(column)
    return np.where(codes == keys.index(""), len(keys) + np.arange(len(codes)), codes)


def _times(column: Column, rows: np.ndarray) -> np.ndarray:
    kind = Kind.DATETIME if column.kind is Kind.CATEGORICAL else column.kind
    times = read_numbers(column, InputColumn("time", kind))[rows]
    if blanks := np.count_nonzero(np.isnan(times)):
        raise InputError(f"The time is blank in {blanks:,} row(s). Fill or drop them.")
    return times
