"""A table with its labels, and all that is decided about them once for every later step."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lopsided._data.base import Column, Kind, Table
from lopsided._data.containers import as_column, is_dask, take_rows
from lopsided._data.labels import Labels
from lopsided._data.names import Lookup, loose_key
from lopsided._data.profile import ColumnProfile, profile_columns
from lopsided._data.schema import DateType, NumberType, Schema
from lopsided._data.schema.schema import read_figures
from lopsided._data.sources import Labelled, Sampled, hold_sample, labelled_part
from lopsided._data.text_columns import with_figures_read
from lopsided._runtime.messages import counted, quoted
from lopsided.exceptions import InputError

_REASONS = {
    "dropped": "it was dropped",
    "group": "it names the groups, and new rows will come from other groups",
    "time": "it orders the folds, and new rows will be later than all of these",
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """`source` and `source_labels` have every row that was given, and `columns` a role for each.

    `labelled` leaves out the rows without a label, and `sample` is what is held of those: all, or
    of a large table every rare row and a weighted part of the rest. `positive` is a class's code.
    `groups` and `time` are as the user gave them, and `known` is the schema of the table's file.
    """

    source: Table
    source_labels: Labels
    positive: int
    columns: tuple[ColumnProfile, ...]
    seed: int
    groups: Any = None
    time: Any = None
    known: Schema = field(default_factory=Schema)

    @cached_property
    def labelled(self) -> Labelled:
        return labelled_part(self.source, self.source_labels)

    @cached_property
    def sample(self) -> Sampled:
        return hold_sample(self.labelled.table, self.labelled.labels, self.seed)

    @property
    def labels(self) -> Labels:
        """Those of the sample."""
        return self.sample.labels

    @property
    def positive_label(self) -> Hashable:
        return self.source_labels.label(self.positive)

    @property
    def class_weight(self) -> np.ndarray | None:
        """For each class, the rows that one row stands for; None unless rows were sampled."""
        return None if self.sample.is_whole else self.sample.weights

    @cached_property
    def features(self) -> list[int]:
        """The positions of the columns that are learned from."""
        return [at for at, column in enumerate(self.columns) if not column.left_out]

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each column, also for those of the file that were never read."""
        given = {column.name: column.reason for column in self.columns}
        names = [name for name in self.known.columns if name != self.known.target] or given
        reasons = {name: given.get(name, _REASONS["dropped"]) for name in names}
        return {name: reason for name, reason in reasons.items() if reason}

    @cached_property
    def schema(self) -> Schema:
        """That of the features."""
        names = Lookup([column.name for column in self.columns])
        positions = [names.find(self.columns[at].name, "column") for at in self.features]
        return self.known.for_model(self.sample.table, positions)

    @property
    def kinds(self) -> list[Kind]:
        return [each.kind for each in self.schema.types.values()]

    @cached_property
    def values(self) -> np.ndarray:
        """The sample's features, as `Schema.read` gives them."""
        table = self.sample.table
        return self.schema.read(table.by_name(self.features), table.n_rows)[0]

    def column(self, given: Any, option: str) -> Column:
        """The sample's cells of a column that is named, or given as a value for each input row."""
        table, size = self.sample.table, self.source.n_rows
        if isinstance(given, str):
            return table.columns[table.positions_of(given)[0]]
        if is_dask(given):
            raise InputError(f"Make `{option}` a column of the Dask frame, and give its name.")
        if not hasattr(given, "__len__") or len(getattr(given, "shape", (0,))) != 1:
            raise InputError(f"`{option}` must be a column's name, or hold one value for each row.")
        if len(given) != size:
            raise InputError(f"`{option}` has {len(given):,} values for {size:,} rows.")
        rows = self.labelled.in_source(self.sample.rows)
        return as_column(given if len(rows) == size else take_rows(given, rows))

    @cached_property
    def group_codes(self) -> np.ndarray | None:
        """A number for each row's group. A row without a group is one of its own."""
        if self.groups is None:
            return None
        codes, values = self.column(self.groups, "groups").levels()
        keys, codes = _sorted_levels(codes, values)
        return np.where(codes < 0, len(keys) + np.arange(len(codes)), codes)

    @cached_property
    def times(self) -> np.ndarray | None:
        if self.time is None:
            return None
        column = self.column(self.time, "time")
        is_dated = column.kind in (Kind.CATEGORICAL, Kind.DATETIME)
        times = read_figures(column, "time", DateType() if is_dated else NumberType())
        if blanks := np.count_nonzero(np.isnan(times)):
            raise InputError(f"The time is blank in {counted(int(blanks))}. Fill or drop them.")
        return times


def _sorted_levels(codes: np.ndarray, values: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The same numbering in every container, with -1 for blanks."""
    spelled = [loose_key(value) for value in values]
    keys = sorted(set(spelled) - {""})
    places = {key: place for place, key in enumerate(keys)}
    return keys, np.array([*(places.get(each, -1) for each in spelled), -1])[codes]


def build_dataset(
    table: Table,
    labels: Labels,
    *,
    positive: Hashable | None = None,
    drop: Iterable[str | int] | str | None = None,
    keep: Iterable[str | int] | str | None = None,
    groups: Any = None,
    time: Any = None,
    random_state: int | np.random.RandomState | None = 0,
    known: Schema | None = None,
) -> Dataset:
    """`keep` forces in columns that would be left out. `known` is the schema of the file."""
    table, known = with_figures_read(table, known or Schema())
    dropped, kept = (set(table.positions_of(each)) for each in (drop, keep))
    for at in dropped & kept:
        raise InputError(f"Column {quoted(table.name_of(at))} is in both `drop` and `keep`.")
    roles = dict.fromkeys(dropped, "dropped")
    for role, given in (("group", groups), ("time", time)):
        roles |= dict.fromkeys(table.positions_of(given) if isinstance(given, str) else (), role)
    columns = profile_columns(table)
    for at, role in roles.items():
        columns[at] = replace(columns[at], role=role, reason=_REASONS[role])
    for at in kept:
        columns[at] = ColumnProfile(columns[at].name, table.kinds[at].value, columns[at].missing)
    _check_some_left(columns)
    if not isinstance(random_state, int | np.integer):
        random_state = (random_state or np.random.RandomState()).randint(2**31)
    code = int(labels.rarest_first[0]) if positive is None else labels.find(positive)
    return Dataset(table, labels, code, tuple(columns), int(random_state), groups, time, known)


def _check_some_left(columns: Sequence[ColumnProfile]) -> None:
    if all(column.left_out for column in columns):
        raise InputError(
            f"No column is left to learn from: {quoted(columns[0].name)} is left out as "
            f"{columns[0].reason}. `keep` forces a column in."
        )
