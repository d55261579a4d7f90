"""What decisions should achieve, and the rule that achieves it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided._runtime.messages import quoted
from lopsided._runtime.typing import VectorLike
from lopsided._scoring.cuts import Ranked
from lopsided._scoring.ranking import ranking_scores
from lopsided.exceptions import InputError
from lopsided.model._rule import (
    NEVER,
    Rule,
    break_even,
    decide,
    read_cost,
    rule_at,
    savings,
    usual_cost,
)

type Cost = float | str | VectorLike

_TELLING_AUC = 0.95


@dataclass(frozen=True)
class Goal:
    """`kind` is that of a `Decision`, and `level` the capacity, recall or precision asked for.

    `costs` is the price of an error for each row and class; it is the user's if `priced`. The rule
    knows only `known_costs`, where a mean stands in for a cost that gives the label away; the
    columns of those are `leaking`. `stated` gives each class's known cost as the model takes it: a
    number or a column's name. `weights` are the rows'.
    """

    kind: str
    level: float
    positive: int
    priced: bool
    per_row: bool
    costs: np.ndarray
    known_costs: np.ndarray
    stated: list[float | str]
    cost_columns: list[str | None]
    leaking: list[str]
    weights: np.ndarray
    notes: list[str]

    def decide(self, probabilities: np.ndarray, rows: np.ndarray, rule: Rule) -> np.ndarray:
        return decide(probabilities, self._costs_of(rows), self.positive, rule)

    def ranked(
        self,
        probabilities: np.ndarray,
        codes: np.ndarray,
        rows: np.ndarray,
        by_saving: bool | None = None,
    ) -> Ranked:
        priority = probabilities[:, self.positive]
        if self.ranks_by_saving if by_saving is None else by_saving:
            priority = savings(probabilities, self._costs_of(rows), self.positive)[0]
        return Ranked(priority, codes == self.positive, self.weights[rows])

    def rule_at(self, cut: float) -> Rule:
        pays = 0.0 if self.ranks_by_saving else self.break_even
        return rule_at(cut, self.kind, pays, by_saving=self.ranks_by_saving)

    def flags_nothing(self, rule: Rule) -> bool:
        return rule.min_saving == NEVER or (rule.threshold or 0) > 1

    @property
    def learns_rule(self) -> bool:
        """Whether the rule takes more than the costs."""
        return self.kind not in ("cost", "balanced")

    @property
    def has_limit(self) -> bool:
        return self.learns_rule and self.kind != "f1"

    @property
    def break_even(self) -> float | None:
        """The probability above which flagging pays, if one serves for all rows."""
        if not self.priced or self.ranks_by_saving:
            return None
        return break_even(self.known_costs[0], self.positive)

    @property
    def ranks_by_saving(self) -> bool:
        return self.priced and (self.per_row or len(self.stated) > 2)

    def _costs_of(self, rows: np.ndarray) -> np.ndarray:
        return self.known_costs[rows] if self.per_row else self.known_costs[:1]


class _Price(NamedTuple):
    """One class's cost in each row, what the rule knows of it, and its column if it has one."""

    values: np.ndarray
    known: np.ndarray
    stated: float | str
    column: str | None


def read_goal(
    dataset: Dataset,
    miss_cost: Cost | None,
    false_alarm_cost: Cost | None,
    class_costs: Mapping[Any, Cost] | None,
    limits: Mapping[str, float | None],
) -> Goal:
    asked = {kind: level for kind, level in limits.items() if level is not None}
    if len(asked) > 1:
        raise InputError(
            f"Give only one of `{'` and `'.join(asked)}`: they may contradict each other."
        )
    weights = np.ones(len(dataset.labels)) if dataset.weights is None else dataset.weights
    counts, notes = np.bincount(dataset.labels.codes, weights), list[str]()
    given = _given_costs(dataset, miss_cost, false_alarm_cost, class_costs, notes)
    default = "cost" if given else "f1" if len(counts) == 2 else "balanced"
    kind, level = next(iter(asked.items()), (default, 0.0))
    unpriced = counts.max() / counts if kind == "balanced" else np.ones(len(counts))
    named = given or [(each, "") for each in unpriced.tolist()]
    prices = [_price(dataset, code, *each, notes) for code, each in enumerate(named)]
    costs = np.column_stack([each.values for each in prices])
    known = np.column_stack([each.known for each in prices])
    if not costs.any():
        raise InputError("Every cost is 0, so there is nothing to save. Give an error a price.")
    return Goal(
        kind=kind,
        level=float(level),
        positive=dataset.positive,
        priced=bool(given),
        per_row=bool((known != known[0]).any()),
        costs=costs,
        known_costs=known,
        stated=[each.stated for each in prices],
        cost_columns=[each.column for each in prices],
        leaking=[each.column for each in prices if each.column and each.stated != each.column],
        weights=weights,
        notes=list(dict.fromkeys(notes)),
    )


def _given_costs(
    dataset: Dataset,
    miss_cost: Cost | None,
    false_alarm_cost: Cost | None,
    class_costs: Mapping[Any, Cost] | None,
    notes: list[str],
) -> list[tuple[Cost, str]]:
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
        if any(hasattr(cost, "__len__") for cost in pair):
            raise InputError(
                f"One cost differs by row, so {lacking} needs a price in the same unit. Give "
                f"`{'miss_cost' if miss_cost is None else 'false_alarm_cost'}` too."
            )
        notes.append(f"No cost was given for {lacking}, so it counts as 1.")
    miss, alarm = (1 if cost is None else cost for cost in pair)
    return [
        (miss, "miss_cost") if code == dataset.positive else (alarm, "false_alarm_cost")
        for code in codes
    ]


def _price(dataset: Dataset, code: int, given: Cost, option: str, notes: list[str]) -> _Price:
    table, column = dataset.sample.table, None
    if isinstance(given, str):
        given = column = table.name_of(table.positions_of(given)[0])
    by_row = column is None and hasattr(given, "__len__")
    values = read_cost(dataset.column(given, option) if by_row else given, table, option)
    name = quoted(column) if column else f"`{option}`"
    usual = usual_cost(values, column or option)
    blank = np.isnan(values)
    is_own = dataset.labels.codes == code
    is_kept = dataset.kept.intersection(table.positions_of(column))
    if not is_kept and _gives_away(np.where(blank, -1, values), is_own):
        mean = float(np.nanmean(values[is_own])) if not blank[is_own].all() else usual
        notes.append(
            f"The cost {name} gives the label away, so it cannot be known when deciding. The rule "
            f"uses its mean, {mean:.4g}, and the savings count each row's own."
        )
        return _Price(np.where(blank, mean, values), np.full(len(values), mean), mean, column)
    if blank.any():
        notes.append(f"{name} is blank in {blank.sum():,} row(s), where {usual:g} stands in.")
    values = np.where(blank, usual, values)
    if by_row and np.ptp(values):
        notes.append(
            f"{name} is not a column of the table, so pass it to `model.predict` too. "
            f"Without it the model assumes {usual:g}."
        )
    return _Price(values, values, column or usual, column)


def _gives_away(costs: np.ndarray, is_own: np.ndarray) -> bool:
    """Whether a cost came after the outcome: it sets its class apart, or only that has one."""
    if not np.ptp(costs) or min(is_own.sum(), (~is_own).sum()) < 5:
        return False
    is_set = (costs > 0)[~is_own].mean() < 0.02 and (costs > 0)[is_own].mean() > 0.2
    area = ranking_scores(costs, is_own if is_own.mean() < 0.5 else ~is_own)[1][0]
    return bool(is_set or max(area, 1 - area) > _TELLING_AUC)
