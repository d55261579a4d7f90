"""Set the rule for the scores that the final model gives, which are not quite the folds' own.

No real row is new to the final model. So rows are made up by mixing real ones, and the final model
is set to flag as many of those as the folds' models do.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lopsided.comparison._candidates import Entry
from lopsided.comparison._goal import Goal
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._thresholds import Ranked, exact_cut, has_large_ties
from lopsided.model._fitted import Fitted
from lopsided.model._rows import Rows
from lopsided.model._rule import Rule

_MIXED_ROWS, _MIXED_CELLS, _SWAPPED = 12_000, 3_000_000, 0.3
_FEWEST_FLAGGED = 10


class Mixed(NamedTuple):
    """Each of the `rows` is the real one in `origins`, with some cells from another."""

    rows: Rows
    origins: np.ndarray


def mixed_rows(rows: Rows, goal: Goal, seed: int) -> Mixed | None:
    """None unless the rule has a limit to meet."""
    if not goal.has_limit:
        return None
    random, count = (
        np.random.default_rng(seed),
        min(_MIXED_ROWS, _MIXED_CELLS // (rows.values.shape[1] + 1)),
    )
    origins, others = random.integers(len(rows.codes), size=(2, count))
    made = rows.take(origins)
    values = np.where(random.random(made.values.shape) < _SWAPPED, rows.values[others], made.values)
    return Mixed(replace(made, values=values), origins)


def final_rule(
    fitted: Fitted,
    rows: Rows,
    mixed: Mixed | None,
    goal: Goal,
    predictions: OutOfFold,
    entry: Entry,
) -> tuple[Rule, bool]:
    """The rule, and whether many rows share one score at the limit of a capacity."""
    if mixed is None:
        return predictions.rule(entry, predictions.folds), False

    def ranked(probabilities: np.ndarray, chosen: np.ndarray) -> Ranked:
        return goal.ranked(probabilities, rows.codes[chosen], chosen)

    if goal.kind == "capacity":
        # No model has memorised rows that are so alike, so training rows serve as well as new ones.
        real = ranked(fitted.score(rows.values, rows.wide, rows.raw), np.arange(len(rows.codes)))
        if has_large_ties(real, goal.level):
            return goal.rule_at(exact_cut(real, goal.level)), True
    cut, made = predictions.cut(entry, predictions.folds), mixed.rows
    by_folds = [ranked(each, mixed.origins) for each in predictions.of_mixed_rows(entry)]
    share = float(np.mean([np.average(x.priority > cut, weights=x.weights) for x in by_folds]))
    own = ranked(fitted.score(made.values, made.wide, made.raw), mixed.origins)
    is_measured = min(share, 1 - share) * len(mixed.origins) >= _FEWEST_FLAGGED
    return goal.rule_at(
        exact_cut(own, share) if is_measured and not has_large_ties(own, share) else cut
    ), False
