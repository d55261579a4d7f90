"""Distances between rows of categories."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data

from lopsided._neighbors.value_difference import ValueDifferences, class_shares
from lopsided._runtime.parameters import Constraint, check_parameters, either, one_of, whole
from lopsided._runtime.threads import run_all, spans
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided._sampling.fields import constructor
from lopsided.exceptions import InputError

__all__ = ["ValueDifferenceMetric"]

_RULES = {
    "n_categories": either(
        one_of("auto"), Constraint(lambda value: np.ndim(value) == 1, "a count for each column")
    ),
    "k": whole(1),
    "r": whole(0),
}


@constructor
class ValueDifferenceMetric(BaseEstimator):
    """Two categories are near when their rows have the same mix of classes.

    Columns hold codes from 0, as `OrdinalEncoder` makes them. From Stanfill and Waltz, "Toward
    memory-based reasoning", 1986.

    Parameters
    ----------
    n_categories : "auto" or list of int, default="auto"
        "auto" takes each column's largest code plus one.
    k : int, default=1
        The order of the norm between two categories' class shares.
    r : int, default=2
        The power to which each column's distance is raised before they are added.

    Attributes
    ----------
    n_categories_ : array of shape (n_features,)
        The categories of each column.
    proba_per_class_ : list of arrays of shape (n_categories, n_classes)
        For each column, each category's class shares: zeros for a category with no rows.

    Examples
    --------
    >>> colours = [[0], [0], [1], [1], [2], [2]]
    >>> metric = ValueDifferenceMetric().fit(colours, [1, 1, 1, 0, 0, 0])
    >>> metric.pairwise([[0]], [[0], [1], [2]])
    array([[0., 1., 4.]])
    """

    n_categories: str | Sequence[int] | np.ndarray = "auto"
    k: int = 1
    r: int = 2

    def fit(self, X: TableLike, y: VectorLike) -> Self:
        """Count the classes within each category.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The codes.
        y : array-like of shape (n_samples,)
            Their labels.

        Returns
        -------
        self
            The fitted estimator.
        """
        check_parameters(type(self).__name__, vars(self), _RULES)
        X, y = validate_data(self, X, y, dtype=np.int32)
        check_non_negative(X, type(self).__name__)
        check_classification_targets(y)
        if isinstance(self.n_categories, str):
            self.n_categories_ = X.max(axis=0) + 1
        elif len(self.n_categories) == X.shape[1]:
            self.n_categories_ = np.asarray(self.n_categories)
        else:
            raise InputError(
                f"n_categories has {len(self.n_categories)} counts for {X.shape[1]} columns."
            )
        self._check_codes(X, "X")

        classes = np.unique(y, return_inverse=True)[1]
        columns = zip(X.T, self.n_categories_, strict=True)
        self.proba_per_class_ = [class_shares(codes, int(n), classes) for codes, n in columns]
        return self

    def pairwise(self, X: TableLike, Y: TableLike | None = None) -> np.ndarray:
        """Measure from each row of X to each row of Y.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The codes.
        Y : array-like of shape (n_others, n_features), optional
            X by default.

        Returns
        -------
        ndarray of shape (n_rows, n_others)
            The distances.
        """
        check_is_fitted(self)
        X = self._check_codes(X, "X")
        Y = X if Y is None else self._check_codes(Y, "Y")
        to_Y = ValueDifferences(self.proba_per_class_, Y, self.k, self.r)
        distances = np.zeros((len(X), len(Y)))
        run_all(lambda rows: to_Y.add_to(distances[rows], X[rows]), spans(len(X), to_Y.tile_height))
        return distances

    def _check_codes(self, table: TableLike, name: str) -> np.ndarray:
        codes = check_array(table, dtype=np.int32, ensure_non_negative=True, input_name=name)
        if codes.shape[1] != self.n_features_in_:
            raise InputError(
                f"{name} has {codes.shape[1]} columns, but the metric was fitted on "
                f"{self.n_features_in_}."
            )
        largest = codes.max(axis=0)
        if (unknown := largest >= self.n_categories_).any():
            column = unknown.argmax()
            raise InputError(
                f"Column {column} of {name} holds the code {largest[column]}, but has only "
                f"{self.n_categories_[column]} categories. Raise `n_categories`."
            )
        return codes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.target_tags.required = True
        return tags
