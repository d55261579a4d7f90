"""SMOTE within clusters."""

import math
from collections.abc import Iterator
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, clone
lazy from sklearn.cluster import MiniBatchKMeans

from lopsided._data import Points
from lopsided._plan import Block, LazyBlock
from lopsided._runtime.parameters import either, has_methods, one_of, optional, real, whole
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling.fields import Threaded, constructor
from lopsided._sampling.sampler import Task, warn
from lopsided._sampling.strategy import apportion
from lopsided.over_sampling._interpolation import BaseSMOTE, class_rows, draw, neighborhoods
lazy from lopsided._neighbors import reduce_distances

_AUTO_OR_NUMBER = either(one_of("auto"), real(-math.inf))


@constructor
class KMeansSMOTE(Threaded, BaseSMOTE):
    """SMOTE inside the clusters where the class is well represented, most in the sparsest.

    From Douzas, Bacao and Last, "Improving imbalanced learning through a heuristic oversampling
    method based on k-means and SMOTE", 2018.

    Parameters
    ----------
    {over_strategy}
    k_neighbors : int or estimator, default=2
        How many neighbours of its own class a row may step towards, or a search with `kneighbors`.
    kmeans_estimator : int or clusterer, optional
        A number of clusters for MiniBatchKMeans (8 by default), or a clusterer.
    cluster_balance_threshold : "auto" or float, default="auto"
        The least share of a cluster that the class must hold. "auto" is half of the class's share
        of all rows to be added.
    density_exponent : "auto" or float, default="auto"
        The power of a cluster's mean distance in its weight. "auto" grows with its size.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    kmeans_estimator_ : clusterer
        The fitted clusterer.
    cluster_balance_threshold_ : "auto" or float
        The threshold in use.
    nn_k_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = KMeansSMOTE(random_state=0).fit_resample(*make_example("subclusters"))
    >>> np.bincount(y).tolist()
    [473, 473]
    """

    _rules = BaseSMOTE._rules | {
        "kmeans_estimator": optional(either(whole(1), has_methods("fit", "predict"))),
        "cluster_balance_threshold": _AUTO_OR_NUMBER,
        "density_exponent": _AUTO_OR_NUMBER,
    }

    k_neighbors: NeighborsLike = 2
    kmeans_estimator: int | BaseEstimator | None = None
    cluster_balance_threshold: str | float = "auto"
    density_exponent: str | float = "auto"

    def _add(self, task: Task) -> Iterator[Block]:
        finder, points = self._own_class_finder(), task.view.points()
        clusters = self._clusters(points)
        for code, count in task.targets.items():
            pools = self._pools(task, code, clusters, finder.k)
            weights = self._weights([points.take(pool) for pool in pools])
            for pool, weight, share in zip(pools, weights, apportion(count, weights), strict=True):
                near = neighborhoods(finder, pool, points.take(pool))
                # Drawing the rounded-up count gives imbalanced-learn's rows; the surplus then goes.
                drawn = max(share, math.ceil(count * weight))
                block = draw(task.view, near, drawn, self.random_state)
                assert not isinstance(block, LazyBlock)
                yield block.select(np.arange(share))

    def _clusters(self, points: Points) -> np.ndarray:
        given = min(8, len(points)) if self.kmeans_estimator is None else self.kmeans_estimator
        if isinstance(given, Integral):
            self.kmeans_estimator_ = MiniBatchKMeans(given, random_state=self.random_state)
        else:
            self.kmeans_estimator_ = clone(given)
        single = getattr(self.kmeans_estimator_, "n_clusters", None) == 1
        self.cluster_balance_threshold_ = -np.inf if single else self.cluster_balance_threshold
        return self.kmeans_estimator_.fit_predict(points.as_matrix())

    def _pools(self, task: Task, code: int, clusters: np.ndarray, k: int) -> list[np.ndarray]:
        """The class's rows in each cluster that qualifies."""
        rows, sizes = class_rows(task, code, k), np.bincount(clusters)
        own = np.bincount(clusters[rows], minlength=len(sizes))
        threshold = self.cluster_balance_threshold_
        if isinstance(threshold, str):  # "auto"
            threshold = task.targets[code] / sum(task.targets.values()) / 2
        chosen = np.flatnonzero((own > k) & (own / np.maximum(sizes, 1) >= threshold))
        if not len(chosen):
            warn(
                f"Class {task.labels.label(code)!r} makes up {threshold:.0%} of no cluster, so all "
                "its clusters are used. Lower `cluster_balance_threshold`, or use more clusters."
            )
            chosen = np.flatnonzero(own > k)
        return [rows[clusters[rows] == cluster] for cluster in chosen] or [rows]

    def _weights(self, clusters: list[Points]) -> np.ndarray:
        """Each cluster's share of the new rows. Logarithms keep high powers from overflowing."""
        if len(clusters) == 1:
            return np.ones(1)
        sizes = np.array([len(points) for points in clusters])
        exponent = 0.16 * (np.log(sizes) / math.log(1.6)) ** 1.8
        if self.density_exponent != "auto":
            exponent[:] = self.density_exponent
        distances = np.array([_mean_distance(points) for points in clusters])
        sparsity = exponent * np.log(np.maximum(distances, 1e-300)) - np.log(sizes)
        weights = np.exp(sparsity - sparsity.max())
        return weights / weights.sum()


def _mean_distance(points: Points) -> float:
    sums = reduce_distances(points, points, lambda _, squared: np.sqrt(squared, out=squared).sum())
    return float(sum(sums)) / (len(points) * (len(points) - 1))
