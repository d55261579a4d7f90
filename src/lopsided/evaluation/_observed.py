"""What is kept of new rows once they are scored. That of a table's blocks can be joined."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from lopsided._data import Table
from lopsided._data.histogram import has_levels
from lopsided.model._drift import Drift
from lopsided.model._fitted import Fitted
from lopsided.model._rule import decide


class Observed(NamedTuple):
    """`counts` are by the bins of each feature's histogram, and `costs` by row and class."""

    probabilities: np.ndarray
    decisions: np.ndarray
    costs: np.ndarray
    counts: list[np.ndarray]
    drift: Drift

    @classmethod
    def of(cls, fitted: Fitted, table: Table) -> Observed:
        (probabilities, values, drift), costs = fitted.scored(table), fitted.costs(table, {})
        histograms = fitted.record.histograms if fitted.record else []
        counts = [
            each.counts(values[:, at], are_levels=has_levels(fitted.schema, fitted.features[at]))
            for at, each in enumerate(histograms)
        ]
        return cls(
            probabilities,
            decide(probabilities, costs, fitted.positive, fitted.rule),
            costs,
            counts,
            drift,
        )

    @classmethod
    def joined(cls, parts: Sequence[Observed]) -> Observed:
        probabilities, decisions, costs, counts, drifts = zip(*parts, strict=True)
        return cls(
            np.concatenate(probabilities),
            np.concatenate(decisions),
            np.concatenate(costs),
            [np.sum(each, axis=0) for each in zip(*counts, strict=True)],
            reduce(Drift.join, drifts),
        )
