"""A file split into features and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from lopsided._data import Labels, read_labels
from lopsided._progress import step
from lopsided.exceptions import InputError
from lopsided.files import ReadOptions, TableFile, open_table


@dataclass(frozen=True)
class LabelledFile:
    """`frame` is the file's table without the dropped columns; `X` also lacks the target."""

    file: TableFile
    frame: pl.DataFrame
    X: pl.DataFrame
    y: pl.Series
    labels: Labels
    positive: Any

    def column(self, name: str | None) -> str | None:
        """The feature that an option names."""
        if name is None:
            return None
        found = self.file.column(name)
        if found == self.y.name:
            raise InputError(f"Column {found!r} is the target, so it can play no other part.")
        return found


def open_labelled(
    path: Path, target: str, options: ReadOptions, drop: Sequence[str], positive: str | None
) -> LabelledFile:
    with step("Reading the file"):
        file = open_table(path, target=target, options=options)
    assert file.target is not None
    dropped = {column for given in drop for column in _columns_in(given, file)}
    if file.target in dropped:
        raise InputError(f"Column {file.target!r} is the target, so it cannot be dropped.")
    frame = file.frame.select(each for each in file.frame if each.name not in dropped)
    if frame.width < 2:
        raise InputError(f"There is no column beside the target, {file.target!r}.")
    X = frame.clone()
    y = X.drop_in_place(file.target)
    try:
        labels = read_labels(y, allow_blank=True)
    except InputError as error:
        raise InputError(f"Column {file.target!r}: {error}") from None
    if labels.seldom_repeat:
        raise InputError(
            f"Column {file.target!r} has {len(labels.classes):,} different values in "
            f"{len(labels):,} rows, so it does not hold classes. Check --target."
        )
    return LabelledFile(
        file, frame, X, y, labels, None if positive is None else file.label(positive)
    )


def _columns_in(given: str, file: TableFile) -> list[str]:
    """One column, or a list of them with commas between."""
    try:
        return [file.column(given)]
    except InputError:
        return [file.column(name) for name in given.split(",")]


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
