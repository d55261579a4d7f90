"""A neighbours parameter, which is a count for our search or the user's own estimator."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, clone

from lopsided._data import AnyPoints, BlockedPoints, Labels, Points
from lopsided._runtime.parameters import either, has_methods, whole
from lopsided._runtime.typing import Matrix, NeighborsLike
from lopsided.exceptions import InputError
from lopsided.neighbors import ExactNeighbors
lazy from lopsided._neighbors import class_search, mixed_lists, nearest_among, nearest_between

NEIGHBORS = either(whole(1), has_methods("kneighbors", "kneighbors_graph"))


class Finder:
    """`k` is the count of other rows wanted. `estimator` is what the sampler shows when fitted.

    With `counts_itself`, an estimator's `n_neighbors` is k + 1, as it is in imbalanced-learn.
    """

    def __init__(self, given: NeighborsLike, *, counts_itself: bool = True) -> None:
        if isinstance(given, Integral):
            self.estimator: BaseEstimator = ExactNeighbors(int(given) + counts_itself)
        else:
            self.estimator = clone(given)
        self.is_ours = isinstance(self.estimator, ExactNeighbors)
        self.k: int = max(1, self.estimator.n_neighbors - counts_itself)

    def among(self, points: AnyPoints, rows: np.ndarray | None = None, k: int = 0) -> np.ndarray:
        """The nearest other points of each point, or of those at `rows`: k, or all there are."""
        k = min(k or self.k, len(points) - 1)
        if self.is_ours:
            self._remember(points)
            return nearest_among(points, k, rows).rows
        rows = np.arange(len(points)) if rows is None else rows
        matrix = _in_memory(points).as_matrix()
        found = self._fitted(matrix).kneighbors(matrix[rows], k + 1, return_distance=False)
        # Among identical rows, a row may come anywhere in its own list, or not at all.
        itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
        return np.take_along_axis(found, itself_last[:, :k], axis=1)

    def between(
        self, points: AnyPoints, reference: np.ndarray, queries: np.ndarray, k: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """For the points at `queries`: distances to, and rows of, the nearest at `reference`."""
        k = min(k or self.k, len(reference))
        if self.is_ours:
            self._remember(points, reference)
            squared, rows = nearest_between(points, reference, queries, k)
            return np.sqrt(squared, out=squared), rows
        matrix = _in_memory(points).as_matrix()
        distances, found = self._fitted(matrix[reference]).kneighbors(matrix[queries], k)
        return distances, reference[found]

    def by_class(
        self, points: AnyPoints, classes: np.ndarray, members: np.ndarray | None, n_queries: int
    ) -> Callable[[np.ndarray], np.ndarray]:
        """A search among `members` or all rows, whose lists may be right only in their classes."""
        k = min(self.k, len(points if members is None else members) - 1)
        if not self.is_ours:
            if members is None:
                return lambda rows: self.among(points, rows, k)
            among = points.take(members)
            return lambda rows: members[self.among(among, np.searchsorted(members, rows), k)]

        self._remember(points)
        search = class_search(points, classes, k, members=members, n_queries=n_queries)
        return lambda rows: search(rows).rows

    def mixed(
        self, points: BlockedPoints, labels: Labels, asked: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of the rows marked `asked`, those with a neighbour of another class, and their lists."""

        if not self.is_ours:
            _in_memory(points)
        k = min(self.k, len(points) - 1)
        rows, lists = mixed_lists(points, labels.codes, labels.counts, k, asked)
        return rows, lists.rows

    def _remember(self, points: AnyPoints, rows: np.ndarray | None = None) -> None:
        if isinstance(points, Points):
            self.estimator._remember(points, rows)

    def _fitted(self, matrix: Matrix) -> BaseEstimator:
        # A classifier will not fit without labels, though its neighbours do not depend on them.
        if hasattr(self.estimator, "predict"):
            return self.estimator.fit(matrix, np.zeros(matrix.shape[0], int))
        self.estimator.fit(matrix)
        return self.estimator


def _in_memory(points: AnyPoints) -> Points:
    if isinstance(points, BlockedPoints):
        raise InputError(
            "A neighbour estimator of your own needs the table in memory. Give a number of "
            "neighbours in its place."
        )
    return points
