"""Sum up the folds' scores for the model's record, so that its rule can change without them."""

import numpy as np

from lopsided._scoring.cuts import Cuts, Ranked
from lopsided._scoring.intervals import Interval
from lopsided._scoring.scorer import Outcome
from lopsided.comparison._final_rule import FinalScale
from lopsided.comparison._fold_scorer import FoldScorer
from lopsided.comparison._goal import Goal
from lopsided.model._record import Tested, Tradeoff, score_histogram
from lopsided.model._rule import NEVER, Rule

_SHARES = np.unique(
    [*np.arange(1, 101) / 100, *np.geomspace(1e-4, 0.2, 120), *np.arange(1, 40) / 200]
)


def summarise_folds(
    scorer: FoldScorer,
    outcome: Outcome,
    goal: Goal,
    scale: FinalScale,
    figures: dict[str, Interval],
    rule: Rule,
    arrival_weights: np.ndarray,
) -> Tested:
    def tradeoff(*, by_saving: bool) -> Tradeoff:
        ranked = goal.ranked(outcome.probabilities, scorer.codes, scorer.rows, by_saving=by_saving)
        return _tradeoff(ranked, goal.costs[scorer.rows, scorer.codes], scale, by_saving, own)

    own = goal.break_even if rule.threshold is None else rule.threshold
    costs, given = goal.stated if goal.priced else None, outcome.probabilities[:, goal.positive]
    return Tested(
        promise=figures,
        rule=rule,
        costs=costs,
        first_costs=costs,
        cases=scorer.positive_cases,
        by_probability=tradeoff(by_saving=False),
        by_saving=tradeoff(by_saving=True) if goal.ranks_by_saving else None,
        scores=score_histogram(given, arrival_weights[scorer.rows]),
    )


def _tradeoff(
    ranked: Ranked, prices: np.ndarray, scale: FinalScale, by_saving: bool, own: float | None
) -> Tradeoff:
    """At round shares of the rows and of the rare ones, round levels and the rule's `own`."""
    cuts = Cuts.of([ranked])
    places = np.concatenate(
        [
            cuts.flagged.searchsorted(_SHARES * (1 + 1e-9), "right") - 1,
            cuts.caught.searchsorted(np.arange(1, 101) / 100 * cuts.caught[-1] * (1 - 1e-9)),
        ]
    )
    round_levels = (
        [0.0] if by_saving else [*np.arange(1, 100) / 100, 0.005, 0.002, min(own or 0.5, 1)]
    )
    levels = np.unique([*cuts.levels[places.clip(0, len(cuts.levels) - 1)], *round_levels, NEVER])[
        ::-1
    ]
    levels[-1] = -NEVER if by_saving else 0
    order = np.argsort(-ranked.priority, kind="stable")
    counts = (-ranked.priority[order]).searchsorted(-levels, "right")
    truth, shares = ranked.truth[order], ranked.weights[order] / ranked.weights.sum()
    each = (1, truth, prices[order] * truth, prices[order] * ~truth)
    flagged, caught, averted, wasted = (np.append(0, (shares * x).cumsum())[counts] for x in each)
    final = scale.levels(levels, flagged, by_saving=by_saving)
    return Tradeoff(levels, final, flagged, caught, averted, wasted)
