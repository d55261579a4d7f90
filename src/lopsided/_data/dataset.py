"""A table with its labels, and all that is decided about them once for every later step."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from lopsided._data.base import Column, Kind, Table
from lopsided._data.blocked import only
from lopsided._data.containers import as_column, as_table, is_dask, take_rows
from lopsided._data.groups import group_codes
from lopsided._data.labels import Labels
from lopsided._data.names import Lookup
from lopsided._data.profile import ColumnProfile, profile_columns
from lopsided._data.roles import REASONS, Roles, is_off, weight_column
from lopsided._data.schema import DateType, NumberType, Schema
from lopsided._data.schema.schema import read_figures
from lopsided._data.sources import Labelled, Sampled, hold_sample, labelled_part
from lopsided._data.text_columns import with_figures_read
from lopsided._data.wide import EMBEDDING, SPARSE, TEXT, Wide, dense_part, fingerprints, read_wide
from lopsided._runtime.messages import counted, quoted
from lopsided._runtime.typing import Label
from lopsided.exceptions import InputError


class SetAside(NamedTuple):
    """Rows that have a label but are not used. `reason` is a whole sentence."""

    rows: int
    reason: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """`source` and `source_labels` have every row that was given, and `columns` a role for each.

    `labelled` leaves out the rows without a label and those `set_aside`. `sample` is what is held
    of it: all, or of a large table a weighted part, of `most_rows` if that is given. `positive` is
    a class's code, `roles` are the user's options, and `known` is the schema of the table's file.
    `tilt` is a further weight for each row of the sample. A command that shows no table of rows
    turns off `lists_rows`, which spares the diagnosis of a large table most of its search.
    """

    source: Table
    source_labels: Labels
    positive: int
    columns: tuple[ColumnProfile, ...]
    seed: int
    roles: Roles
    known: Schema
    set_aside: tuple[SetAside, ...] = ()
    most_rows: int | None = None
    tilt: np.ndarray | None = None
    lists_rows: bool = True

    @cached_property
    def labelled(self) -> Labelled:
        return labelled_part(self.source, self.source_labels)

    @cached_property
    def sample(self) -> Sampled:
        return hold_sample(self.labelled.table, self.labelled.labels, self.seed, self.most_rows)

    @property
    def labels(self) -> Labels:
        """Those of the sample."""
        return self.sample.labels

    @property
    def rows(self) -> np.ndarray:
        """The sample's rows, as numbered in the source."""
        return self.labelled.in_source(self.sample.rows)

    @property
    def positive_label(self) -> Label:
        return self.source_labels.label(self.positive)

    @property
    def n_unlabelled(self) -> int:
        aside = sum(each.rows for each in self.set_aside)
        return self.source.n_rows - len(self.labelled.labels) - aside

    @cached_property
    def features(self) -> list[int]:
        """The positions of the columns that are learned from one by one."""
        return dense_part(self.source, self.with_role("feature"))

    def with_role(self, *roles: str) -> list[int]:
        return [at for at, column in enumerate(self.columns) if column.role in roles]

    @cached_property
    def wide(self) -> dict[Wide, Any]:
        """The sample's other inputs to a model, as `read_wide` gives them."""
        table = self.sample.table
        found = {
            (each := Wide(self.columns[at].name, self.columns[at].role)): read_wide(
                each, table.columns[at]
            )
            for at in self.with_role(TEXT, EMBEDDING)
        }
        if len(usable := self.with_role("feature")) > len(self.features):
            whole = read_wide(Wide("", SPARSE), table)
            whole.data[~np.isin(whole.indices, usable)] = 0
            whole.eliminate_zeros()
            found[Wide("", SPARSE)] = whole
        return found

    @cached_property
    def identities(self) -> np.ndarray:
        """`values`, and a number for each wide input, so that only copies are equal in all."""
        sums = list(map(fingerprints, self.wide.values()))
        return np.column_stack([self.values, *sums]) if sums else self.values

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that no model uses, and why."""
        used = ("feature", TEXT, EMBEDDING)
        return {each.name: each.reason for each in self.columns if each.role not in used}

    @cached_property
    def kept(self) -> set[int]:
        return set(self.source.positions_of(self.roles.keep))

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

    @property
    def embeddings(self) -> list[int]:
        """The columns in use whose cells are vectors, and not vectors written as text."""
        return [at for at in self.source.vector_columns if self.columns[at].role == EMBEDDING]

    def column(self, given: Any, option: str) -> Column:
        """The sample's cells of a column that is named, or given as a value for each input row."""
        table, size = self.sample.table, self.source.n_rows
        if isinstance(given, str):
            return table.columns[table.positions_of(given)[0]]
        if is_dask(given):
            raise InputError(f"Make `{option}` a column of the Dask frame, and give its name.")
        if not isinstance(given, Sized) and hasattr(given, "__array__"):
            given = np.asarray(given)
        if not isinstance(given, Sized) or len(getattr(given, "shape", (0,))) != 1:
            raise InputError(f"`{option}` must be a column's name, or hold one value for each row.")
        if len(given) != size:
            raise InputError(f"`{option}` has {len(given):,} values for {size:,} rows.")
        return as_column(given if table.n_rows == size else take_rows(given, self.rows))

    @cached_property
    def groups(self) -> np.ndarray | None:
        """The `group_codes` of the user's groups, if any."""
        given = self.roles.groups
        return (
            None if given is None or given is False else group_codes(self.column(given, "groups"))
        )

    @cached_property
    def times(self) -> np.ndarray | None:
        """The user's time of each row, if any."""
        given = self.roles.time
        return None if given is None or given is False else self.read_times(given)

    def read_times(self, given: Any) -> np.ndarray:
        column = self.column(given, "time")
        is_dated = column.kind in (Kind.CATEGORICAL, Kind.DATETIME)
        times = read_figures(column, "time", DateType() if is_dated else NumberType())
        if blanks := np.count_nonzero(np.isnan(times)):
            raise InputError(f"The time is blank in {counted(int(blanks))}. Fill or drop them.")
        return times

    @cached_property
    def weights(self) -> np.ndarray | None:
        """How many real cases each row of the sample stands for; None if they are all alike."""
        weights, given = self.sample.weights[self.labels.codes], self.roles.sample_weight
        weights = weights if self.tilt is None else weights * self.tilt
        if given is not None and given is not False:
            weights = weights * read_weights(self.column(given, "sample_weight"))
        return restored(weights, self.labels.codes == self.positive, self.roles.prevalence)

    def without_columns(self, roles: Mapping[int, tuple[str, str]]) -> Self:
        """`roles` gives a new role and its reason for some positions."""
        if not roles:
            return self
        columns = list(self.columns)
        for at, (role, reason) in roles.items():
            columns[at] = replace(columns[at], role=role, reason=reason)
        narrower = replace(self, columns=_checked(columns))
        vars(narrower).update(labelled=self.labelled, sample=self.sample)
        return narrower

    def tilted(self, tilt: np.ndarray) -> Self:
        other = replace(self, tilt=tilt)
        vars(other).update(labelled=self.labelled, sample=self.sample, values=self.values)
        return other

    def without_rows(self, rows: np.ndarray, reason: str) -> Self:
        """Set aside rows that are no real cases. They have no say in what the columns are."""
        aside = (*self.set_aside, SetAside(len(rows), reason))
        fewer = replace(self, source_labels=self.source_labels.without(rows), set_aside=aside)
        kept = only(self.source, fewer.source_labels.codes >= 0)
        found = _decide(kept, fewer.source_labels, self.roles, self.seed, self.known)
        return replace(fewer, positive=found.positive, columns=found.columns, roles=found.roles)

    def subset(self, rows: np.ndarray | None = None) -> Dataset:
        """The sample, or some of the labelled rows, as if that were the whole table."""
        table, labels = self.sample.table, self.labels
        if rows is not None:
            table = as_table(self.labelled.table.take(rows))
            labels = self.labelled.labels.take(rows)
        return Dataset(table, labels, self.positive, self.columns, self.seed, Roles(), self.known)


