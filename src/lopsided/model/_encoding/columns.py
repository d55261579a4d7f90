"""Encode each column by itself, without its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lopsided._data import Kind
from lopsided._data.sources import even_sample
from lopsided._runtime.threads import run_all, spans
from lopsided.model._rows import Units, draw_in

MOST_ONE_HOT = 50  # For one categorical column.
_BLOCK_CELLS = 1 << 18
_YEAR = 365.2425


@dataclass(frozen=True)
class Categories:
    """The levels seen in the column at `position`, commonest first. The first few are one-hot."""

    position: int
    codes: list[int]
    counts: list[int]
    n_one_hot: int

    @classmethod
    def fit(cls, values: np.ndarray, position: int) -> Self:
        counts = np.bincount(values[:, position].astype(np.intp))
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        width = 1 if len(order) <= 2 else min(MOST_ONE_HOT, int(np.count_nonzero(counts > 1)))
        return cls(position, order.tolist(), counts[order].tolist(), width)

    @cached_property
    def _by_code(self) -> np.ndarray:
        places = np.full(max(self.codes) + 3, -1)  # The ends stand for the unseen.
        places[np.array(self.codes) + 1] = np.arange(len(self.codes))
        return places

    def places(self, values: np.ndarray) -> np.ndarray:
        """Each row's place in `codes`, or -1 for a level that was never seen."""
        return self._by_code.take(values[:, self.position].astype(np.intp) + 1, mode="clip")


@dataclass(frozen=True)
class ColumnEncoder:
    """Outputs, in order: the measures, indicators of their blanks, and one-hot categories.

    The measures are the numbers and dates, the parts of each date, and how common a row's category
    is where there are too many for one-hot. Each is centred and scaled, and its far tails are drawn
    in, which trees ignore and which keeps outliers from ruling distances and linear models. A
    measure of two values becomes 0 or 1.
    """

    numbers: list[int]
    dates: list[int]
    categories: list[Categories]
    fill: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    spread: np.ndarray
    two_valued: np.ndarray
    with_blanks: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, kinds: Sequence[Kind]) -> Self:
        numbers = [at for at, kind in enumerate(kinds) if kind != Kind.CATEGORICAL]
        dates = [at for at, kind in enumerate(kinds) if kind == Kind.DATETIME]
        categories = [
            Categories.fit(values, at) for at, kind in enumerate(kinds) if kind == Kind.CATEGORICAL
        ]
        sample = even_sample(values)
        places = [each.places(sample) for each in categories]
        measures = _measures(sample, numbers, dates, categories, places)
        blank = np.isnan(measures)
        low, first, fill, third, high = quantiles(measures, [0, 0.25, 0.5, 0.75, 1])
        measures = np.where(blank, fill, measures)
        at_ends = ((measures == low) | (measures == high)).all(axis=0)
        two_valued: np.ndarray = at_ends & (low < high)
        with np.errstate(over="ignore", invalid="ignore"):
            scale = np.where(third > first, (third - first) / 1.349, measures.std(axis=0))
            scale = _positive(np.where(two_valued, high - low, scale))
            centre = np.asarray(np.where(two_valued, low, fill))
            spread = _positive(draw_in((measures - centre) / scale).std(axis=0))
        with_blanks = np.flatnonzero(blank[:, : len(numbers)].any(axis=0))
        return cls(numbers, dates, categories, fill, centre, scale, spread, two_valued, with_blanks)

    @cached_property
    def is_one_hot(self) -> np.ndarray:
        """For each output, whether it is 0 or 1."""
        count = len(self.with_blanks) + sum(each.n_one_hot for each in self.categories)
        return np.concatenate([self.two_valued, np.ones(count, bool)])

    @cached_property
    def sources(self) -> np.ndarray:
        """For each output, the position of its column."""
        many = [each.position for each in self.categories if len(each.codes) > MOST_ONE_HOT]
        measures = np.array([*self.numbers, *np.repeat(self.dates, 4), *many], int)
        one_hot = [each.position for each in self.categories for _ in range(each.n_one_hot)]
        return np.concatenate([measures, measures[self.with_blanks], np.array(one_hot, int)])

    def units(self, positions: Sequence[int]) -> Units | None:
        """Those of two or more numeric columns."""
        places = np.array([self.numbers.index(at) for at in positions], int)
        found = Units(places, self.centre[places], self.scale[places], self.spread[places])
        return found if len(places) > 1 else None

    def transform(self, values: np.ndarray) -> np.ndarray:
        matrix = np.zeros((len(values), len(self.is_one_hot)), np.float32)
        places = [each.places(values) for each in self.categories]
        width = len(self.fill)
        start = width + len(self.with_blanks)

        def write_measures(span: slice) -> None:
            here = [each[span] for each in places]
            measures = _measures(values[span], self.numbers, self.dates, self.categories, here)
            blank = np.isnan(measures)
            np.copyto(measures, self.fill, where=blank)
            with np.errstate(over="ignore"):
                scaled = ((measures - self.centre) / self.scale).clip(-1e30, 1e30)
            matrix[span, :width] = np.where(
                self.two_valued, scaled.clip(0, 1), draw_in(scaled) / self.spread
            )
            matrix[span, width:start] = blank[:, self.with_blanks]

        run_all(write_measures, spans(len(matrix), _BLOCK_CELLS // max(width, 1)))
        for each, place in zip(self.categories, places, strict=True):
            rows = np.flatnonzero((place >= 0) & (place < each.n_one_hot))
            matrix[rows, start + place[rows]] = 1
            start += each.n_one_hot
        return matrix


def quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """A row for each share, over the cells that are not blank; 0 where all are.

    `np.nanquantile` would visit the columns one by one.
    """
    last = np.maximum(np.count_nonzero(values == values, axis=0) - 1, 0)
    places = np.rint(np.outer(shares, last)).astype(np.intp)
    return np.nan_to_num(np.take_along_axis(np.sort(values, axis=0), places, axis=0))


def _measures(
    values: np.ndarray,
    numbers: list[int],
    dates: list[int],
    categories: list[Categories],
    places: list[np.ndarray],
) -> np.ndarray:
    parts = [values[:, numbers]]
    for days in values[:, dates].T:
        season = 2 * np.pi * days / _YEAR
        weekday = (np.floor(days) + 3) % 7
        parts += [np.sin(season), np.cos(season), weekday, days % 1]
    for each, place in zip(categories, places, strict=True):
        if len(each.codes) > MOST_ONE_HOT:
            parts.append(np.log([*each.counts, 1])[place])
    return np.column_stack(parts)


def _positive(scale: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(scale) & (scale > 0), scale, 1.0)
