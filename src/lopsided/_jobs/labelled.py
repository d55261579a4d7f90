"""A file split into features and labels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lopsided._data import Labels, Table
from lopsided._data.dataset import Dataset, build_dataset
from lopsided.exceptions import InputError
from lopsided.files import TableFile
from lopsided.files._blocked import labels_of, table_of


@dataclass(frozen=True)
class LabelledFile:
    """`columns` are the file's but the dropped ones, and `examples` holds a cell of each class."""

    file: TableFile
    columns: list[str]
    labels: Labels
    examples: pl.Series
    positive: list[Hashable]
    keep: list[str]

    @property
    def target(self) -> str:
        return self.examples.name

    @property
    def features(self) -> list[str]:
        return [name for name in self.columns if name != self.target]

    @cached_property
    def X(self) -> Table:
        return table_of(self.file, self.features)

    def dataset(self, seed: int, **roles: object) -> Dataset:
        """Dropped columns stay in it, as they may still tell costs, subjects or the time."""
        names = [name for name in self.file.frame.columns if name != self.target]
        drop = [name for name in names if name not in self.features]
        options = {"positive": self.positive or None, "drop": drop, "keep": self.keep} | roles
        X = table_of(self.file, names) if drop else self.X
        return build_dataset(X, self.labels, self.file.schema, random_state=seed, **options)

    def column(self, name: str) -> str:
        """The feature that an option names."""
        found = self.file.column(name)
        if found == self.target:
            raise InputError(f"Column {found!r} is the target, so it can play no other part.")
        return found


def with_labels(
    file: TableFile, drop: Sequence[str], keep: Sequence[str], positive: Sequence[str]
) -> LabelledFile:
    assert file.target is not None
    dropped = {column for given in drop for column in columns_in(given, file)}
    kept = [column for given in keep for column in columns_in(given, file)]
    if file.target in (*dropped, *kept):
        raise InputError(f"Column {file.target!r} is the target, so it can play no other part.")
    for name in dropped.intersection(kept):
        raise InputError(f"Column {name!r} is in both `drop` and `keep`.")
    columns = [name for name in file.frame.columns if name not in dropped]
    if len(columns) < 2:
        raise InputError(f"There is no column beside the target, {file.target!r}.")
    try:
        labels, examples = labels_of(file)
    except InputError as error:
        raise InputError(f"Column {file.target!r}: {error}") from None
    if labels.seldom_repeat:
        raise InputError(
            f"Column {file.target!r} has {len(labels.classes):,} different values in "
            f"{len(labels):,} rows, so it does not hold classes. Check `target`."
        )
    chosen = [labels.label(code) for given in positive for code in _classes_in(given, labels)]
    return LabelledFile(file, columns, labels, examples, chosen, kept)


def columns_in(given: str, file: TableFile) -> list[str]:
    """One column, or a list of them with commas between."""
    try:
        return [file.column(given)]
    except InputError:
        return [file.column(name) for name in given.split(",")]


def _classes_in(given: str, labels: Labels) -> list[int]:
    try:
        return [labels.find(given)]
    except InputError:
        return [labels.find(each) for each in given.split(",")]


def with_new_columns(frame: pl.DataFrame, new: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Both side by side, with notes on any new column renamed to spare one of the user's."""
    taken, notes, columns = {name.lower() for name in frame.columns}, [], []
    for column in new:
        name, copy = column.name, 1
        while name.lower() in taken:
            copy += 1
            name = f"{column.name}_{copy}"
        if copy > 1:
            notes.append(f"The file has a column {column.name!r}, so the new one is {name!r}.")
        taken.add(name.lower())
        columns.append(column.alias(name))
    return frame.hstack(columns), notes
