"""What decisions should achieve, and the rule that achieves it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided.exceptions import InputError
from lopsided.model._rule import Rule, decide, read_cost, savings, usual_cost


@dataclass(frozen=True)
class Goal:
    """`kind` is that of a `Decision`, and `level` the capacity, recall or precision asked for.

    `costs` is the price of an error for each row and class; it is the user's if `priced`.
    `stated` gives each class's price as the model takes it: a number or a column's name.
    `weights` says how many rows of the whole table a row of each class stands for.
    """

    kind: str
    level: float
    positive: int
    priced: bool
    per_row: bool
    costs: np.ndarray
    stated: list[float | str]
    weights: np.ndarray
    notes: list[str]

    def decide(self, probabilities: np.ndarray, rows: np.ndarray, rule: Rule) -> np.ndarray:
        return decide(probabilities, self._costs_of(rows), self.positive, rule)

    def fit_rule(self, probabilities: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> Rule:
        """The rule for new rows, from the probabilities and classes of `rows`."""
        if self.priced and (self.per_row or len(self.stated) > 2):
            saved, _ = savings(probabilities, self._costs_of(rows), self.positive)
            return Rule(min_saving=self._cut(saved, codes, break_even=0.0))
        return Rule(self._cut(probabilities[:, self.positive], codes, self.break_even))

    @property
    def learns_rule(self) -> bool:
        """Whether the rule takes more than the costs."""
        return self.kind not in ("cost", "balanced")

    @property
    def break_even(self) -> float | None:
        """The probability above which flagging pays, if one serves for all rows."""
        if not self.priced or self.per_row or len(self.stated) > 2:
            return None
        return float(self.costs[0, 1 - self.positive] / self.costs[0].sum())

    def _costs_of(self, rows: np.ndarray) -> np.ndarray:
        return self.costs[rows] if self.per_row else self.costs[:1]

    def _cut(self, priority: np.ndarray, codes: np.ndarray, break_even: float | None) -> float:
        """A level between two rows' priorities, so that equal rows are treated alike."""
        order = np.argsort(-priority)
        falling = priority[order]
        ends = np.append(np.flatnonzero(falling[1:] < falling[:-1]), len(order) - 1)
        weights, levels = self.weights[codes[order]], falling[ends]
        flagged = weights.cumsum()[ends]
        caught = (weights * (codes[order] == self.positive)).cumsum()[ends]
        cuts = np.append((levels[:-1] + levels[1:]) / 2, np.nextafter(levels[-1], -np.inf))
        if self.kind == "f1":
            return float(cuts[np.argmax(caught / (flagged + caught[-1]))])
        if self.kind == "min_recall":
            cut = float(cuts[np.argmax(caught >= self.level * caught[-1])])
            return cut if break_even is None else min(cut, break_even)
        if self.kind == "capacity":
            allowed = cuts[flagged <= self.level * flagged[-1]]
        else:
            # Rows past the last one caught would only use up the allowance.
            allowed = cuts[(caught >= self.level * flagged) & (np.diff(caught, prepend=0) > 0)]
        cut = float(allowed[-1] if len(allowed) else np.nextafter(levels[0], np.inf))
        return cut if break_even is None else max(cut, break_even)


def read_goal(
    dataset: Dataset,
    miss_cost: Any,
    false_alarm_cost: Any,
    class_costs: Mapping[Any, Any] | None,
    limits: Mapping[str, float | None],
) -> Goal:
    asked = {kind: level for kind, level in limits.items() if level is not None}
    if len(asked) > 1:
        raise InputError(
            f"Give only one of `{'` and `'.join(asked)}`: they may contradict each other."
        )
    counts, notes = dataset.labelled.labels.counts, list[str]()
    given = _given_costs(dataset, miss_cost, false_alarm_cost, class_costs, notes)
    default = "cost" if given else "f1" if len(counts) == 2 else "balanced"
    kind, level = next(iter(asked.items()), (default, 0.0))
    unpriced = counts.max() / counts if kind == "balanced" else np.ones(len(counts))
    prices = [
        _price(dataset, *each, notes) for each in given or [(x, "") for x in unpriced.tolist()]
    ]
    costs = np.column_stack([values for values, _ in prices])
    if not costs.any():
        raise InputError("Every cost is 0, so there is nothing to save. Give an error a price.")
    return Goal(
        kind=kind,
        level=float(level),
        positive=dataset.positive,
        priced=bool(given),
        per_row=bool((costs != costs[0]).any()),
        costs=costs,
        stated=[stated for _, stated in prices],
        weights=dataset.sample.weights,
        notes=list(dict.fromkeys(notes)),
    )


def _given_costs(
    dataset: Dataset,
    miss_cost: Any,
    false_alarm_cost: Any,
    class_costs: Mapping[Any, Any] | None,
    notes: list[str],
) -> list[tuple[Any, str]]:
    """For each class, its cost as it was given and the name of that option."""
    codes, pair = range(len(dataset.labels.classes)), (miss_cost, false_alarm_cost)
    if class_costs is not None:
        if any(cost is not None for cost in pair):
            raise InputError(
                "Give `class_costs`, or `miss_cost` and `false_alarm_cost`, but not both."
            )
        by_code = {dataset.labels.find(key): cost for key, cost in class_costs.items()}
        if len(by_code) < len(codes):
            notes.append("An error costs 1 for each class that was given no cost.")
        return [(by_code.get(code, 1), "class_costs") for code in codes]
    if all(cost is None for cost in pair):
        return []
    if any(cost is None for cost in pair):
        lacking = "a miss" if miss_cost is None else "a false alarm"
        notes.append(f"No cost was given for {lacking}, so it counts as 1.")
    miss, alarm = (1 if cost is None else cost for cost in pair)
    return [
        (miss, "miss_cost") if code == dataset.positive else (alarm, "false_alarm_cost")
        for code in codes
    ]


def _price(
    dataset: Dataset, given: Any, option: str, notes: list[str]
) -> tuple[np.ndarray, float | str]:
    """A cost for each row, and the same as the model will know it."""
    name = given if isinstance(given, str) else option
    by_row = not isinstance(given, str) and hasattr(given, "__len__")
    values = read_cost(
        dataset.column(given, option) if by_row else given, dataset.sample.table, option
    )
    usual, blank = usual_cost(values, name), np.isnan(values)
    if blank.any():
        notes.append(f"{name!r} is blank in {blank.sum():,} row(s), where {usual:g} stands in.")
    values = np.where(blank, usual, values)
    if not isinstance(given, str) and np.ptp(values):
        notes.append(
            f"{option} is not a column of the table, so pass it to `model.predict` too. "
            f"Without it the model assumes {usual:g}."
        )
    return values, given if isinstance(given, str) else usual
