"""The exact neighbour search, for use on its own."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array

from lopsided._data import Points, View, as_table
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.parameters import JOBS, METRIC, check_parameters, one_of, whole
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import TableLike
from lopsided.exceptions import InputError
lazy from lopsided._neighbors import nearest_among, nearest_in

__all__ = ["ExactNeighbors"]

_RULES = {"n_neighbors": whole(1), "metric": METRIC, "n_jobs": JOBS}


def _numbers(X: TableLike) -> Any:
    view = View(as_table(X))
    numbers = check_array(X, dtype=np.float64) if view.categorical else view.coordinates()[0]
    if np.isnan(numbers.data if is_sparse(numbers) else numbers).any():
        raise InputError("ExactNeighbors takes numbers without blanks (NaN).")
    return numbers


class ExactNeighbors(BaseEstimator):
    """Nearest rows by Euclidean or cosine distance, as scikit-learn's NearestNeighbors gives them.

    Results are those of a float64 search of every pair. Equal distances go by row number.

    Parameters
    ----------
    n_neighbors : int, default=5
        The length of a list, unless a method is given another.
    metric : {"euclidean", "cosine"}, default="euclidean"
        By cosine, a row of zeros is at 0 from its like, and at 1 from all others.
    n_jobs : int, optional
        The most threads; all cores by default.

    Attributes
    ----------
    n_samples_fit_, n_features_in_ : int
        The rows and columns that are searched.

    Examples
    --------
    >>> distances, rows = ExactNeighbors(n_neighbors=1).fit([[0], [1], [5]]).kneighbors()
    >>> rows.ravel().tolist(), distances.ravel().tolist()
    ([1, 0, 1], [1.0, 1.0, 4.0])
    """

    def __init__(
        self, n_neighbors: int = 5, *, metric: str = "euclidean", n_jobs: int | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Remember the rows, without copying those that are float64 already.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            Numbers without blanks, or a column of vectors.
        y : object, optional
            Not used.

        Returns
        -------
        self
            The fitted estimator.
        """
        check_parameters("ExactNeighbors", vars(self), _RULES)
        points = Points.of_numbers(_numbers(X))
        self._borrow(points.by_direction() if self.metric == "cosine" else points)
        self._is_borrowed = False
        return self

    def _borrow(self, points: Points, rows: np.ndarray | None = None) -> None:
        """Answer for a sampler's points, which are left out of a pickle."""
        self._points, self._rows, self._is_borrowed = points, rows, True
        self.n_samples_fit_ = len(points if rows is None else rows)
        self.n_features_in_ = points.width - points.on_sphere

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        dropped = ("_points", "_rows") if state.get("_is_borrowed") else ()
        return {name: value for name, value in state.items() if name not in dropped}

    @property
    def _reference(self) -> Points:
        return self._points if self._rows is None else self._points.take(self._rows)

    def kneighbors(
        self,
        X: TableLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Find each query's nearest rows, nearest first.

        Parameters
        ----------
        X : array-like, sparse matrix or table, optional
            The queries. By default each fitted row, which is left out of its own list.
        n_neighbors : int, optional
            In place of the estimator's.
        return_distance : bool, default=True
            If False, only the rows are returned.

        Returns
        -------
        distances, rows : ndarray of shape (n_queries, n_neighbors)
            The distances, and the positions among the fitted rows.
        """

        if not hasattr(self, "_points"):
            raise NotFittedError("Call `fit` before asking for neighbours.")
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        with using_jobs(self.n_jobs):
            if X is None:
                squared, rows = nearest_among(self._reference, k)
            else:
                squared, rows = nearest_in(self._reference, self._queries(X), k)
        return (self._points.distances(squared), rows) if return_distance else rows

    def kneighbors_graph(
        self, X: TableLike | None = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> sparse.csr_matrix:
        """Give the neighbours as a sparse matrix.

        Parameters
        ----------
        X : array-like, sparse matrix or table, optional
            The queries. By default each fitted row, which is left out of its own list.
        n_neighbors : int, optional
            In place of the estimator's.
        mode : {"connectivity", "distance"}, default="connectivity"
            Whether it holds ones or distances.

        Returns
        -------
        csr_matrix of shape (n_queries, n_fitted)
            A line for each query.
        """
        check_parameters("ExactNeighbors", locals(), {"mode": one_of("connectivity", "distance")})
        distances, rows = self.kneighbors(X, n_neighbors)
        values = distances.ravel() if mode == "distance" else np.ones(rows.size)
        starts = np.arange(0, rows.size + 1, rows.shape[1])
        return sparse.csr_matrix((values, rows.ravel(), starts), (len(rows), self.n_samples_fit_))

    def _queries(self, X: TableLike) -> Points:
        numbers = _numbers(X)
        if numbers.shape[1] != self.n_features_in_ or self._points.codes.size:
            raise InputError(
                f"X has {numbers.shape[1]} features, but ExactNeighbors is expecting "
                f"{self.n_features_in_} features as input, all of them numbers."
            )
        if self._points.is_sparse:
            numbers = sparse.csr_matrix(numbers)
        elif is_sparse(numbers):
            numbers = numbers.toarray()
        points = Points.of_numbers(numbers)
        return points.by_direction() if self._points.on_sphere else points

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
