"""A table and its labels, whether they are in memory or in blocks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lopsided._data.base import Table
from lopsided._data.blocked import BlockedTable, only
from lopsided._data.containers import as_table, take_rows
from lopsided._data.labels import Labels, label_levels, read_labels
from lopsided._data.view import first_seen_codes
from lopsided._runtime.memory import held_bytes
from lopsided.exceptions import InputError

_MOST_LABELS = 10_000
_EVEN_SAMPLE = 20_000
_MOST_SAMPLED = 200_000


class Labelled(NamedTuple):
    """The rows that have a label, and their numbers unless they are all the rows."""

    table: Table
    labels: Labels
    rows: np.ndarray | None

    def in_source(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.rows is None else self.rows[rows]


def labelled_part(table: Table, labels: Labels) -> Labelled:
    if labels.counts.sum() == len(labels):
        return Labelled(table, labels, None)
    labelled = labels.codes >= 0
    return Labelled(only(table, labelled), labels.take(labelled), np.flatnonzero(labelled))


def condense_labels(y: Any) -> tuple[np.ndarray, Any]:
    """A block's labels as one example of each value, and each row's place among those."""
    places = first_seen_codes(label_levels(y).codes)
    count = int(places.max()) + 1
    _check_few(count)
    rows = np.empty(count, np.int64)
    rows[places] = np.arange(len(places))
    return places.astype(np.min_scalar_type(count)), take_rows(y, rows)


def join_labels(
    condensed: Iterable[tuple[np.ndarray, Any]], join: Callable[[Sequence[Any]], Any]
) -> tuple[Labels, Any]:
    """The labels of all blocks, in a byte a row if that will do, and an example of each class."""
    places, examples = zip(*condensed, strict=True)
    joined = join(examples)
    known = read_labels(joined, allow_blank=True)
    _check_few(len(known.classes))
    small = known.codes.astype(np.int8 if len(known.classes) < 127 else np.int16)
    lookups = np.split(small, np.cumsum([len(each) for each in examples])[:-1])
    codes = np.concatenate([lookup[each] for lookup, each in zip(lookups, places, strict=True)])
    return Labels(codes, known.classes), take_rows(joined, known.firsts)


def _check_few(count: int) -> None:
    if count > _MOST_LABELS:
        raise InputError(
            f"The target has over {_MOST_LABELS:,} different values, so it does not hold classes."
        )


def even_sample(rows: np.ndarray) -> np.ndarray:
    """Enough of some rows to measure a column's centre and spread."""
    if len(rows) <= _EVEN_SAMPLE:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), _EVEN_SAMPLE, replace=False))]


class Sampled(NamedTuple):
    """Some `rows` of a table, in memory. One of a class stands for `weights[code]` rows."""

    table: Table
    labels: Labels
    rows: np.ndarray
    weights: np.ndarray

    @property
    def is_whole(self) -> bool:
        return bool((self.weights == 1).all())


def hold_sample(table: Table, labels: Labels, seed: int) -> Sampled:
    """Every row, or of a large table in blocks, all but a random part of the largest class."""
    weights = np.ones(len(labels.classes))
    if not isinstance(table, BlockedTable):
        return Sampled(table, labels, np.arange(table.n_rows), weights)
    largest, count = int(labels.counts.argmax()), int(labels.counts.max())
    if table.n_rows * table.row_bytes <= held_bytes():
        rows = np.arange(table.n_rows)
    else:
        room = min(_MOST_SAMPLED, int(held_bytes() / 4 / table.row_bytes))
        size = min(count, max(room, table.n_rows - count + 1))
        table.check_holds(table.n_rows - count + size)
        kept = labels.codes != largest
        drawn = np.random.default_rng(seed).choice(count, size, replace=False)
        # The i-th row of the largest class lies past as many other rows as precede it.
        others = np.flatnonzero(kept)
        kept[drawn + (others - np.arange(len(others))).searchsorted(drawn, "right")] = True
        rows, weights[largest] = np.flatnonzero(kept), count / size
    table.hold(rows)
    held = Labels(labels.codes[rows].astype(np.int32), labels.classes)
    return Sampled(as_table(table.take(rows)), held, rows, weights)
