"""A neighbours parameter, which is a count for our search or the user's own estimator."""

from collections.abc import Callable
from itertools import product
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, clone

from lopsided._data import AnyPoints, BlockedPoints, Labels, Points
from lopsided._runtime.parameters import either, has_methods, whole
from lopsided._runtime.typing import Matrix, NeighborsLike
from lopsided.exceptions import InputError
from lopsided.neighbors import ExactNeighbors
lazy from lopsided._neighbors import (
    class_search,
    classes_in_blocks,
    mixed_lists,
    nearest_among,
    nearest_between,
)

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
        # One with a metric of its own must be fitted, as any other estimator is.
        self.is_ours = (
            isinstance(self.estimator, ExactNeighbors) and self.estimator.metric == "euclidean"
        )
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
            return points.distances(squared), rows
        matrix = _in_memory(points).as_matrix()
        distances, found = self._fitted(matrix[reference]).kneighbors(matrix[queries], k)
        return distances, reference[found]

    def from_other_groups(self, points: Points, groups: np.ndarray, k: int) -> np.ndarray:
        """Each point's k nearest among those of other `groups`, which are numbered from 0.

        Two group numbers differ in some bit. So a search across each bit finds them all, however
        large a group is.
        """
        found = self.among(points, k=k)
        asked = np.flatnonzero((groups[found] == groups[:, None]).any(axis=1))
        bits = int(groups.max()).bit_length()
        distances: np.ndarray = np.full((len(asked), bits, k), np.inf)
        rows: np.ndarray = np.zeros(distances.shape, np.int64)
        for bit, side in product(range(bits), (0, 1)):
            is_across = (groups >> bit & 1) != side
            if len(own := np.flatnonzero(~is_across[asked])):
                near, across = self.between(points, np.flatnonzero(is_across), asked[own], k)
                width = near.shape[1]
                distances[own, bit, :width], rows[own, bit, :width] = near, across
        distances, rows = (each.reshape(len(asked), bits * k) for each in (distances, rows))
        rows = np.take_along_axis(rows, np.lexsort((rows, distances)), axis=1)
        is_repeat = np.diff(rows, axis=1, prepend=-1) == 0
        found[asked] = np.take_along_axis(rows, is_repeat.argsort(kind="stable")[:, :k], axis=1)
        return found

    def by_class(
        self, points: AnyPoints, labels: Labels, members: np.ndarray | None, n_queries: int
    ) -> Callable[[np.ndarray], np.ndarray]:
        """A search among `members` or all rows, whose lists may be right only in their classes."""
        k = min(self.k, len(points if members is None else members) - 1)
        if not self.is_ours:
            if members is None:
                return lambda rows: self.among(points, rows, k)
            among = points.take(members)
            return lambda rows: members[self.among(among, np.searchsorted(members, rows), k)]

        if isinstance(points, BlockedPoints) and members is None:
            common = labels.codes == labels.counts.argmax()
            if points.table.holds_marked(~common):
                return lambda rows: classes_in_blocks(points, common, rows, k).rows
        self._remember(points)
        search = class_search(points, labels.codes, k, members=members, n_queries=n_queries)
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
            self.estimator._borrow(points, rows)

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
