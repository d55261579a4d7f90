"""A column's values in a few bins that can be named: for drift, effects and groups."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from lopsided._data.schema import DateType, NumberType, Schema, TextType

_DECILES = (0.01, *np.arange(1, 10) / 10, 0.99)
_MOST_LEVELS, _FEW_VALUES = 20, 12
_HEAP = 0.1  # A value with this share of the cells has a bin of its own.


@dataclass(frozen=True)
class Histogram:
    """Cells are as `Schema.read` gives them. If `by_value`, each of the `marks` has a bin, and one
    more holds other values. Otherwise a bin ends at each mark, and one more holds larger values.

    The last bin is for blank numbers and unseen levels. `shares` are those of the fitted cells.
    """

    marks: np.ndarray
    by_value: bool
    shares: np.ndarray

    @classmethod
    def fit(
        cls,
        cells: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        are_levels: bool = False,
        quantiles: tuple[float, ...] = _DECILES,
    ) -> Self:
        values, counts = np.unique(cells[cells == cells], return_counts=True)
        by_value = are_levels or len(values) <= _FEW_VALUES
        if by_value:
            marks = np.sort(values[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]])
        else:
            heaps = np.flatnonzero(counts > _HEAP * counts.sum())
            below = np.where(counts > _HEAP * counts.sum(), 0, counts).cumsum()
            places = [*below.searchsorted(np.multiply(quantiles, below[-1])), *heaps, *heaps - 1]
            marks = values[np.intersect1d(places, np.arange(len(values) - 1))]
        found = cls(marks, by_value, np.empty(0))
        mass = found.counts(cells, weights, are_levels=are_levels)
        if are_levels:  # New rows have unseen levels about as often as these have single ones.
            mass[-1] = mass.sum() * np.count_nonzero(counts == 1) / len(cells)
            mass[-2] -= min(mass[-1], mass[-2])
        return replace(found, shares=(mass / mass.sum()).round(7))

    def bins(self, cells: np.ndarray, *, are_levels: bool = False) -> np.ndarray:
        found = self.marks.searchsorted(cells)
        if self.by_value:
            found[np.append(self.marks, np.nan)[found] != cells] = len(self.marks)
        found[cells < 0 if are_levels else np.isnan(cells)] = len(self.marks) + 1
        return found

    def counts(
        self, cells: np.ndarray, weights: np.ndarray | None = None, *, are_levels: bool = False
    ) -> np.ndarray:
        bins = self.bins(cells, are_levels=are_levels)
        return np.bincount(bins, weights, len(self.marks) + 2).astype(float)

    def names(self, schema: Schema, column: str) -> list[str]:
        kind = schema.types[column]
        if isinstance(kind, TextType):
            levels = [kind.levels[int(mark)] or "blank" for mark in self.marks]
            return [*levels, "other levels", "unseen levels"]
        marks = [schema.spelled(column, mark, 4) for mark in self.marks]
        if self.by_value:
            return [*marks, "other values", "blank"]
        over = "after" if isinstance(kind, DateType) else "over"
        between = [f"{low} to {high}" for low, high in pairwise(marks)]
        if (
            isinstance(kind, NumberType)
            and not (self.marks % 1).any()
            and np.ptp(self.marks) < 1000
        ):
            ends = pairwise(self.marks.astype(int).tolist())
            between = [f"{low + 1} to " * (high > low + 1) + str(high) for low, high in ends]
        return [f"up to {marks[0]}", *between, f"{over} {marks[-1]}", "blank"]


def has_levels(schema: Schema, column: str) -> bool:
    return isinstance(schema.types[column], TextType)
