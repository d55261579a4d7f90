"""A neighbours parameter, which is a count for our search or the user's own estimator."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone

from lopsided._data import Points
from lopsided._parameters import either, has_methods, whole
from lopsided.neighbors import ExactNeighbors

NEIGHBORS = either(whole(1), has_methods("kneighbors", "kneighbors_graph"))


class Finder:
    """`k` is the count of other rows wanted. `estimator` is what the sampler shows when fitted.

    With `counts_itself`, an estimator's `n_neighbors` is k + 1, as it is in imbalanced-learn.
    """

    def __init__(self, given: Any, *, counts_itself: bool = True) -> None:
        if isinstance(given, Integral):
            self.estimator: Any = ExactNeighbors(int(given) + counts_itself)
        else:
            self.estimator = clone(given)
        self.is_ours = isinstance(self.estimator, ExactNeighbors)
        self.k: int = max(1, self.estimator.n_neighbors - counts_itself)

    def among(self, points: Points, rows: np.ndarray | None = None, k: int = 0) -> np.ndarray:
        """The nearest other points of each point, or of those at `rows`: k, or all there are."""
        k = min(k or self.k, len(points) - 1)
        if self.is_ours:
            from lopsided._neighbors import nearest_among

            self.estimator._remember(points)
            return nearest_among(points, k, rows).rows
        rows = np.arange(len(points)) if rows is None else rows
        matrix = points.as_matrix()
        found = self._fitted(matrix).kneighbors(matrix[rows], k + 1, return_distance=False)
        # Among identical rows, a row may come anywhere in its own list, or not at all.
        itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
        return np.take_along_axis(found, itself_last[:, :k], axis=1)

    def between(
        self, points: Points, reference: np.ndarray, queries: np.ndarray, k: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """For the points at `queries`: distances to, and rows of, the nearest at `reference`."""
        k = min(k or self.k, len(reference))
        if self.is_ours:
            from lopsided._neighbors import nearest_between

            self.estimator._remember(points, reference)
            squared, rows = nearest_between(points, reference, queries, k)
            return np.sqrt(squared, out=squared), rows
        matrix = points.as_matrix()
        distances, found = self._fitted(matrix[reference]).kneighbors(matrix[queries], k)
        return distances, reference[found]

    def by_class(
        self, points: Points, classes: np.ndarray, members: np.ndarray, n_queries: int, k: int = 0
    ) -> Callable[[np.ndarray], np.ndarray]:
        """A search among `members`, whose lists may be right only in their classes."""
        k = min(k or self.k, len(members) - 1)
        if not self.is_ours:
            among = points.take(members)
            return lambda rows: members[self.among(among, np.searchsorted(members, rows), k)]
        from lopsided._neighbors import ClassSearch

        self.estimator._remember(points)
        search = ClassSearch(points, classes, k, members=members, n_queries=n_queries)
        return lambda rows: search.neighbors(rows).rows

    def _fitted(self, matrix: Any) -> Any:
        # A classifier will not fit without labels, though its neighbours do not depend on them.
        if hasattr(self.estimator, "predict"):
            return self.estimator.fit(matrix, np.zeros(matrix.shape[0], int))
        self.estimator.fit(matrix)
        return self.estimator
