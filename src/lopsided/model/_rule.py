"""Turn probabilities into decisions.

`costs` holds, for each class, the price of getting one of its rows wrong: one row of prices, or one
for each row of the table. Choosing a class saves its price times its probability.
"""

from numbers import Integral
from typing import NamedTuple

import numpy as np

from lopsided._data import Column, Table, as_column
from lopsided._data.schema import NumberType
from lopsided._data.schema.schema import read_figures
from lopsided.exceptions import InputError

NEVER = 1e300  # A saving that no row reaches.


class Rule(NamedTuple):
    """Flag from a probability of `threshold`, or without one, from a saving above `min_saving`."""

    threshold: float | None = None
    min_saving: float = 0.0


def break_even(costs: np.ndarray, positive: int) -> float:
    """Of two classes, the probability above which flagging pays."""
    return float(costs[1 - positive] / costs.sum())


def rule_at(cut: float, kind: str, pays: float | None, *, by_saving: bool) -> Rule:
    """The cheapest rule that meets the limit which `cut` just meets, if flags pay above a level."""
    if pays is not None:
        cut = (min if kind == "min_recall" else max)(cut, pays)
    return Rule(min_saving=min(cut, NEVER)) if by_saving else Rule(min(cut, 1 + 1e-9))


def savings(
    probabilities: np.ndarray, costs: np.ndarray, positive: int
) -> tuple[np.ndarray, np.ndarray]:
    """What flagging each row is expected to save, and the class that it gets otherwise."""
    gains = probabilities * costs
    if gains.shape[1] == 2:
        return gains[:, positive] - gains[:, 1 - positive], np.full(len(gains), 1 - positive)
    own = gains[:, positive].copy()
    gains[:, positive] = -np.inf
    return own - gains.max(axis=1), gains.argmax(axis=1)


def decide(probabilities: np.ndarray, costs: np.ndarray, positive: int, rule: Rule) -> np.ndarray:
    """The class code of each row."""
    saved, otherwise = savings(probabilities, costs, positive)
    if rule.threshold is None:
        return np.where(saved > rule.min_saving, positive, otherwise)
    return np.where(probabilities[:, positive] >= rule.threshold, positive, otherwise)


def queue_places(priorities: np.ndarray, top: float) -> np.ndarray:
    """From 1 for the `top` count or share of rows, and 0 for the rest. Of equals, the earlier."""
    count = int(top) if isinstance(top, Integral) else int(top * len(priorities) + 1e-9)
    chosen = np.argsort(-priorities, kind="stable")[:count]
    places = np.zeros(len(priorities), np.int64)
    places[chosen] = np.arange(1, len(chosen) + 1)
    return places


def by_queue(
    probabilities: np.ndarray, costs: np.ndarray, positive: int, places: np.ndarray
) -> np.ndarray:
    """The class code of each row, where just those in the queue are flagged."""
    return np.where(places > 0, positive, savings(probabilities, costs, positive)[1])


def read_cost(given: object, table: Table, name: str) -> np.ndarray:
    """A cost for each row, NaN if blank, from a number, a column's name, or a value for each."""
    if isinstance(given, str):
        column, name = table.columns[table.positions_of(given)[0]], given
    elif isinstance(given, Column):
        column = given
    else:
        column = as_column(given if hasattr(given, "__len__") else np.full(table.n_rows, given))
    values = read_figures(column, name, NumberType())
    if values.shape != (table.n_rows,):
        raise InputError(f"`{name}` has {len(values):,} values for {table.n_rows:,} rows.")
    return checked_costs(values, name)


def checked_costs(values: np.ndarray, name: str) -> np.ndarray:
    if (values < 0).any():
        raise InputError(f"A cost cannot be negative, but {name!r} holds {np.nanmin(values):g}.")
    return values


def usual_cost(values: np.ndarray, name: str) -> float:
    """What stands in for a blank cost."""
    if np.isnan(values).all():
        raise InputError(f"The cost {name!r} is blank or infinite in every row.")
    return float(np.nanmedian(values))
