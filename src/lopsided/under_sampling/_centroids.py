"""Replacing a class by the centres of its clusters."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
lazy from sklearn.cluster import KMeans

from lopsided._data import Points
from lopsided._plan import Block, Literal, Plan, Take
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.parameters import has_methods, one_of, optional
from lopsided._sampling.fields import (
    Measuring,
    Seeded,
    Synthesising,
    Targeted,
    constructor,
)
from lopsided._sampling.sampler import Task
from lopsided.exceptions import InputError
from lopsided.under_sampling.base import BaseUnderSampler
lazy from lopsided._neighbors import nearest_in


@constructor
class ClusterCentroids(Synthesising, Measuring, Seeded, Targeted, BaseUnderSampler):
    """Replace the rows of a class by as many k-means centres as it should have rows.

    A centre takes its categories and blanks from the row nearest to it.

    Parameters
    ----------
    {under_strategy}
    estimator : clusterer with `n_clusters` and `cluster_centers_`, optional
        By default KMeans.
    voting : {"auto", "soft", "hard"}, default="auto"
        "soft" gives the centres, and "hard" the row nearest each. "auto" is "hard" for sparse X.
    {random_state}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    estimator_ : clusterer
        As fitted to the last class.
    voting_ : str
        "soft" or "hard".
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> ClusterCentroids(random_state=0).fit_resample([[1.0], [2.0], [6.0], [9.0]], [0, 0, 0, 1])
    ([[3.0], [9.0]], [0, 1])
    """

    _rules = {
        "estimator": optional(has_methods("fit", "predict")),
        "voting": one_of("auto", "hard", "soft"),
    }

    estimator: BaseEstimator | None = None
    voting: str = "auto"

    def _plan(self, task: Task) -> Plan:
        given = self.estimator
        self.estimator_ = KMeans(random_state=self.random_state) if given is None else clone(given)
        if "n_clusters" not in self.estimator_.get_params():
            raise InputError("`estimator` must be a clusterer with an `n_clusters` parameter.")
        automatic = "hard" if is_sparse(task.view.table.data) else "soft"
        self.voting_ = automatic if self.voting == "auto" else self.voting
        return Plan(*(self._block(task, code) for code in range(len(task.labels.classes))))

    def _block(self, task: Task, code: int) -> Block:
        view, rows, count = task.view, task.labels.rows(code), task.targets.get(code)
        if not count:
            return Take(rows[:count])
        matrix = view.points(rows).as_matrix()
        self.estimator_.set_params(n_clusters=count).fit(matrix)
        if not hasattr(self.estimator_, "cluster_centers_"):
            raise RuntimeError("`estimator` must have a `cluster_centers_` attribute once fitted.")
        centres = self.estimator_.cluster_centers_
        queries = Points.of_numbers(sparse.csr_matrix(centres) if is_sparse(matrix) else centres)
        nearest = nearest_in(Points.of_numbers(matrix), queries, 1).rows[:, 0]
        if self.voting_ == "hard":
            return Take(rows[nearest])
        values, base = view.in_own_units(centres), np.arange(len(centres))
        return Literal(pool=rows[nearest], base=base, columns=view.numeric, values=values)
