"""A small booster's errors show which codes and pairs tell more than the plain columns do."""

from functools import cache
from itertools import combinations, islice

import numpy as np

from lopsided._data import Kind
from lopsided._data.sources import quota_rows
from lopsided._runtime.odds import expit
from lopsided.model._encoding.crossfit import CrossFit
from lopsided.model._encoding.rates import evidence
from lopsided.model._rows import Rows, Sample, Task
lazy from lopsided.model._learners.boosting import Boosting

FEW_LEVELS = 6
_MANY_LEVELS = 40
_FITTED_ROWS, _JUDGED_ROWS = 4_000, 30_000
_MOST_CODES, _MOST_PAIRED, _MOST_PAIRS, _MOST_LEADING = 40, 7, 15, 8
_CLEARLY = 3.0  # Standard errors.


class Pilot:
    """`sample` holds the rows' columns so far, which come from these `sources`, and two classes.

    Its methods give the positions of features.
    """

    def __init__(
        self, rows: Rows, task: Task, sample: Sample, sources: np.ndarray, cross: CrossFit
    ) -> None:
        judged, chances = quota_rows(sample.codes, _JUDGED_ROWS, task.seed)
        self._values, self._cross, self._task = rows.values[judged], cross.take(judged), task
        sample, head = sample.take(judged, chances), self._values[:: len(judged) // 2000 + 1]
        rises = np.diff(np.sort(head, axis=0), axis=0) > 0
        is_number = np.array([kind is Kind.NUMERIC for kind in task.kinds], bool)
        self._is_measure = is_number & (rises.sum(axis=0) >= FEW_LEVELS) & (task.signs == 0)
        self._is_whole = self._is_measure & ~(np.floor(head) < head).any(axis=0)
        self._order: list[int] = []  # The features, the most used first.
        if len(sample.classes) == 2 and (self._is_measure.any() or Kind.CATEGORICAL in task.kinds):
            fitted = sample.take(*quota_rows(sample.codes, _FITTED_ROWS, task.seed))
            booster = Boosting(fitted, task.seed, rounds=20, rate=0.3, leaves=8, bins=32, share=0.7)
            self._gains = np.bincount(sources + 1, booster.gains(), len(task.kinds) + 1)[1:]
            self._order = np.lexsort((task.ranks, -self._gains)).tolist()
            guesses = expit(booster.predictor().scores(sample.matrix)[:, 0])
            weights = np.ones(len(guesses)) if sample.weights is None else sample.weights
            self._errors = sample.codes - guesses, guesses * (1 - guesses), weights
        self._levels = cache(lambda at: np.unique(self._values[:, at], return_inverse=True)[1])

    def _size(self, at: int) -> int:
        return int(self._levels(at).max()) + 1

    def _evidence(self, levels: np.ndarray) -> float:
        return evidence(levels, *self._errors, self._cross)

    def codes(self) -> list[int]:
        """Whole numbers whose values each have an effect of their own."""
        wholes = [at for at in self._order if self._is_whole[at]][:_MOST_CODES]
        repeated = (at for at in wholes if self._size(at) < len(self._values) / 2)
        return [at for at in repeated if self._evidence(self._levels(at)) > _CLEARLY]

    def pairs(self, codes: list[int]) -> list[list[int]]:
        kinds, found = self._task.kinds, {}
        each = (at for at in self._order if at in codes or kinds[at] is Kind.CATEGORICAL)
        for one, other in combinations(
            islice((at for at in each if self._size(at) > 2), _MOST_PAIRED), 2
        ):
            fewer, more = sorted(map(self._size, (one, other)))
            both = self._levels(one) * self._size(other) + self._levels(other)
            both = both if fewer * more < 2000 else np.unique(both, return_inverse=True)[1]
            if 1.1 * more < np.count_nonzero(np.bincount(both)) < 0.8 * len(both):
                # Trees can find the pairs of a few levels, but not those of many.
                found[one, other] = max(self._evidence(both), 0.1) + _CLEARLY * (
                    fewer > _MANY_LEVELS
                )
        best = sorted(found, key=lambda pair: -found[pair])[:_MOST_PAIRS]
        return [list(pair) for pair in best if found[pair] > _CLEARLY]

    def leading(self, codes: list[int]) -> list[int]:
        """The measures that matter most."""
        unordered = [at for at in codes if self._size(at) > _MANY_LEVELS]
        used = (at for at in self._order if self._is_measure[at] and self._gains[at] > 0)
        most = _MOST_LEADING if self._task.n_classes == 2 else _MOST_LEADING // 2
        return [at for at in used if at not in unordered][:most]
