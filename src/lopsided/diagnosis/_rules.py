"""Search for short rules, such as "tenure up to 6 and Contract is 'Monthly'", that find rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.special import xlogy

from lopsided._data import Kind
from lopsided._data.schema import Schema

_SLOTS = 24  # For a column's bins or levels. One more holds its blanks, or its other levels.
_QUANTILES = np.array([0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97])
_MOST_CONDITIONS, _BEAM = 3, 3
_WORTH_A_CONDITION = 1.08  # Times the merit without it.
_OPERATORS = ("up to", "over", "is", "is not")


class Condition(NamedTuple):
    """On the feature at `place`, as `Schema.read` gives it. "is" NaN means blank."""

    place: int
    operator: str
    value: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        cells = values[:, self.place]
        if self.operator in _OPERATORS[:2]:
            return cells <= self.value if self.operator == "up to" else cells > self.value
        is_equal = np.isnan(cells) if np.isnan(self.value) else cells == self.value
        return is_equal == (self.operator == "is")


def all_hold(conditions: Sequence[Condition], values: np.ndarray) -> np.ndarray:
    return np.logical_and.reduce([each.holds(values) for each in conditions])


def in_words(conditions: Sequence[Condition], schema: Schema) -> str:
    names, parts = list(schema.types), dict[int, list[str]]()
    for place, operator, value in sorted(conditions, key=lambda each: each.operator != "over"):
        parts.setdefault(place, []).append(f"{operator} {schema.spelled(names[place], value, 15)}")
    places = dict.fromkeys(each.place for each in conditions)
    return " and ".join(f"{names[place]} {' but '.join(parts[place])}" for place in places)


class RuleSearch:
    """Over some `places` of the features. Cuts lie where the `marked` rows and all rows do."""

    def __init__(
        self, values: np.ndarray, kinds: Sequence[Kind], places: Sequence[int], marked: np.ndarray
    ) -> None:
        self._values, self._places, self._marks = values, places, []
        self._bins = np.empty((len(values), len(places)), np.intp)
        self._allowed = np.zeros((len(_OPERATORS), len(places), _SLOTS + 1), bool)
        for at, place in enumerate(places):
            cells = values[:, place]
            levels, firsts, ranks = np.unique(cells, return_index=True, return_inverse=True)
            if kinds[place] is Kind.CATEGORICAL or np.count_nonzero(levels == levels) <= 2:
                chosen = np.lexsort((firsts, -np.bincount(ranks, marked)))[:_SLOTS]
                slots = np.full(len(levels), _SLOTS)
                slots[chosen], marks = np.arange(len(chosen)), levels[chosen]
                self._bins[:, at] = slots[ranks]
                self._allowed[2 : 3 + (len(levels) > 2), at, : len(chosen)] = True
            else:
                marks = _cuts(cells, levels[levels == levels], marked, kinds[place])
                self._bins[:, at] = np.where(np.isnan(cells), _SLOTS, marks.searchsorted(cells))
                self._allowed[:2, at, : len(marks)] = self._allowed[2:, at, _SLOTS] = True
            self._marks.append(np.pad(marks, (0, _SLOTS + 1 - len(marks)), constant_values=np.nan))
        self._bins += np.arange(len(places)) * (_SLOTS + 1)

    def best(
        self, rows: np.ndarray, hits: np.ndarray, weights: np.ndarray, usual: float, least: float
    ) -> list[Condition]:
        """The rule with `hits` most surely above the `usual` rate, and at `least` so many."""
        beam, found, merit = [(list[Condition](), rows)], list[Condition](), 0.0
        for _ in range(_MOST_CONDITIONS):
            steps = [
                (value, rule, own, condition)
                for rule, own in beam
                for value, condition in self._steps(own, hits, weights, usual, least)
            ]
            # The same conditions in another order have the same merit, and would fill the beam.
            distinct = {each[0]: each for each in reversed(steps)}
            steps = [distinct[value] for value in sorted(distinct, reverse=True)[:_BEAM]]
            if not steps or steps[0][0] <= merit * _WORTH_A_CONDITION:
                break
            beam = [
                (_with(rule, condition), own[condition.holds(self._values)[own]])
                for _, rule, own, condition in steps
            ]
            found, merit = beam[0][0], steps[0][0]
        return found

    def _steps(
        self, rows: np.ndarray, hits: np.ndarray, weights: np.ndarray, usual: float, least: float
    ) -> list[tuple[float, Condition]]:
        """The best further condition on each of a few columns, by likelihood ratio."""
        cells, shape = self._bins[rows].ravel(), self._allowed.shape[1:]

        def sums(each: np.ndarray) -> np.ndarray:
            table = np.bincount(cells, each[rows].repeat(shape[0]), np.prod(shape)).reshape(shape)
            below = table.cumsum(axis=1)
            return np.array([below, below[:, -2:-1] - below, table, below[:, -1:] - table])

        found, total = sums(hits).clip(0), sums(weights).clip(1e-12)
        rate = (found / total).clip(0, 1)
        merits = total * (xlogy(rate, rate / usual) + xlogy(1 - rate, (1 - rate) / (1 - usual)))
        merits = (merits * (self._allowed & (rate > usual) & (found >= least))).round(6)
        by_column = merits.transpose(1, 0, 2).reshape(shape[0], -1)
        steps = []
        for at in np.argsort(-by_column.max(axis=1), kind="stable")[:_BEAM].tolist():
            operator, slot = divmod(int(by_column[at].argmax()), shape[1])
            condition = Condition(
                self._places[at], _OPERATORS[operator], float(self._marks[at][slot])
            )
            steps.append((float(by_column[at].max()), condition))
        return [each for each in steps if each[0] > 0]


def _with(rule: list[Condition], condition: Condition) -> list[Condition]:
    """A tighter bound replaces a looser one."""
    is_bound = condition.operator in _OPERATORS[:2]
    return [*(each for each in rule if not is_bound or each[:2] != condition[:2]), condition]


def _cuts(cells: np.ndarray, levels: np.ndarray, marked: np.ndarray, kind: Kind) -> np.ndarray:
    """Each lies in the widest gap near a quantile, where a short number can be found."""
    gaps = np.arange(len(levels) - 1)
    if len(levels) > _SLOTS:
        sides = (each[each == each] for each in (cells, cells[marked]))
        marks = [np.quantile(each, _QUANTILES, method="lower") for each in sides if len(each)]
        reach, widths = len(levels) // 80, np.diff(levels)
        shifts = np.array(sorted(range(-reach, reach + 1), key=abs))
        near = (levels.searchsorted(np.concatenate(marks))[:, None] + shifts).clip(0, gaps[-1])
        is_wide = widths[near] >= 0.999 * widths[near].max(axis=1, keepdims=True)
        gaps = np.unique(near[np.arange(len(near)), is_wide.argmax(axis=1)])
    low, high = levels[gaps], levels[gaps + 1]
    if kind is Kind.DATETIME:
        return np.where(np.ceil(low) < high, np.ceil(low), low)
    digits = np.floor(np.log10(high - low)).astype(int).tolist()
    return np.array(
        [_shortest(*each) for each in zip(low.tolist(), high.tolist(), digits, strict=True)]
    )


def _shortest(low: float, high: float, digit: int) -> float:
    """A number with few digits, from `low` up to but not at `high`."""
    tries = (
        round(each, -digit - shift) for shift in (1, 0, -1) for each in (low, (low + high) / 2)
    )
    return next((each for each in tries if low <= each < high), low)
