"""Join the members' log-odds into probabilities that mean what they say.

For one member this is Platt's scaling, and for several it also weighs them. Log-odds come as an
array of rows x outputs x members, where two classes have one output. Coefficients have a row for
each output: an intercept, then a weight for each member.
"""

import numpy as np
lazy from scipy.optimize import minimize

from lopsided._runtime.odds import expit, softplus
from lopsided.model._predictors import with_complement

# Precisions of a prior: with few rare rows, weights stay near equal and their sum near 1.
_PULL_TO_EQUAL = 7.0
_PULL_TO_ONE = 4.0
_LEAST_SLOPE = 0.05  # A ranking is never flattened or reversed.
_ROWS_KEPT_WHOLE = 4_000


def unchanged(outputs: int, members: int) -> np.ndarray:
    """The coefficients that take the plain mean of log-odds."""
    return np.tile([0.0] + [1 / members] * members, (outputs, 1))


def calibrate(log_odds: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """A probability for each row and class."""
    each = expit(np.einsum("rom,om->ro", log_odds, coefficients[:, 1:]) + coefficients[:, 0])
    if each.shape[1] == 1:
        return with_complement(each)
    return each / each.sum(axis=1, keepdims=True)


def calibrated_log_odds(log_odds: np.ndarray, coefficients: np.ndarray, code: int) -> np.ndarray:
    """Those of one class against the rest, without the rounding of a probability near 0 or 1."""
    each = np.einsum("rom,om->ro", log_odds, coefficients[:, 1:]) + coefficients[:, 0]
    if each.shape[1] == 1:
        return each[:, 0] if code else -each[:, 0]
    shares = expit(each)
    return np.log(shares[:, code]) - np.log(np.delete(shares, code, axis=1).sum(axis=1))


def fit_calibration(log_odds: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` are the rows'."""
    outputs = log_odds.shape[1]
    classes = enumerate([1] if outputs == 1 else range(outputs))
    return np.array([_fit_one(log_odds[:, at], codes == code, weights) for at, code in classes])


def _fit_one(log_odds: np.ndarray, truth: np.ndarray, sample_weight: np.ndarray) -> np.ndarray:
    # Platt's targets: no count of rows makes a class certain.
    yes, no = sample_weight @ truth, sample_weight @ ~truth
    rows, weights = _telling_rows(log_odds, truth)
    weights *= sample_weight[rows]
    targets = np.where(truth[rows], (yes + 1) / (yes + 2), 1 / (no + 2))
    # Centring where the rare rows are keeps the intercept from trading off against the weights.
    centre = log_odds[truth if 0 < yes <= no or not no else ~truth].mean(axis=0)
    inputs, members = log_odds[rows] - centre, log_odds.shape[1]
    size = min(yes, no) + 1

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = point[1:]
        scores = point[0] + inputs @ slopes
        uneven, excess = slopes - slopes.mean(), slopes.sum() - 1
        value = weights @ (softplus(scores) - targets * scores)
        value += (_PULL_TO_EQUAL * uneven @ uneven + _PULL_TO_ONE * excess**2) / 2
        errors = weights * (expit(scores) - targets)
        gradient = errors @ inputs + _PULL_TO_EQUAL * uneven + _PULL_TO_ONE * excess
        return value / size, np.append(errors.sum(), gradient) / size

    start = unchanged(1, members)[0]
    start[0] = np.log((yes + 1) / (no + 1)) / 2
    bounds = [(None, None)] + [(_LEAST_SLOPE / members**2, None)] * members
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
    return np.append(best[0] - centre @ best[1:], best[1:])


def _telling_rows(log_odds: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their weights: of each class, the worst predicted and an even share of the rest."""
    rows, weights = [], []
    level = np.einsum("rm->r", log_odds)
    for members, sign in ((np.flatnonzero(truth), 1), (np.flatnonzero(~truth), -1)):
        if len(members) > 2 * _ROWS_KEPT_WHOLE:
            members = members[np.argsort(sign * level[members])]
            members, rest = np.split(members, [_ROWS_KEPT_WHOLE])
            stride = len(rest) // _ROWS_KEPT_WHOLE
            rows.append(rest[stride // 2 :: stride])
            weights.append(np.full(len(rows[-1]), len(rest) / len(rows[-1])))
        rows.append(members)
        weights.append(np.ones(len(members)))
    return np.concatenate(rows), np.concatenate(weights)
