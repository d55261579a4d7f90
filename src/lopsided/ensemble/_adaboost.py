"""Fit scikit-learn's AdaBoost of trees to the same result, without its checks in every round."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from lopsided._runtime.parameters import check_parameters
from lopsided._runtime.typing import Matrix
from lopsided._sampling.seeds import generator
from lopsided.ensemble._boosting import RULES, Round, boost, samme_round
from lopsided.ensemble._learners import BaseLearner, TreeLearner, as_tree_input, is_plain_tree
from lopsided.ensemble._stumps import tree_fitter


def is_plain_adaboost(estimator: BaseEstimator) -> bool:
    return type(estimator) is AdaBoostClassifier and (
        estimator.estimator is None or is_plain_tree(estimator.estimator)
    )


def stump_unless(estimator: BaseEstimator | None) -> BaseEstimator:
    return DecisionTreeClassifier(max_depth=1) if estimator is None else estimator


def _scaled_in_logs(weights: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """Rounding decides between equal splits, so this is scikit-learn's order of operations."""
    with np.errstate(over="ignore"):
        return np.exp(np.log(weights) + exponents)


class AdaBoostLearner(BaseLearner):
    suits_threads = True

    def __init__(self, estimator: BaseEstimator) -> None:
        check_parameters("AdaBoostClassifier", vars(estimator), RULES)
        super().__init__(estimator)
        self._trees = TreeLearner(stump_unless(estimator.estimator))

    def prepare(self, X: Matrix) -> Matrix:
        return as_tree_input(X, takes_blanks=False)

    def fit(
        self, member: BaseEstimator, X: Matrix, y: np.ndarray, weights: np.ndarray | None = None
    ) -> BaseEstimator:
        member.estimator_ = stump_unless(member.estimator)
        member.classes_, codes = np.unique(y, return_inverse=True)
        member.n_classes_, member.n_features_in_ = len(member.classes_), X.shape[1]
        rng, fit_tree = generator(member.random_state), tree_fitter(self._trees, X, y)

        def fit_round(weights: np.ndarray) -> Round | None:
            tree = fit_tree(self._trees.new(rng), weights)
            wrong = self._trees.positions(tree, X, member.classes_) != codes
            return samme_round(member, tree, wrong, weights, _scaled_in_logs)

        boost(member, fit_round, np.ones(len(y)) if weights is None else weights)
        return member
