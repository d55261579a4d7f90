"""The rows and columns that a comparison works on."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lopsided._data import Column, Kind, Labels, Table, as_column, take_rows
from lopsided._data.containers import is_dask
from lopsided._data.profile import profile_columns
from lopsided._data.sources import hold_sample, labelled_part
from lopsided._sources import read_source
from lopsided.comparison.result import LeftOut
from lopsided.exceptions import InputError
from lopsided.model._cells import (
    Cells,
    InputColumn,
    column_names,
    describe_columns,
    find_columns,
    read_categories,
    read_cells,
    read_numbers,
)
from lopsided.model._classifier import positive_code

_MOST_CLASSES = 200


@dataclass(frozen=True)
class Problem:
    """It covers `rows` of the `input_size` given: the labelled ones, or a sample of those.

    A row of a class stands for `weights[code]` rows, and `counts` are those of the whole table.
    """

    input_size: int
    rows: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    table: Table
    labels: Labels
    positive: int
    features: list[InputColumn]
    cells: Cells
    groups: np.ndarray | None
    times: np.ndarray | None
    left_out: list[LeftOut]
    notes: list[str]

    @property
    def stands_for(self) -> np.ndarray | None:
        """The weights, if this is a sample."""
        return self.weights if (self.weights != 1).any() else None

    def column(self, given: Any, role: str) -> Column:
        return _column(given, self.table, self.rows, self.input_size, role)


def read_problem(
    X: Any, y: Any, positive: Any, groups: Any, time: Any, drop: Any, seed: int
) -> Problem:
    given, labels = read_source(X, y, allow_blank=True)
    # Every fold should be able to hold a row of the usual class.
    most = min(_MOST_CLASSES, max(20, int(labels.counts.sum()) // 5))
    labels.check_classes(most, "a comparison of these rows")
    whole, all_labels, labelled = labelled_part(given, labels)
    table, labels, rows, weights = hold_sample(whole, all_labels, seed)
    rows, notes = rows if labelled is None else labelled[rows], []
    if blanks := given.n_rows - whole.n_rows:
        notes.append(f"{blanks:,} row(s) with a blank label are left out.")
    if table.n_rows < whole.n_rows:
        code = int(weights.argmax())
        notes.append(
            f"The table is too large to hold, so this used every rare row and a random sample of "
            f"{labels.counts[code]:,} of the {all_labels.counts[code]:,} in class "
            f"{labels.label(code)!r}, each weighted {weights[code]:,.1f} times. Scores, "
            "probabilities and costs stand for the whole table."
        )
    column = partial(_column, table=table, rows=rows, input_size=given.n_rows)
    group_codes = None if groups is None else _groups(column(groups, role="groups"))
    times = None if time is None else _times(column(time, role="time"))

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
        input_size=given.n_rows,
        rows=rows,
        weights=weights,
        counts=all_labels.counts,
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


def _column(given: Any, table: Table, rows: np.ndarray, input_size: int, role: str) -> Column:
    """The cells at `rows` of a column that is named, or given as a value for each input row."""
    if isinstance(given, str):
        return table.columns[table.positions_of(given)[0]]
    if is_dask(given):
        raise InputError(f"Make `{role}` a column of the Dask frame, and give its name.")
    if not hasattr(given, "__len__") or len(getattr(given, "shape", (0,))) != 1:
        raise InputError(f"`{role}` must be a column's name, or hold one value for each row.")
    if len(given) != input_size:
        raise InputError(f"`{role}` has {len(given):,} values for {input_size:,} rows.")
    return as_column(given if len(rows) == input_size else take_rows(given, rows))


def _groups(column: Column) -> np.ndarray:
    """A number for each group. A row without a group is one of its own."""
    codes, keys = read_categories(column)
    return np.where(codes == keys.index(""), len(keys) + np.arange(len(codes)), codes)


def _times(column: Column) -> np.ndarray:
    kind = Kind.DATETIME if column.kind is Kind.CATEGORICAL else column.kind
    times = read_numbers(column, InputColumn("time", kind))
    if blanks := np.count_nonzero(np.isnan(times)):
        raise InputError(f"The time is blank in {blanks:,} row(s). Fill or drop them.")
    return times
