"""Warn where new rows differ from those that a model learned from."""

import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lopsided._data import Kind
from lopsided.model._cells import Cells, InputColumn
from lopsided.model._encoding import Encoder, even_sample, quantiles

_TAIL = 0.005
_SHIFTED_SHARE = 0.2
_MOST_WARNINGS = 10


class DriftWarning(UserWarning):
    """New rows hold categories, ranges or blanks that training did not."""


def usual_ranges(cells: Cells) -> np.ndarray:
    """Two rows, between which lie 99% of each column's cells."""
    return quantiles(even_sample(cells).values, [_TAIL, 1 - _TAIL])


class Drift(NamedTuple):
    """Counts for each column, which add up over the blocks of a table."""

    rows: int
    odd: np.ndarray  # Three lines: blank or unseen cells, those outside the range, and far outside.
    unseen: dict[int, list[str]]

    def join(self, other: "Drift") -> "Drift":
        both = {at: sorted({*keys, *other.unseen[at]})[:3] for at, keys in self.unseen.items()}
        return Drift(self.rows + other.rows, self.odd + other.odd, both)


def measure_drift(cells: Cells, encoder: Encoder, ranges: np.ndarray) -> Drift:
    odd, unseen = np.zeros((3, cells.values.shape[1]), np.int64), {}
    for each in encoder.categories:
        at = each.position
        codes = cells.values[each.places(cells) < 0, at].astype(np.intp)
        odd[0, at], unseen[at] = len(codes), [cells.levels[at][n] for n in np.unique(codes)[:3]]
    for at in encoder.numbers:
        values, (low, high) = cells.values[:, at], ranges[:, at]
        outside, margin = values[(values < low) | (values > high)], 10 * (high - low) or np.inf
        far = (outside < low - margin) | (outside > high + margin)
        odd[:, at] = np.count_nonzero(np.isnan(values)), len(outside), np.count_nonzero(far)
    return Drift(len(cells.values), odd, unseen)


def warn_of_drift(
    drift: Drift, columns: Sequence[InputColumn], encoder: Encoder, ranges: np.ndarray
) -> None:
    messages = [*_unseen(drift, columns), *_shifted(drift, columns, encoder, ranges)]
    if more := messages[_MOST_WARNINGS:]:
        messages[_MOST_WARNINGS:] = [f"{len(more)} more column(s) differ from training."]
    for message in messages:
        warnings.warn(message, DriftWarning, stacklevel=4)


def _unseen(drift: Drift, columns: Sequence[InputColumn]) -> Iterator[str]:
    for at, keys in drift.unseen.items():
        if keys:
            yield (
                f"The column {columns[at].name!r} has categories unseen in training in "
                f"{drift.odd[0, at]:,} row(s), such as "
                f"{', '.join(repr(key) if key else 'a blank' for key in keys)}."
            )


def _shifted(
    drift: Drift, columns: Sequence[InputColumn], encoder: Encoder, ranges: np.ndarray
) -> Iterator[str]:
    rows, had_blanks = drift.rows, set(encoder.with_blanks.tolist())
    for measure, at in enumerate(encoder.numbers):
        name, (blanks, outside, far), (low, high) = (
            columns[at].name,
            drift.odd[:, at],
            ranges[:, at],
        )
        if measure not in had_blanks and blanks > _SHIFTED_SHARE * rows:
            yield (
                f"The column {name!r} is blank in {blanks:,} of {rows:,} row(s), and was filled in "
                "training. Its usual value stands in."
            )
        if columns[at].kind != Kind.NUMERIC:  # New rows are expected to have later dates.
            continue
        # One row in a hundred is outside by chance, so a few rows must be far out to count.
        if outside > _SHIFTED_SHARE * rows and (outside >= 4 or far):
            yield (
                f"The column {name!r} has shifted: {outside:,} of {rows:,} row(s) lie outside its "
                f"usual range in training, {low:.6g} to {high:.6g}. Check its unit."
            )
