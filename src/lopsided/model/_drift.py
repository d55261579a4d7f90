"""Warn where new rows differ from those that a model learned from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lopsided._data import Kind
from lopsided._data.schema import Misfits
from lopsided._data.sources import even_sample
from lopsided._runtime.messages import counted, quoted
from lopsided.model._encoding.columns import ColumnEncoder, quantiles

_TAIL = 0.005
_SHIFTED_SHARE, _STRAY_SHARE = 0.2, 0.05
_STUCK, _FEWEST_STUCK = 1e-9, 30  # The chance of so many equal cells, and their least count.
_MOST_WARNINGS = 10


class DriftWarning(UserWarning):
    """New rows hold categories, ranges, blanks or spellings that training did not.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=DriftWarning):
    ...     pass  # Work in here raises where it would have warned.
    """


def usual_ranges(values: np.ndarray) -> np.ndarray:
    """Two rows, between which lie 99% of each column's cells."""
    return quantiles(even_sample(values), [_TAIL, 1 - _TAIL])


def commonest_shares(values: np.ndarray) -> np.ndarray:
    """The share of each column's filled cells that hold its commonest value."""
    columns = (each[each == each] for each in even_sample(values).T)
    counts = (np.unique(each, return_counts=True)[1] for each in columns)
    return np.array([each.max() / each.sum() if len(each) else 1.0 for each in counts])


class Drift(NamedTuple):
    """Counts for each column, which add up over the blocks of a table."""

    rows: int
    odd: np.ndarray  # Three lines: blank cells, those outside the range, and those far outside.
    ends: np.ndarray  # Two lines: the least values, and the greatest.
    misfits: list[Misfits]

    def join(self, other: Drift) -> Drift:
        misfits = list(map(Misfits.join, self.misfits, other.misfits, strict=False))
        ends = np.fmin(self.ends[0], other.ends[0]), np.fmax(self.ends[1], other.ends[1])
        return Drift(self.rows + other.rows, self.odd + other.odd, np.array(ends), misfits)


def measure_drift(values: np.ndarray, misfits: list[Misfits], ranges: np.ndarray) -> Drift:
    (low, high), unread = ranges, np.array([each.cells for each in misfits], int)
    margin = np.where(high > low, 10 * (high - low), np.inf)
    outside, far = ((values < low - each) | (values > high + each) for each in (0, margin))
    odd = np.array([np.isnan(values).sum(axis=0) - unread, outside.sum(axis=0), far.sum(axis=0)])
    ends = np.array([np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)])
    return Drift(len(values), odd, ends, misfits)


def describe_drift(
    drift: Drift,
    kinds: dict[str, Kind],
    encoder: ColumnEncoder,
    ranges: np.ndarray,
    commonest: np.ndarray,
) -> list[str]:
    messages = [*_misfits(drift, kinds), *_shifted(drift, kinds, encoder, ranges, commonest)]
    if more := messages[_MOST_WARNINGS:]:
        messages[_MOST_WARNINGS:] = [f"{len(more)} more column(s) differ from training."]
    return messages


def _misfits(drift: Drift, kinds: dict[str, Kind]) -> Iterator[str]:
    for (name, kind), (count, examples) in zip(kinds.items(), drift.misfits, strict=True):
        what = "categories unseen in training" if kind is Kind.CATEGORICAL else "unreadable cells"
        if count:
            yield (
                f"The column {name!r} has {what} in {counted(count)}, such as "
                f"{', '.join(quoted(text) if text else 'a blank' for text in examples)}."
                + " They are scored as blank."
                * (kind is not Kind.CATEGORICAL)
            )


def _shifted(
    drift: Drift,
    kinds: dict[str, Kind],
    encoder: ColumnEncoder,
    ranges: np.ndarray,
    commonest: np.ndarray,
) -> Iterator[str]:
    rows, had_blanks, names = drift.rows, set(encoder.with_blanks.tolist()), list(kinds)
    for measure, at in enumerate(encoder.numbers):
        name, (blanks, outside, far), (low, high) = names[at], drift.odd[:, at], ranges[:, at]
        if measure not in had_blanks and blanks > _SHIFTED_SHARE * rows:
            yield (
                f"The column {name!r} is blank in {blanks:,} of {rows:,} row(s), and was filled in "
                "training. Its usual value stands in."
            )
        if kinds[name] != Kind.NUMERIC:  # New rows are expected to have later dates.
            continue
        # One row in a hundred is outside by chance, so a few rows must be far out to count.
        is_many = outside > max(_STRAY_SHARE * rows, 8 + 0.02 * rows)
        if is_many or (outside > _SHIFTED_SHARE * rows and (outside >= 4 or far)):
            yield (
                f"The column {name!r} has shifted: {outside:,} of {rows:,} row(s) lie outside its "
                f"usual range in training, {low:.6g} to {high:.6g}. Check its unit, and "
                "whether a code stands for a blank."
            )
        elif (
            drift.ends[0, at] == drift.ends[1, at]
            and commonest[at] ** (rows - blanks) < _STUCK
            and rows - blanks >= _FEWEST_STUCK
        ):
            yield (
                f"The column {name!r} is stuck: it holds {drift.ends[0, at]:.6g} in every row, and "
                "varied in training."
            )
