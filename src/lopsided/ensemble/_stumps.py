"""Fit many stumps to the same rows under changing weights, sorting the columns only once.

A stump spends its time sorting every column. Here running sums over columns sorted beforehand find
the best one, and scikit-learn fits the stump on a table whose other columns are constant. That
stump is kept only if it clearly beats all that the other columns could reach; otherwise it is
fitted again on the real table. So the result is always scikit-learn's own.
"""

from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier

from lopsided._runtime.threads import spans
from lopsided._runtime.typing import Matrix
from lopsided.ensemble._learners import TreeLearner

_STUMP = DecisionTreeClassifier(max_depth=1).get_params()
_LEAST_CELLS, _LEAST_COLUMNS = 4_000, 3  # Below these, the sorts cost less than the detour.
_BLOCK_CELLS = 2**15  # The running sums of a block stay in the cache.
_MARGIN = 1e-9  # Far above the rounding error of sums of weights that add up to 1.


def tree_fitter(
    learner: TreeLearner, X: Matrix, y: np.ndarray
) -> Callable[[DecisionTreeClassifier, np.ndarray], DecisionTreeClassifier]:
    """A function that fits a new tree of the learner's to X and y, under weights that sum to 1."""
    if not isinstance(X, np.ndarray):
        X = X.tocsc()
    elif (
        X.size >= _LEAST_CELLS
        and X.shape[1] >= _LEAST_COLUMNS
        and learner.parameters | {"random_state": None} == _STUMP
    ):
        return SortedColumns(learner, X, y).fit
    return lambda tree, weights: learner.fit(tree, X, y, weights)


class SortedColumns:
    """A split's *purity* is the sum over its sides of weight x (1 - Gini impurity)."""

    def __init__(self, learner: TreeLearner, X: np.ndarray, y: np.ndarray) -> None:
        self._learner, self._X, self._y = learner, X, y
        self._in_class = y == np.unique(y)[:, None]
        columns = np.ascontiguousarray(X.T)
        order = columns.argsort(axis=1)
        ordered = np.take_along_axis(columns, order, axis=1)
        self._can_split = ordered[:, 1:] > ordered[:, :-1]
        self._order = np.ascontiguousarray(order[:, :-1])
        self._one_column = np.zeros(X.shape, np.float32, order="F")

    def fit(self, stump: DecisionTreeClassifier, weights: np.ndarray) -> BaseEstimator:
        purities = self.best_purities(weights)
        second, best = purities.argsort()[-2:]
        to_beat = purities[second] + _MARGIN
        if purities[best] > to_beat:
            self._one_column[:, best] = self._X[:, best]
            nodes = self._learner.fit(stump, self._one_column, self._y, weights).tree_
            self._one_column[:, best] = 0
            # scikit-learn will not split between very close values, so it may have reached less.
            if nodes.weighted_n_node_samples[1:] @ (1 - nodes.impurity[1:]) > to_beat:
                return stump
        return self._learner.fit(stump, self._X, self._y, weights)

    def best_purities(self, weights: np.ndarray) -> np.ndarray:
        """The purity of each column's best split; 0 for a constant column."""
        by_class = self._in_class * weights
        totals = by_class.sum(axis=1)[:, None, None]
        best = np.empty(len(self._order))
        for block in spans(len(best), _BLOCK_CELLS // len(weights)):
            left = by_class.take(self._order[block], axis=1)
            left.cumsum(axis=2, out=left)
            purity = _purity(left)
            purity += _purity(np.subtract(totals, left, out=left))
            purity *= self._can_split[block]
            best[block] = purity.max(axis=1)
        return best


def _purity(side: np.ndarray) -> np.ndarray:
    """From the weight of each class, along the first axis, on one side of each split."""
    weight = side.sum(axis=0)
    np.maximum(weight, _MARGIN / 100, out=weight)  # A side may weigh less than its rounding error.
    return np.divide(np.einsum("cij,cij->ij", side, side), weight, out=weight)
