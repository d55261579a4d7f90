"""Set the rule for the scores that the final model gives, which are not quite the folds' own.

No real row is new to the final model. So rows are made up by mixing real ones, and the final model
is set to flag as many of those as the folds' models do.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lopsided._scoring.cuts import Cuts, Ranked, exact_cut, has_large_ties
from lopsided.comparison._candidates import Entry
from lopsided.comparison._goal import Goal
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.model._fitted import Fitted
from lopsided.model._rows import Rows
from lopsided.model._rule import NEVER, Rule

_MIXED_ROWS, _MIXED_CELLS, _SWAPPED = 12_000, 3_000_000, 0.3
_SPARE_ROWS = (2_000, 6_000)
_FEWEST_FLAGGED, _USUAL_CAPACITY = 10, 0.1


class Mixed(NamedTuple):
    """Each of the `rows` is the real one in `origins`, with some cells from another."""

    rows: Rows
    origins: np.ndarray


def mixed_rows(rows: Rows, goal: Goal, seed: int) -> Mixed:
    """Fewer will do where they serve only a later change of the rule."""
    random = np.random.default_rng(seed)
    count = min(_MIXED_ROWS, _MIXED_CELLS // (rows.values.shape[1] + 1))
    count = (
        count if goal.has_limit else min(count, int(np.clip(len(rows.codes) // 2, *_SPARE_ROWS)))
    )
    origins, others = random.integers(len(rows.codes), size=(2, count))
    made = rows.take(origins)
    values = np.where(random.random(made.values.shape) < _SWAPPED, rows.values[others], made.values)
    return Mixed(replace(made, values=values), origins)


class FinalScale:
    """From levels of the folds' scores to those of the final model that flag as many rows."""

    def __init__(
        self,
        fitted: Fitted,
        rows: Rows,
        mixed: Mixed,
        goal: Goal,
        predictions: OutOfFold,
        entry: Entry,
    ) -> None:
        self._fitted, self._rows, self._origins, self._goal = fitted, rows, mixed.origins, goal
        self._by_folds, made = predictions.of_mixed_rows(entry), mixed.rows
        self._some = np.arange(
            0, len(rows.codes), 1 if goal.has_limit else len(rows.codes) // _MIXED_ROWS + 1
        )
        self._own = fitted.score(made.values, made.wide, made.raw)

    @cached_property
    def _real(self) -> np.ndarray:
        some = self._rows.take(self._some)
        return self._fitted.score(some.values, some.wide, some.raw)

    def _ranked(self, probabilities: np.ndarray, rows: np.ndarray, by_saving: bool) -> Ranked:
        return self._goal.ranked(probabilities, self._rows.codes[rows], rows, by_saving)

    def tied_rows(self, capacity: float, *, by_saving: bool) -> Ranked | None:
        """The training rows, if many share one score within the capacity.

        No model has memorised rows that are so alike, so they serve as well as new ones.
        """
        real = self._ranked(self._real, self._some, by_saving)
        return real if has_large_ties(real, capacity) else None

    def levels(self, levels: np.ndarray, flagged: np.ndarray, *, by_saving: bool) -> np.ndarray:
        """For falling levels, which flag these shares of the folds' own rows."""
        if (tied := self.tied_rows(_USUAL_CAPACITY, by_saving=by_saving)) is not None:
            return _flagging(Cuts.of([tied]), flagged)
        return self.matched(levels, by_saving=by_saving)

    def matched(self, levels: np.ndarray, *, by_saving: bool) -> np.ndarray:
        """By the mixed rows alone."""
        own = self._ranked(self._own, self._origins, by_saving)
        cuts = [Cuts.of([self._ranked(each, self._origins, by_saving)]) for each in self._by_folds]
        shares = np.mean(
            [np.append(0, x.flagged)[(-x.lowest).searchsorted(-levels)] for x in cuts], axis=0
        )
        is_measured = np.minimum(shares, 1 - shares) * len(self._origins) >= _FEWEST_FLAGGED
        is_measured &= not has_large_ties(own, float(np.median(shares)))
        return np.minimum.accumulate(
            np.where(is_measured, _flagging(Cuts.of([own]), shares), levels)
        )


def _flagging(cuts: Cuts, shares: np.ndarray) -> np.ndarray:
    """The levels that flag at most these shares."""
    return np.append(NEVER, cuts.levels)[cuts.flagged.searchsorted(shares * (1 + 1e-12), "right")]


def final_rule(
    scale: FinalScale, goal: Goal, predictions: OutOfFold, entry: Entry
) -> tuple[Rule, bool]:
    """The rule, and whether many rows share one score at the limit of a capacity."""
    if not goal.has_limit:
        return predictions.rule(entry, predictions.folds), False
    by_saving = goal.ranks_by_saving
    if goal.kind == "capacity" and (tied := scale.tied_rows(goal.level, by_saving=by_saving)):
        return goal.rule_at(exact_cut(tied, goal.level)), True
    cut = np.array([predictions.cut(entry, predictions.folds)])
    return goal.rule_at(float(scale.matched(cut, by_saving=by_saving)[0])), False