def read_weights(column: Column) -> np.ndarray:
    weights = read_figures(column, "sample_weight", NumberType())
    if faults := np.count_nonzero(~(weights >= 0)):
        raise InputError(f"`sample_weight` is blank or negative in {counted(int(faults))}.")
    if not weights.any():
        raise InputError("`sample_weight` is zero in every row.")
    return np.maximum(weights, 1e-9 * weights.max())  # So that no class or fold weighs nothing.


def restored(
    weights: np.ndarray, is_positive: np.ndarray, prevalence: float | None
) -> np.ndarray | None:
    """Weights that give the positive class its real share; None if they are all alike.

    A row of the smaller side weighs 1 on average, as priors and penalties count in such rows.
    """
    if prevalence is not None and 0 < is_positive.sum() < len(weights):
        odds = weights[is_positive].sum() / weights[~is_positive].sum()
        weights = np.where(is_positive, weights, weights * odds * (1 - prevalence) / prevalence)
    if not np.ptp(weights):
        return None
    is_fewer = 0 < is_positive.mean() <= 0.5 or is_positive.all()
    return weights / weights[is_positive if is_fewer else ~is_positive].mean()


def build_dataset(
    table: Table, labels: Labels, known: Schema | None = None, **options: Any
) -> Dataset:
    """`options` are the fields of `Roles`, and `known` is the schema of the table's file."""
    table, known = with_figures_read(table, known or Schema())
    roles = Roles(**options)
    switches: dict[str, Any] = {
        name: False
        for name in ("groups", "time", "sample_weight")
        if is_off(getattr(roles, name), table)
    }
    roles = replace(roles, **switches)
    if isinstance(roles.positive, list | tuple | set):
        codes = sorted({labels.find(each) for each in roles.positive})
        labels, positive = labels.merged(codes)
        roles = replace(roles, positive=positive, merged=tuple(roles.positive) if codes[1:] else ())
    seed = roles.random_state
    if not isinstance(seed, int | np.integer):
        seed = (seed or np.random.RandomState()).randint(2**31)
    return _decide(table, labels, roles, int(seed), known)


