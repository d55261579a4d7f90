"""Warn where new rows differ from those that a model learned from."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from lopsided._data import Kind
from lopsided.model.cells import Cells, InputColumn
from lopsided.model.encoding import Encoder, even_sample, quantiles

_TAIL = 0.005
_SHIFTED_SHARE = 0.2
_MOST_WARNINGS = 10


class DriftWarning(UserWarning):
    """New rows hold categories, ranges or blanks that training did not."""


def usual_ranges(cells: Cells) -> np.ndarray:
    """Two rows, between which lie 99% of each column's cells."""
    return quantiles(even_sample(cells).values, [_TAIL, 1 - _TAIL])


def warn_of_drift(
    cells: Cells, columns: Sequence[InputColumn], encoder: Encoder, ranges: np.ndarray
) -> None:
    messages = [*_unseen(cells, columns, encoder), *_shifted(cells, columns, encoder, ranges)]
    if more := messages[_MOST_WARNINGS:]:
        messages[_MOST_WARNINGS:] = [f"{len(more)} more column(s) differ from training."]
    for message in messages:
        warnings.warn(message, DriftWarning, stacklevel=4)


def _unseen(cells: Cells, columns: Sequence[InputColumn], encoder: Encoder) -> Iterator[str]:
    for each in encoder.categories:
        codes = cells.values[each.places(cells) < 0, each.position].astype(np.intp)
        if len(codes):
            keys = [cells.levels[each.position][code] for code in np.unique(codes)[:3]]
            yield (
                f"The column {columns[each.position].name!r} has categories unseen in training in "
                f"{len(codes):,} row(s), such as "
                f"{', '.join(repr(key) if key else 'a blank' for key in keys)}."
            )


def _shifted(
    cells: Cells, columns: Sequence[InputColumn], encoder: Encoder, ranges: np.ndarray
) -> Iterator[str]:
    rows, had_blanks = len(cells.values), set(encoder.with_blanks.tolist())
    for measure, at in enumerate(encoder.numbers):
        name, values, (low, high) = columns[at].name, cells.values[:, at], ranges[:, at]
        blanks = np.count_nonzero(np.isnan(values))
        if measure not in had_blanks and blanks > _SHIFTED_SHARE * rows:
            yield (
                f"The column {name!r} is blank in {blanks:,} of {rows:,} row(s), and was filled in "
                "training. Its usual value stands in."
            )
        if columns[at].kind != Kind.NUMERIC:  # New rows are expected to have later dates.
            continue
        outside = np.count_nonzero((values < low) | (values > high))
        # One row in a hundred is outside by chance, so a few rows must be far out to count.
        margin = 10 * (high - low) or np.inf
        far = np.any((values < low - margin) | (values > high + margin))
        if outside > _SHIFTED_SHARE * rows and (outside >= 4 or far):
            yield (
                f"The column {name!r} has shifted: {outside:,} of {rows:,} row(s) lie outside its "
                f"usual range in training, {low:.6g} to {high:.6g}. Check its unit."
            )
