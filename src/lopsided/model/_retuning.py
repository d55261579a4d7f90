"""Another rule for a fitted model, and what to expect of it, from the record of its folds."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lopsided._data.matching import find_columns
from lopsided._data.schema import NumberType, TextType
from lopsided._runtime.messages import quoted
from lopsided._scoring.cuts import Cuts
from lopsided._scoring.intervals import Interval, Jackknife
from lopsided.exceptions import InputError
from lopsided.model._fitted import NO_USUAL_COST, Fitted
from lopsided.model._record import Costs, Tested, Tradeoff
from lopsided.model._rule import Rule, break_even, rule_at

_OF_THE_RANKING = ("average_precision", "roc_auc")


def stated_costs(fitted: Fitted) -> Costs:
    each = zip(fitted.cost_columns, fitted.usual_costs.tolist(), strict=True)
    return [usual if name is None else name for name, usual in each]


def with_costs(
    fitted: Fitted, miss: float | str | None, alarm: float | str | None, *, is_priced: bool
) -> Fitted:
    """A cost that is not given stays as it is, or is 1 if the model has none."""
    if (
        not is_priced
        and None in (miss, alarm)
        and (isinstance(miss, str) or isinstance(alarm, str))
    ):
        raise InputError(
            "A cost column needs both `miss_cost` and `false_alarm_cost`, in one unit."
        )
    columns = list(fitted.cost_columns)
    usual = fitted.usual_costs.copy()
    types = fitted.schema.types
    for code in range(len(columns)):
        given = miss if code == fitted.positive else alarm
        if isinstance(given, str):
            name = fitted.names[find_columns(fitted.names, [given], "in the training table")[given]]
            if isinstance(types.get(name), TextType):
                raise InputError(f"The column {quoted(name)} holds no numbers, so it is no cost.")
            columns[code], usual[code] = name, _usual_value(fitted, name)
            types = {name: NumberType()} | types
        elif given is not None or not is_priced:
            columns[code], usual[code] = None, 1 if given is None else given
    if not usual.any():
        raise InputError("Every cost is 0, so there is nothing to save. Give an error a price.")
    needed = {*fitted.features, *columns, *(each.source.name for each in fitted.encoder.scores)}
    schema = replace(fitted.schema, types={name: types[name] for name in types if name in needed})
    return replace(fitted, cost_columns=columns, usual_costs=usual, schema=schema)


def _usual_value(fitted: Fitted, name: str) -> float:
    if name in fitted.cost_columns:
        return float(fitted.usual_costs[fitted.cost_columns.index(name)])
    if name in fitted.features:
        columns = fitted.encoder.columns
        return float(columns.fill[columns.numbers.index(fitted.features.index(name))])
    return NO_USUAL_COST


def retuned(
    fitted: Fitted,
    threshold: float | None,
    limits: Mapping[str, float],
    *,
    is_priced: bool,
    must_pay: bool,
) -> Fitted:
    """Unless each flag `must_pay` by the costs, a limit is met exactly."""
    record, costs = fitted.record, stated_costs(fitted) if is_priced else None
    tested = record.tested if record else None
    rule, place = Rule(threshold), None
    if limits:
        (kind, level), by_saving = next(iter(limits.items())), _ranks_by_saving(costs)
        if tested is None:
            raise InputError(
                f"`{kind}` needs the scores of a comparison, and this model holds none, as it is "
                "older or was fitted by itself. Give a `threshold`, or train it again."
            )
        if by_saving and costs != tested.first_costs:
            raise InputError(
                f"With cost columns other than those of training, `{kind}` takes a new comparison."
            )
        curve = (tested.by_saving if by_saving else None) or tested.by_probability
        place = _meeting(curve, kind, level)
        pays = (
            (0.0 if by_saving else break_even(fitted.usual_costs, fitted.positive))
            if must_pay
            else None
        )
        rule = rule_at(float(curve.final_levels[place]), kind, pays, by_saving=by_saving)
        place = None if pays in rule and pays is not None else place
    if record is None or tested is None:
        return replace(fitted, rule=rule)
    promise = expected(tested, rule, costs, fitted.positive, place)
    tested = replace(tested, promise=promise, rule=rule, costs=costs)
    return replace(fitted, rule=rule, record=replace(record, tested=tested))


def _ranks_by_saving(costs: Costs | None) -> bool:
    return costs is not None and (len(costs) > 2 or any(isinstance(each, str) for each in costs))


def _meeting(curve: Tradeoff, kind: str, level: float) -> int:
    cuts = Cuts(curve.levels[1:], curve.levels[1:], curve.flagged[1:], curve.caught[1:])
    found = cuts.meeting(kind, level)
    return 0 if found is None else found + 1


def place_of(curve: Tradeoff, level: float) -> int:
    return int(np.abs(curve.levels - level).argmin())


def expected(
    tested: Tested, rule: Rule, costs: Costs | None, positive: int, place: int | None = None
) -> dict[str, Interval]:
    """The figures of a rule, as far as the trade-offs tell them. `place` is its own, if known."""
    found = {name: tested.promise[name] for name in _OF_THE_RANKING}
    curve, level = tested.by_probability, rule.threshold
    if level is None and costs is not None and not _ranks_by_saving(costs):
        level = break_even(np.array(costs), positive) + rule.min_saving / sum(map(float, costs))
    elif level is None and costs == tested.first_costs and tested.by_saving is not None:
        curve, level = tested.by_saving, rule.min_saving
    if level is None:
        return found
    at = place_of(curve, level) if place is None else place
    flagged, caught, rare = curve.flagged[at], curve.caught[at], curve.caught[-1]
    jackknife, rows = Jackknife(max(round(tested.cases), 2), 1.0), tested.cases / rare

    def share(part: float, whole: float) -> Interval:
        return jackknife.share(np.array([part / whole if whole else 0.0]), rows * whole)

    found |= {"precision": share(caught, flagged), "recall": share(caught, rare)}
    for name, part in ("flagged", flagged), ("caught", caught), ("missed", rare - caught):
        found[f"{name}_per_1000"] = share(part, 1).times(1000)
    if costs is None or (priced := priced_at(curve, costs, tested.first_costs, positive)) is None:
        return found
    averted, wasted = priced
    cost, recall = averted[-1] - averted[at] + wasted[at], found["recall"]
    less = averted[-1] * (recall.high - recall.value)
    more = averted[-1] * (recall.value - recall.low)
    if (known := tested.promise.get("cost")) and known.value:  # Costs that vary add to the spread.
        less = max(less, cost * (1 - known.low / known.value))
        more = max(more, cost * (known.high / known.value - 1))
    saving = min(averted[-1], wasted[-1]) - cost
    return found | {
        "cost": Interval(float(cost), float(max(cost - less, 0)), float(cost + more)),
        "saving": Interval(float(saving), float(saving - more), float(saving + less)),
    }


def priced_at(
    curve: Tradeoff, costs: Costs, first: Costs | None, positive: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """The costs averted and wasted at each level; None if they differ by row in an unknown way."""
    if len(costs) > 2:
        return None
    sides = []
    for code, counts, sums in (
        (positive, curve.caught, curve.averted),
        (1 - positive, curve.flagged - curve.caught, curve.wasted),
    ):
        if first is not None and costs[code] == first[code]:
            sides.append(sums)
        elif not isinstance(cost := costs[code], str):
            sides.append(cost * counts)
    return (sides[0], sides[1]) if sides[1:] else None
