"""Scores within each level of a column, or each period."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lopsided._data import Column, Table
from lopsided._data.histogram import Histogram, has_levels
from lopsided._data.schema import DateType, Schema
from lopsided._data.schema.schema import learned_type
from lopsided._scoring.intervals import Interval
from lopsided._scoring.scorer import Judged, Outcome, Scorer

_MOST_PERIODS = 16


@dataclass(frozen=True)
class GroupScore:
    """How the model does on the rows whose `column` is `group`, for the positive class.

    Attributes
    ----------
    column, group : str
        Which rows these are.
    rows, rare_rows : int
        How many there are, and how many of the positive class.
    flag_rate : Interval
        The share of its rows that are flagged.
    recall, precision, average_precision : Interval or None
        None where the group has no rare row, or no flag.
    predicted_rate : float
        The mean probability. If that is calibrated, `actual_rate` agrees with it.
    actual_rate : Interval or None
        None without labels, as is `rare_rows`.
    cost : Interval or None
        For one row, where errors have a price.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, by=X[:, 0] > 0, learners="logistic", samplers=[])
    >>> sum(each.rows for each in found.by_group)
    500
    """

    column: str
    group: str
    rows: int
    rare_rows: int | None
    flag_rate: Interval
    predicted_rate: float
    actual_rate: Interval | None = None
    recall: Interval | None = None
    precision: Interval | None = None
    average_precision: Interval | None = None
    cost: Interval | None = None


def score_group(
    column: str, group: str, rows: np.ndarray, judged: Judged, outcome: Outcome
) -> GroupScore:
    """A code of -1 is a blank label. If some rows have one, only the others are scored."""
    is_labelled = bool((judged.codes[rows] >= 0).any())
    rows = rows[judged.codes[rows] >= 0] if is_labelled else rows
    own, positive = judged.take(rows), judged.positive
    # Against the rest, as one class's figures are wanted and not their mean.
    truth, flagged = own.codes == positive, outcome.decisions[rows] == positive
    given = outcome.probabilities[rows, positive]
    scorer = Scorer(own._replace(codes=truth.astype(int), positive=1, n_classes=2))
    predicted = float(np.average(given, weights=own.weights))
    if not is_labelled:
        return GroupScore(column, group, len(rows), None, scorer.rate(flagged), predicted)
    scores = scorer.scores(Outcome(np.column_stack([1 - given, given]), flagged.astype(int)))
    return GroupScore(
        column,
        group,
        len(rows),
        int(truth.sum()),
        scorer.rate(flagged),
        predicted,
        actual_rate=scorer.rate(truth),
        recall=scores.recall if truth.any() else None,
        precision=scores.precision if flagged.any() else None,
        average_precision=scores.average_precision if truth.any() else None,
        cost=scores.cost if judged.n_classes == 2 else None,
    )


def score_groups(
    name: str, column: Column, judged: Judged, outcome: Outcome, rows: np.ndarray | None = None
) -> Iterator[GroupScore]:
    """A group is one of the commonest levels, a fifth of a number's range, or a calendar period.

    `rows` are those of the column that were judged, if not all were.
    """
    schema = Schema({name: learned_type(None, column)})
    cells = schema.read({name: column}, len(column.blank()))[0][
        slice(None) if rows is None else rows, 0
    ]
    if isinstance(schema.types[name], DateType):
        bins, names = _periods(cells)
    else:
        are_levels = has_levels(schema, name)
        histogram = Histogram.fit(cells, are_levels=are_levels, quantiles=(0.2, 0.4, 0.6, 0.8))
        bins, names = histogram.bins(cells, are_levels=are_levels), histogram.names(schema, name)
    for at in np.unique(bins):
        yield score_group(name, names[at], np.flatnonzero(bins == at), judged, outcome)


def _periods(days: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Days, months, quarters or years: the shortest of which there are few."""
    is_known = ~np.isnan(days)
    dates = np.floor(days[is_known]).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    quarters = months - months.astype(int) % 3
    for starts in (dates, months, quarters, dates.astype("datetime64[Y]")):
        distinct, places = np.unique(starts, return_inverse=True)
        if len(distinct) <= _MOST_PERIODS:
            break
    names = list(map(str, distinct))
    if starts is quarters:
        names = [f"{each[:-3]} Q{(int(each[-2:]) + 2) // 3}" for each in names]
    bins = np.full(len(days), len(names))
    bins[is_known] = places
    return bins, [*names, "blank"]


def named_groups(by: Any, table: Table) -> dict[str, Any]:
    """`by` as users give it: for each name, that of a column or a value for each row."""
    names = [] if by is None else [by] if isinstance(by, str) else by
    if not isinstance(names, list | tuple) or len(names) == table.n_rows:
        return {str(getattr(by, "name", None) or "group"): by}
    return {name: name for name in map(table.name_of, table.positions_of(names))}
