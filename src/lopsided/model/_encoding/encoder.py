"""Choose what to make of the columns, and join it all in one matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lopsided._data.wide import Wide
from lopsided.model._encoding.columns import MOST_ONE_HOT, Categories, ColumnEncoder
from lopsided.model._encoding.crossfit import CrossFit
from lopsided.model._encoding.pilot import FEW_LEVELS, Pilot
from lopsided.model._encoding.rates import RateLookup, Rates
from lopsided.model._encoding.scores import Score
from lopsided.model._rows import MatrixLayout, Rows, Sample, Task

_MOST_CLASSES = 8  # With rates and scores of their own.
_FEWEST_FOR_A_PILOT = 20  # Positive rows. With fewer, it learns the largest class.
_KEPT_ONE_HOT = 3  # Of a category that has rates.


@dataclass(frozen=True)
class Encoder:
    """The matrix holds the `columns`, then the `scores`, then the `rates`."""

    columns: ColumnEncoder
    scores: Sequence[Score]
    rates: Sequence[Rates]

    def transform(self, values: np.ndarray, wide: Mapping[Wide, Any]) -> np.ndarray:
        scores = [each.transform(wide[each.source]) for each in self.scores]
        rates = [self._lookup.transform(values)] if self.rates else []
        return _joined(self.columns.transform(values), [*scores, *rates])

    @cached_property
    def _lookup(self) -> RateLookup:
        return RateLookup(self.rates)

    @property
    def sources(self) -> np.ndarray:
        """For each column of the matrix, the one feature that it comes from, or -1."""
        scores = [np.full(len(each.intercept), -1) for each in self.scores]
        rates = [
            np.full(each.table.shape[1], -1 if each.positions[1:] else each.positions[0])
            for each in self.rates
        ]
        return np.concatenate([self.columns.sources, *scores, *rates])

    def origins(self, n_features: int) -> list[tuple[int, ...]]:
        """The same with both features of a pair, and wide inputs numbered after the features."""
        found = [(at,) for at in self.columns.sources.tolist()]
        scores = [(n_features + at,) for at, x in enumerate(self.scores) for _ in x.intercept]
        rates = [tuple(sorted(x.positions)) for x in self.rates for _ in range(x.table.shape[1])]
        return [*found, *scores, *rates]


def _joined(matrix: np.ndarray, more: Sequence[np.ndarray]) -> np.ndarray:
    return np.hstack([matrix, *more], dtype=np.float32) if more else matrix


def class_truths(codes: np.ndarray, task: Task) -> np.ndarray:
    """A line for the positive class, and with several classes for the largest others too."""
    others = np.argsort(-np.bincount(codes), kind="stable").tolist() if task.n_classes > 2 else []
    classes = list(dict.fromkeys([task.positive, *others]))[:_MOST_CLASSES]
    return codes == np.array(classes)[:, None]


def encode(rows: Rows, task: Task) -> tuple[Encoder, Sample]:
    """Learn an encoder from these rows alone, and give them as a learner should see them."""
    rows, truths = rows.aged(task.half_life), class_truths(rows.codes, task)
    weights = np.ones(len(rows.codes)) if rows.weights is None else rows.weights
    cross = CrossFit.of(rows.groups, rows.times, task.seed)
    groups = rows.groups if np.bincount(rows.groups).max() > 1 else None
    columns = ColumnEncoder.fit(rows.values, task.kinds)
    scores = [Score.fit(*each, truths, weights, cross) for each in rows.wide.items()]
    encoder = Encoder(columns, [each for each, _ in scores], [])
    matrix = _joined(columns.transform(rows.values), [own for _, own in scores])

    def add_rates(chosen: Sequence[list[int]]) -> None:
        nonlocal encoder, matrix
        more = [Rates.fit(rows.values, each, truths, weights, groups, cross) for each in chosen]
        encoder = replace(encoder, rates=[*encoder.rates, *(each for each, _ in more)])
        matrix = _joined(matrix, [own for _, own in more])

    def new_pilot() -> Pilot:
        truth = truths[0] if truths[0].sum() >= _FEWEST_FOR_A_PILOT else truths[:2][-1]
        layout = _layout(encoder, task._replace(signs=0 * task.signs))
        sample = Sample(matrix, truth.astype(int), rows.weights, layout)
        return Pilot(rows, task, sample, encoder.sources, cross)

    add_rates([[each.position] for each in _rated_categories(columns, task)])
    pilot = new_pilot()
    if codes := pilot.codes():
        add_rates([[at] for at in codes])
        pilot = new_pilot()
    add_rates(pilot.pairs(codes))
    layout = _layout(encoder, task)._replace(leading=columns.units(pilot.leading(codes)))
    return encoder, Sample(matrix, rows.codes, rows.weights, layout)


def _rated_categories(columns: ColumnEncoder, task: Task) -> list[Categories]:
    """With several classes, rates are no narrower than one-hot columns."""
    few = FEW_LEVELS if task.n_classes == 2 else MOST_ONE_HOT
    return [each for each in columns.categories if len(each.codes) > few]


def _layout(encoder: Encoder, task: Task) -> MatrixLayout:
    columns, sources = encoder.columns, encoder.sources
    places, plain = np.arange(len(sources)), len(columns.sources)
    is_one_hot = np.append(columns.is_one_hot, np.zeros(len(sources) - plain, bool))
    is_number = places < len(columns.numbers)
    signs = np.append(task.signs, 0)[sources]
    # The season of a date would break its direction.
    is_used = is_number | (signs == 0) | (places >= len(columns.fill))
    for each in _rated_categories(columns, task):
        is_used[np.flatnonzero((sources == each.position) & is_one_hot)[_KEPT_ONE_HOT:]] = False
    is_category = np.isin(sources, [each.position for each in columns.categories])
    is_blank = (places >= len(columns.fill)) & (places < plain)
    for_scorecard = is_used & (is_number | is_category | is_blank)
    order = np.append(task.ranks, len(task.ranks))[sources].argsort(stable=True)
    return MatrixLayout(is_one_hot, is_used, for_scorecard, signs * is_number, order)
