"""EasyEnsemble: boosted members, each on its own balanced sample."""

from dataclasses import field
from typing import Self

from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.utils import Tags, get_tags

from lopsided._runtime.typing import TableLike, VectorLike
from lopsided._sampling.fields import constructor
from lopsided.ensemble._bagged import BaggedEnsemble


@constructor
class EasyEnsembleClassifier(BaggedEnsemble):
    """Average AdaBoost classifiers that each see all rare rows and a few of the common ones.

    Parameters
    ----------
    n_estimators : int, default=10
        The number of samples, and so of members.
    estimator : classifier, optional
        By default scikit-learn's `AdaBoostClassifier`.
    warm_start, sampling_strategy, replacement, n_jobs, random_state, verbose
        As in `BalancedBaggingClassifier`.

    Attributes
    ----------
    estimators_, estimators_samples_, estimators_features_, estimator_
        As in `BalancedBaggingClassifier`. Every bag is the whole table.

    References
    ----------
    Liu, Wu and Zhou, "Exploratory undersampling for class-imbalance learning", 2009.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> model = EasyEnsembleClassifier(3, random_state=0).fit(X, y)
    >>> model.decision_function(X).shape, type(model.estimators_[0][-1]).__name__
    ((500,), 'AdaBoostClassifier')
    """

    n_estimators: int = field(default=10, kw_only=False)
    estimator: BaseEstimator | None = field(default=None, kw_only=False)

    def __post_init__(self) -> None:
        self.max_samples, self.bootstrap = 1.0, False
        super().__post_init__()

    def fit(self, X: TableLike, y: VectorLike) -> Self:
        """Fit each member on a random under-sample of the table.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            The rows. A frame may hold text, categories and dates.
        y : array-like of shape (n_samples,)
            Their labels.

        Returns
        -------
        self
            The fitted estimator.
        """
        X, labels = self._begin_fit(X, y)
        self._fit_bags(X, labels, self._new_sampler(), self._chosen_estimator())
        return self

    def _chosen_estimator(self) -> BaseEstimator:
        return AdaBoostClassifier() if self.estimator is None else self.estimator

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._chosen_estimator()).input_tags.allow_nan
        return tags
