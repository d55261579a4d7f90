"""`compare` as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
lazy from sklearn.utils.validation import check_is_fitted

from lopsided._runtime.typing import Columns, Label, Seed, TableLike, VectorLike
from lopsided._sampling.fields import constructor
from lopsided.comparison._experiment import compare
from lopsided.model import TableClassifier
from lopsided.model._fitting import checked_labels, positive_among


@constructor
class AutoClassifier(ClassifierMixin, BaseEstimator):
    """Run `compare` when fitted, and predict with the model that it recommends.

    Parameters
    ----------
    positive, miss_cost, false_alarm_cost, capacity, min_recall, min_precision, class_costs, \
groups, time, prevalence, drop, keep, increasing, decreasing, cv, learners, samplers, \
time_limit, random_state, n_jobs
        As `compare` takes them. Give costs, groups and times as numbers or the names of columns, so
        that they follow the rows into a fold.
    diagnosis : bool, default=False
        Whether to diagnose the table too, which may add treatments to try.

    Attributes
    ----------
    comparison_ : Comparison
        The whole result, with the promise and the leaderboard.
    model_ : TableClassifier
        The recommended model, which can be saved.
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of str
        Only where `X` has names.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> model = AutoClassifier(miss_cost=9, learners=["logistic"], samplers=[]).fit(X, y)
    >>> model.comparison_.decision.threshold, model.predict_proba(X[:3]).shape
    (0.1, (3, 2))
    """

    positive: Label | Sequence[Label] | None = None
    miss_cost: float | str | None = None
    false_alarm_cost: float | str | None = None
    capacity: float | None = None
    min_recall: float | None = None
    min_precision: float | None = None
    class_costs: Mapping[Any, float | str] | None = None
    groups: str | Literal[False] | None = None
    time: str | Literal[False] | None = None
    prevalence: float | None = None
    drop: Columns | None = None
    keep: Columns | None = None
    increasing: Columns | None = None
    decreasing: Columns | None = None
    cv: object = None
    learners: object = None
    samplers: object = None
    diagnosis: bool = False
    time_limit: float | None = None
    random_state: Seed = 0
    n_jobs: int | None = None

    def fit(self, X: TableLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Run `compare` on these rows.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            Raw columns.
        y : array-like of shape (n_samples,)
            Their labels. Rows with a blank one are left out.
        sample_weight : array-like of shape (n_samples,), optional
            How many cases each row stands for.

        Returns
        -------
        self
            The fitted estimator.
        """
        options, labels = self.get_params(deep=False), checked_labels(X, y)
        options["positive"] = positive_among(labels, self.positive, None)
        self.comparison_ = compare(X, y, sample_weight=sample_weight, **options)
        self.model_ = self.comparison_.model
        self.__dict__.pop("feature_names_in_", None)
        for name in {"classes_", "n_features_in_", "feature_names_in_"} & vars(self.model_).keys():
            setattr(self, name, getattr(self.model_, name))
        return self

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """Give calibrated probabilities.

        Parameters
        ----------
        X : array-like, sparse matrix, table, dict or list of dicts
            New rows. Columns are matched by name.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def predict(self, X: TableLike) -> np.ndarray:
        """The class that the rule chooses, which is seldom the likeliest one.

        Parameters
        ----------
        X : array-like, sparse matrix, table, dict or list of dicts
            New rows. Columns are matched by name.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        check_is_fitted(self)
        return self.model_.predict(X)

    def __sklearn_tags__(self) -> Tags:
        return TableClassifier().__sklearn_tags__()
