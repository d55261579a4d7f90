"""Test whether subjects and time, where a table seems to have them, matter to its score."""

import numpy as np
from scipy.special import expit

from lopsided._folds.splits import Fold, time_series_folds
from lopsided.comparison._guards.quick import QuickModel, Trial
from lopsided.model._calibration import calibrate, fit_calibration

_LEAST_CORRELATION = 0.04
_LEAST_LOSS = 0.05  # Of average precision, as a share of it.
_CLEARLY = 2.5  # Standard errors.
_PERIODS = 3


def share_their_luck(quick: QuickModel, trial: Trial, groups: np.ndarray) -> bool:
    """Whether the errors on a new group's rows are correlated, so that knowing it would help."""
    log_odds = trial.log_odds[:, None, None]
    coefficients = fit_calibration(log_odds, quick.labels.codes, np.ones(len(groups)))
    errors = quick.truth - calibrate(log_odds, coefficients)[:, 1]
    sizes, sums, squares = (np.bincount(groups, each) for each in (None, errors, errors**2))
    repeated = sizes > 1
    products = (sums**2 - squares)[repeated] / (sizes[repeated] - 1)
    is_large = products.sum() > _LEAST_CORRELATION * squares[repeated].sum()
    return bool(is_large and products.sum() > _CLEARLY * np.sqrt(products @ products))


def later_is_worse(
    quick: QuickModel, times: np.ndarray, groups: np.ndarray, without: list[int]
) -> str:
    """How later rows differ from shuffled ones, or "" if they do not clearly."""
    if _rate_moves(quick, times, groups):
        return "the rare class's share moves with time"
    forward = time_series_folds(quick.labels, times, groups, _PERIODS, quick.random())
    if not forward:
        return ""
    # A control learns from as many rows, of any time, so that only their age differs.
    random, controls = quick.random(), []
    sides = random.permutation(groups.max() + 1)[groups] % 2
    for fold in forward:
        for side in (0, 1):
            test = fold.test[sides[fold.test] == side]
            pool = np.flatnonzero(~np.isin(groups, groups[test]))
            controls += [Fold(np.sort(random.permutation(pool)[: len(fold.train)]), test)] * bool(
                len(test)
            )
    later, shuffled = quick.run(forward, without), quick.run(controls, without)
    ahead, behind = (quick.replicates(each, groups)[0] for each in (shuffled, later))
    tested = ~np.isnan(later.log_odds)
    one, other = (
        expit(each.log_odds[tested] * np.where(quick.truth[tested], 1, -1))
        for each in (shuffled, later)
    )
    saved = np.bincount(groups[tested], np.log(one / other))
    by_loss = saved.sum() / (np.sqrt(saved @ saved) + 1e-12)
    is_clear = max(quick.gain_in_errors(shuffled, later, groups), by_loss / 1.3) > _CLEARLY
    return "later rows score clearly worse" * bool(is_clear and behind < (1 - _LEAST_LOSS) * ahead)


def _rate_moves(quick: QuickModel, times: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the last third has another rare share, which moves scores and calibration."""
    is_late = times > np.quantile(times, 2 / 3, method="lower")
    is_late = is_late if is_late.any() else times == times.max()
    if is_late.all():
        return False
    weights, truth = quick.weights, quick.truth
    late, early = (np.average(truth[side], weights=weights[side]) for side in (is_late, ~is_late))
    shares = weights / np.where(is_late, weights[is_late].sum(), -weights[~is_late].sum())
    influence = np.bincount(groups, shares * (truth - quick.chance))
    is_large = max(late, early) > 1.2 * min(late, early)
    return bool(is_large and abs(late - early) > 3 * np.sqrt(influence @ influence))
