"""A small booster's errors show which codes and pairs tell more than the plain columns do."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from lopsided._data import Kind
from lopsided._data.sources import quota_rows
from lopsided.model._encoding.crossfit import CrossFit
from lopsided.model._encoding.rates import evidence
from lopsided.model._learners.boosting import Boosting
from lopsided.model._rows import Rows, Sample, Task

FEW_LEVELS = 6
_MANY_LEVELS = 40
_FITTED_ROWS, _JUDGED_ROWS = 4_000, 30_000
_MOST_CODES, _MOST_PAIRED, _MOST_PAIRS, _MOST_LEADING = 40, 7, 15, 8
_CLEARLY = 3.0  # Standard errors.
_SETTINGS: dict[str, Any] = {"rounds": 20, "rate": 0.3, "leaves": 8, "bins": 32, "share": 0.7}


class Advice(NamedTuple):
    """Columns or pairs whose rates are worth having, and the measures that matter most."""

    rated: list[list[int]]
    leading: list[int]


def advise(rows: Rows, task: Task, sample: Sample, sources: np.ndarray, cross: CrossFit) -> Advice:
    """`sample` holds the rows' columns so far, from these `sources`, and two classes."""
    judged, chances = quota_rows(sample.codes, _JUDGED_ROWS, task.seed)
    values, sample, cross = rows.values[judged], sample.take(judged, chances), cross.take(judged)
    head = np.sort(values[:: len(values) // 2000 + 1], axis=0)
    variety = 1 + (head[1:] > head[:-1]).sum(axis=0)
    is_category = np.array([kind is Kind.CATEGORICAL for kind in task.kinds], bool)
    is_measure = np.array([kind is Kind.NUMERIC for kind in task.kinds], bool)
    is_measure &= (variety > FEW_LEVELS) & (task.signs == 0)
    if len(sample.classes) < 2 or is_measure.sum() + is_category.sum() == 0:
        return Advice([], [])

    pilot = Boosting(
        sample.take(*quota_rows(sample.codes, _FITTED_ROWS, task.seed)), task.seed, **_SETTINGS
    )
    trees = pilot.predictor()
    gains = np.bincount(sources + 1, pilot.gains(), len(task.kinds) + 1)[1:]
    order = np.argsort(-gains, kind="stable")
    guesses = expit(trees.scores(sample.matrix)[:, 0])
    weights = np.ones(len(guesses)) if sample.weights is None else sample.weights

    def strength(levels: np.ndarray) -> float:
        return evidence(levels, sample.codes - guesses, guesses * (1 - guesses), weights, cross)

    is_whole = is_measure & ~(np.floor(head) < head).any(axis=0)
    wanted = [*order[is_whole[order]][:_MOST_CODES], *order[is_category[order]][:_MOST_CODES]]
    levels = {int(at): np.unique(values[:, at], return_inverse=True)[1] for at in wanted}
    sizes = {at: int(each.max()) + 1 for at, each in levels.items()}
    codes = [
        at
        for at in levels
        if is_whole[at] and sizes[at] < len(values) / 2 and strength(levels[at]) > _CLEARLY
    ]
    paired = [
        at for at in order.tolist() if at in codes or (is_category[at] and sizes.get(at, 0) > 2)
    ]
    pairs = {}
    for one, other in combinations(paired[:_MOST_PAIRED], 2):
        both = levels[one] * sizes[other] + levels[other]
        if sizes[one] * sizes[other] > 2000:
            both = np.unique(both, return_inverse=True)[1]
        count = np.count_nonzero(np.bincount(both))
        if 1.1 * max(sizes[one], sizes[other]) < count < 0.8 * len(both):
            # Trees can find the pairs of a few levels, but not those of many.
            bonus = _CLEARLY * (min(sizes[one], sizes[other]) > _MANY_LEVELS)
            pairs[one, other] = max(strength(both), 0.1) + bonus
    best = sorted((pair for pair in pairs if pairs[pair] > _CLEARLY), key=lambda pair: -pairs[pair])
    leading = [at for at in order[is_measure[order]].tolist() if gains[at] > 0]
    most = _MOST_LEADING if task.n_classes == 2 else _MOST_LEADING // 2
    return Advice([[at] for at in codes] + list(map(list, best[:_MOST_PAIRS])), leading[:most])
