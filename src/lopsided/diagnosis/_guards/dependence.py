"""Test whether subjects and time, where a table seems to have them, matter to its score."""

import numpy as np
lazy from scipy.special import chdtrc, ndtri

from lopsided._folds.recency import recency_weights
from lopsided._folds.splits import Fold, periods_of, time_series_folds
from lopsided._runtime.odds import expit
from lopsided._runtime.ranks import ranks_of
from lopsided.diagnosis._quick.model import QuickModel, Trial
from lopsided.model._calibration import calibrate, fit_calibration

_LEAST_CORRELATION = 0.04
_LEAST_LOSS = 0.05  # Of average precision, as a share of it.
_CLEARLY = 2.5  # Standard errors.
_PERIODS = 3
_HALF_LIVES = (0.16, 0.08, 0.04)
_MOST_TRENDS, _FALSE_ALARMS = 12, 0.01
_MOST_BURSTS, _LEAST_BURST = 40, 0.25  # The deviation of the periods' rare shares, relative.
_LEAST_TREND = 0.08  # As a correlation.


def _errors(quick: QuickModel, trial: Trial) -> np.ndarray:
    log_odds = trial.log_odds[:, None, None]
    coefficients = fit_calibration(log_odds, quick.labels.codes, np.ones(len(log_odds)))
    return quick.truth - calibrate(log_odds, coefficients)[:, 1]


def share_their_luck(quick: QuickModel, trial: Trial, groups: np.ndarray) -> bool:
    """Whether the errors on a new group's rows are correlated, so that knowing it would help."""
    errors = _errors(quick, trial)
    sizes, sums, squares = (np.bincount(groups, each) for each in (None, errors, errors**2))
    repeated = sizes > 1
    products = (sums**2 - squares)[repeated] / (sizes[repeated] - 1)
    is_large = products.sum() > _LEAST_CORRELATION * squares[repeated].sum()
    # A few large groups make the observed spread wide, so that under independence counts too.
    fourths = np.bincount(groups, errors**4)
    unrelated = 2 * ((squares**2 - fourths)[repeated] / (sizes[repeated] - 1) ** 2).sum()
    return bool(
        is_large and products.sum() > _CLEARLY * np.sqrt(min(products @ products, 4 * unrelated))
    )


def later_is_worse(
    quick: QuickModel, times: np.ndarray, groups: np.ndarray, without: list[int], own: list[int]
) -> str:
    """How later rows differ from shuffled ones, or "" if they do not clearly.

    `without` holds the columns not in use, and `own` the one that gives the times, if it is.
    """
    if rate_moves(quick, times, groups):
        return "the rare class's share moves with time"
    timeless = quick.by_groups(groups, without + own)
    if signs_move(quick, timeless, times, groups):
        return "the signs of the rare class change with time"
    if _comes_in_bursts(quick, timeless, times, groups):
        return "the rare class comes in bursts"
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


def best_half_life(
    quick: QuickModel, times: np.ndarray, groups: np.ndarray, without: list[int]
) -> float:
    """The share of all rows after which a row should weigh half as much.

    Old rows would flatter the promise too: no fold's are as old as the final model's would be.
    """
    folds, merits = time_series_folds(quick.labels, times, groups, 5, quick.random())[-3:], []
    for share in _HALF_LIVES:
        trial = quick.run(folds, without, recency_weights(times, share * len(times)))
        merits.append(quick.replicates(trial, groups)[0] if folds else 0)
    return _HALF_LIVES[int(np.argmax(merits))]


def signs_move(quick: QuickModel, trial: Trial, times: np.ndarray, groups: np.ndarray) -> bool:
    """A score test of whether the effect of a leading column, or of the whole model, has a trend.

    It sees drift that is lost in the noise of comparing two scores.
    """
    leading = [at for at in np.argsort(-trial.gains)[:_MOST_TRENDS] if trial.gains[at] > 0]
    errors, ranks = _errors(quick, trial), quick.ranks(leading)
    columns, order = np.column_stack([ranks, trial.log_odds]), ranks_of(times)
    terms = (columns - np.average(columns, axis=0, weights=errors**2 + 1e-12)) * errors[:, None]
    # Both sides are centred, so that a model that errs alike at all times shows no trend.
    terms = (terms - terms.mean(axis=0)) * (order - order.mean())[:, None]
    sums = np.array([np.bincount(groups, each) for each in terms.T])
    scores = np.abs(sums.sum(axis=1)) / (np.linalg.norm(sums, axis=1) + 1e-12)
    cases = min(quick.truth.sum(), (~quick.truth).sum())
    least = max(-ndtri(_FALSE_ALARMS / 2 / len(scores)), _LEAST_TREND * np.sqrt(cases))
    return bool(scores.max() > least)


def _comes_in_bursts(
    quick: QuickModel, trial: Trial, times: np.ndarray, groups: np.ndarray
) -> bool:
    """Whether short periods have more or fewer rare rows than the model and chance explain."""
    errors, cases = _errors(quick, trial), min(quick.truth.sum(), (~quick.truth).sum())
    count = int(np.clip(cases // 8, 2, _MOST_BURSTS))
    periods = periods_of(times, count)
    cells = np.unique(periods * len(times) + groups, return_inverse=True)[1]
    variance = np.sum(np.bincount(cells, errors) ** 2) / len(times)  # For each row.
    sizes = np.bincount(periods)
    squares = np.bincount(periods, errors)[sizes > 0] ** 2 / (variance * sizes[sizes > 0] + 1e-12)
    is_large = len(squares) >= 8 and squares.sum() - len(squares) > _LEAST_BURST**2 * cases
    return bool(is_large and chdtrc(len(squares), squares.sum()) < _FALSE_ALARMS / 5)


def rate_moves(quick: QuickModel, times: np.ndarray, groups: np.ndarray) -> bool:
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
