"""A few points of each curve, enough to draw it."""

import numpy as np

from lopsided._scoring.curves import calibration_bins, count_flagged
from lopsided.comparison._fold_scorer import FoldScorer
from lopsided.comparison._goal import Goal
from lopsided.comparison.result import Curves

_POINTS = 100


def make_curves(name: str, probabilities: np.ndarray, scorer: FoldScorer, goal: Goal) -> Curves:
    order = np.argsort(-probabilities[:, goal.positive], kind="stable")
    falling, codes = probabilities[order, goal.positive], scorer.codes[order]
    truth = codes == goal.positive
    weights = goal.weights[scorer.rows[order]]
    prices = goal.costs[scorer.rows[order], codes] * weights / weights.sum()
    return Curves(
        name,
        _precision_recall(falling, truth, weights),
        calibration_bins(falling, truth, weights),
        _cost(falling, truth, prices) if goal.priced else (),
    )


def _precision_recall(
    falling: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> tuple[tuple[float, float], ...]:
    levels = falling[truth]
    if not len(levels):
        return ()
    chosen = levels[np.linspace(0, len(levels) - 1, _POINTS).astype(np.intp)]
    last = np.unique(count_flagged(falling, chosen)) - 1
    caught, flagged = (truth * weights).cumsum()[last], weights.cumsum()[last]
    return tuple(zip((caught / caught[-1]).tolist(), (caught / flagged).tolist(), strict=True))


def _cost(
    falling: np.ndarray, truth: np.ndarray, prices: np.ndarray
) -> tuple[tuple[float, float], ...]:
    """`prices` are what each row's error adds to the mean cost."""
    thresholds = np.unique([*np.linspace(0, 1, _POINTS // 2 + 1), *np.geomspace(1e-3, 0.2, 40)])
    changes = np.append(0, np.where(truth, -prices, prices).cumsum())
    totals = (prices[truth].sum() + changes[count_flagged(falling, thresholds)]).clip(0)
    return tuple(zip(thresholds.tolist(), totals.tolist(), strict=True))
