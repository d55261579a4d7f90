"""The rows that a model learns from: as they were read, and once they are encoded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from lopsided._data import Kind, as_table
from lopsided._data.containers import take_rows
from lopsided._data.dataset import Dataset
from lopsided._data.hashes import column_order
from lopsided._data.wide import EMBEDDING, SPARSE, TEXT, Wide
from lopsided._folds.recency import recency_weights
from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError


class Task(NamedTuple):
    """What all folds share. `signs` has 1 or -1 for a feature that the log-odds must follow.

    `ranks` are the features' places in `column_order`.
    """

    kinds: Sequence[Kind]
    signs: np.ndarray
    ranks: np.ndarray
    n_classes: int
    positive: int
    seed: int
    half_life: float | None = None

    @classmethod
    def of(
        cls, dataset: Dataset, increasing: Any, decreasing: Any, half_life: float | None
    ) -> Self:
        signs, n_classes = np.zeros(len(dataset.features), int), len(dataset.labels.classes)
        for sign, given in ((1, increasing), (-1, decreasing)):
            for at in dataset.source.positions_of(given):
                if signs[place := _constrained(dataset, at)]:
                    name = quoted(dataset.columns[at].name)
                    raise InputError(f"Column {name} is in both `increasing` and `decreasing`.")
                signs[place] = sign if dataset.positive else -sign
        ranks = column_order(dataset.values, dataset.labels.codes).argsort()
        return cls(
            dataset.kinds, signs, ranks, n_classes, dataset.positive, dataset.seed, half_life
        )


def _constrained(dataset: Dataset, at: int) -> int:
    column, fault = dataset.columns[at], ""
    if len(dataset.labels.classes) > 2:
        fault = "there are more than two classes. Name several with `positive` to join them"
    elif any(each.kind == SPARSE for each in dataset.wide):
        fault = "the table is wide and sparse"
    elif column.left_out:
        fault = f"it is no feature, as {column.reason}"
    elif dataset.source.kinds[at] is Kind.CATEGORICAL:
        fault = "it holds categories, which have no order. Code them as numbers"
    if fault:
        raise InputError(f"No direction can be set for column {quoted(column.name)}: {fault}.")
    return dataset.features.index(at)


def raw_positions(dataset: Dataset) -> list[int]:
    """The columns that a learner of the user's own gets, if it takes them as they came."""
    return dataset.with_role("feature", TEXT, EMBEDDING)


@dataclass(frozen=True)
class Rows:
    """Rows of one of the `groups` are not independent. `raw` is the user's own container."""

    values: np.ndarray
    wide: dict[Wide, Any]
    codes: np.ndarray
    weights: np.ndarray | None
    groups: np.ndarray
    times: np.ndarray | None
    raw: Any = None

    @classmethod
    def of(
        cls, dataset: Dataset, groups: np.ndarray, times: np.ndarray | None, *, raw: bool
    ) -> Self:
        table = dataset.sample.table.select(raw_positions(dataset)) if raw else None
        codes = dataset.labels.codes
        return cls(dataset.values, dataset.wide, codes, dataset.weights, groups, times, table)

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(
            self.values[rows],
            {key: each[rows] for key, each in self.wide.items()},
            self.codes[rows],
            None if self.weights is None else self.weights[rows],
            self.groups[rows],
            None if self.times is None else self.times[rows],
            None if self.raw is None else as_table(self.raw).take(rows),
        )

    def as_they_came(self) -> Sample:
        return Sample(self.raw, self.codes, self.weights)

    def aged(self, half_life: float | None) -> Self:
        """With older rows weighing less, by half for each `half_life` later ones."""
        if half_life is None or self.times is None:
            return self
        weights = recency_weights(self.times, half_life)
        return replace(self, weights=weights if self.weights is None else weights * self.weights)


def draw_in(scaled: np.ndarray) -> np.ndarray:
    return 3 * np.arcsinh(scaled / 3)


class Units(NamedTuple):
    """Some columns of a matrix, and what gives their own units back."""

    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    spread: np.ndarray

    def restored(self, cells: np.ndarray) -> np.ndarray:
        """From the encoded cells of its columns."""
        return self.centre + self.scale * 3 * np.sinh((cells * self.spread / 3).clip(-80, 80))


class MatrixLayout(NamedTuple):
    """For each column of a matrix. `leading` are the measures whose ratios are worth a try.

    Built-in learners skip one-hot columns that a rate sums up; a scorecard, what it cannot print.
    Trees draw columns in `order`, which does not follow the table's.
    """

    is_one_hot: np.ndarray
    is_used: np.ndarray
    for_scorecard: np.ndarray
    signs: np.ndarray
    order: np.ndarray
    leading: Units | None = None

    @classmethod
    def plain(cls, width: int) -> Self:
        every = np.ones(width, bool)
        return cls(~every, every, every, np.zeros(width, int), np.arange(width))

    def in_order(self, chosen: np.ndarray) -> np.ndarray:
        """The places of the columns that are true in `chosen`."""
        return self.order[chosen[self.order]]


@dataclass(frozen=True)
class Sample:
    """Rows for a learner. Without a `layout`, `matrix` may be the user's own container."""

    matrix: Any
    codes: np.ndarray
    weights: np.ndarray | None = None
    layout: MatrixLayout | None = None

    @cached_property
    def classes(self) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.codes))

    @cached_property
    def targets(self) -> np.ndarray:
        """The classes numbered without gaps, as a fold may lack one."""
        return np.searchsorted(self.classes, self.codes)

    @cached_property
    def shares(self) -> np.ndarray:
        mass = np.bincount(self.targets, self.weights)
        return mass / mass.sum()

    @property
    def columns(self) -> MatrixLayout:
        return self.layout or MatrixLayout.plain(self.matrix.shape[1])

    def take(self, rows: np.ndarray, chances: np.ndarray | None = None) -> Sample:
        """Rows that were drawn with these `chances` weigh the more for it."""
        weights = None if self.weights is None else self.weights[rows]
        if chances is not None:
            weights = (1 if weights is None else weights) / chances[rows]
        return Sample(take_rows(self.matrix, rows), self.codes[rows], weights, self.layout)
