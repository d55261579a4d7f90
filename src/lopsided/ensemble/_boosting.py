"""The rounds of SAMME (Zhu, Zou, Rosset and Hastie, "Multi-class AdaBoost", 2009)."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier

from lopsided._runtime.parameters import real, whole
from lopsided.exceptions import InputError

RULES = {"n_estimators": whole(1), "learning_rate": real(0, above=True)}
EPSILON = np.finfo(float).eps

# The rows' weights times e to the power of these exponents.
Reweigh = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Round(NamedTuple):
    """A fitted member, its weight in the vote, its weighted error, and the rows' next weights."""

    member: BaseEstimator
    estimator_weight: float
    error: float
    weights: np.ndarray


def weighted_error(wrong: np.ndarray, weights: np.ndarray) -> float:
    return float((wrong * weights).sum() / weights.sum())


def samme_round(
    model: AdaBoostClassifier,
    member: BaseEstimator,
    wrong: np.ndarray,
    weights: np.ndarray,
    reweigh: Reweigh,
) -> Round | None:
    """The round of a member that gets these rows wrong, or None if it is no better than chance."""
    error, n_classes = weighted_error(wrong, weights), model.n_classes_
    if error <= 0:
        return Round(member, 1.0, error, weights)
    if error >= 1 - 1 / n_classes:
        return None
    estimator_weight = model.learning_rate * (np.log((1 - error) / error) + np.log(n_classes - 1.0))
    return Round(member, estimator_weight, error, reweigh(weights, estimator_weight * wrong))


def boost(
    model: AdaBoostClassifier, fit_round: Callable[[np.ndarray], Round | None], weights: np.ndarray
) -> None:
    """Give an AdaBoost model its members, their weights and their errors.

    `fit_round(row weights)` fits the next member, or gives None if that is no better than chance.
    """
    model.estimators_ = []
    model.estimator_weights_ = np.zeros(model.n_estimators)
    model.estimator_errors_ = np.ones(model.n_estimators)
    # Rows that count must not underflow to zero, from where they could never return.
    floor = np.where(weights > 0, EPSILON, 0)
    for number in range(model.n_estimators):
        with np.errstate(over="ignore"):
            total = weights.sum()
        if not 0 < total < np.inf:
            warnings.warn(
                f"Boosting stopped after {number} round(s), as the rows' weights overflowed. "
                "Lower `learning_rate`.",
                UserWarning,
                stacklevel=3,
            )
            break
        fitted = fit_round(np.maximum(weights / total, floor))
        if fitted is None:
            break
        model.estimators_.append(fitted.member)
        model.estimator_weights_[number] = fitted.estimator_weight
        model.estimator_errors_[number] = fitted.error
        if fitted.error <= 0:
            break
        weights = fitted.weights
    if not model.estimators_:
        del model.estimators_
        raise InputError(
            "The first member is worse than random, so boosting cannot start. Use a stronger "
            "`estimator`, such as a deeper tree."
        )