def _decide(table: Table, labels: Labels, roles: Roles, seed: int, known: Schema) -> Dataset:
    dropped, kept = (set(table.positions_of(each)) for each in (roles.drop, roles.keep))
    for at in dropped & kept:
        raise InputError(f"Column {quoted(table.name_of(at))} is in both `drop` and `keep`.")
    if roles.sample_weight is None:
        roles = replace(roles, sample_weight=weight_column(table, dropped | kept))
    special = dict.fromkeys(dropped, "dropped")
    for role, given in (
        ("group", roles.groups),
        ("time", roles.time),
        ("weight", roles.sample_weight),
    ):
        special |= dict.fromkeys(table.positions_of(given) if isinstance(given, str) else (), role)
    columns = profile_columns(table)
    for at, role in special.items():
        columns[at] = replace(columns[at], role=role, reason=REASONS[role])
    for at in kept.difference(at for at, each in enumerate(columns) if each.role == EMBEDDING):
        columns[at] = ColumnProfile(columns[at].name, table.kinds[at].value, columns[at].missing)
    code = labels.rarest_first[0] if roles.positive is None else labels.find(roles.positive)
    return Dataset(table, labels, int(code), _checked(columns), seed, roles, known)


def _checked(columns: list[ColumnProfile]) -> tuple[ColumnProfile, ...]:
    if not any(column.role in ("feature", TEXT, EMBEDDING) for column in columns):
        raise InputError(
            f"No column is left to learn from: {quoted(columns[0].name)} is left out as "
            f"{columns[0].reason}. `keep` forces a column in."
        )
    return tuple(columns)
