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


def hold_sample(table: Table, labels: Labels, seed: int, most_rows: int | None = None) -> Sampled:
    """Every row, or of a large table a random part of the large classes."""
    counts, is_blocked = labels.counts, isinstance(table, BlockedTable)
    sizes, largest = counts.copy(), int(counts.argmax())
    if isinstance(table, BlockedTable) and table.n_rows * table.row_bytes > held_bytes():
        room = min(_MOST_SAMPLED, int(held_bytes() / 4 / table.row_bytes))
        sizes[largest] = min(counts[largest], max(room, table.n_rows - counts[largest] + 1))
    if most_rows is not None and sizes.sum() > most_rows:
        sizes = np.minimum(sizes, int(class_quota(counts, most_rows)))
    if not is_blocked and (sizes == counts).all():
        return Sampled(table, labels, np.arange(table.n_rows), np.ones(len(counts)))
    kept, random = np.append(sizes == counts, False)[labels.codes], np.random.default_rng(seed)
    for code in np.flatnonzero(sizes < counts):
        drawn = random.choice(counts[code], sizes[code], replace=False)
        # The i-th row of a class lies past as many other rows as precede it.
        others = np.flatnonzero(labels.codes != code)
        kept[drawn + (others - np.arange(len(others))).searchsorted(drawn, "right")] = True
    rows = np.flatnonzero(kept)
    if isinstance(table, BlockedTable):
        table.check_holds(len(rows))
        table.hold(rows)
    held = Labels(labels.codes[rows].astype(np.int32), labels.classes)
    return Sampled(as_table(table.take(rows)), held, rows, counts / sizes)


def class_quota(counts: np.ndarray, total: int) -> float:
    """The one limit on every class's rows under which they add up to `total`."""
    rising = np.sort(counts)
    return float(np.max((total - (rising.cumsum() - rising)) / np.arange(len(counts), 0, -1)))


def quota_rows(codes: np.ndarray, most_rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """About `most_rows` rows or fewer, and each row's chance, when all classes have one quota."""
    counts = np.bincount(codes, minlength=1)
    chances = np.minimum(class_quota(counts, most_rows) / np.maximum(counts, 1), 1)[codes]
    return np.flatnonzero(np.random.default_rng(seed).random(len(codes)) < chances), chances
