"""Bagging with a sampler before each member."""

from dataclasses import field
from typing import Self

from sklearn.base import BaseEstimator, clone
from sklearn.tree import DecisionTreeClassifier

from lopsided._runtime.parameters import BOOLEAN, either, has_methods, optional, real, whole
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided._sampling import strategy
from lopsided._sampling.fields import constructor
from lopsided._sampling.sampler import warn
from lopsided.ensemble._bagged import BaggedEnsemble, takes_strategy
from lopsided.under_sampling import RandomUnderSampler

_AMOUNT = either(whole(1), real(0, 1, above=True))


@constructor
class BalancedBaggingClassifier(BaggedEnsemble):
    """Bagging in which each bag is balanced before its member learns from it.

    Parameters
    ----------
    estimator : classifier, optional
        By default a decision tree.
    n_estimators : int, default=10
        The number of members.
    max_samples, max_features, bootstrap, bootstrap_features, oob_score, warm_start
        As in scikit-learn's `BaggingClassifier`.
    sampling_strategy : str, float, dict or callable, default="auto"
        It applies to each bag, and replaces that of `sampler`.
    replacement : bool, default=False
        Whether the default sampler may draw a row more than once.
    n_jobs : int, optional
        By default, scikit-learn's trees after random under-sampling use every core, and anything
        else uses one.
    {random_state}
    verbose : int, default=0
        Above 0, a line is printed for each member.
    sampler : sampler, optional
        By default a `RandomUnderSampler`. With `SMOTE` this is SMOTEBagging.

    Attributes
    ----------
    estimators_ : list of Pipeline
        The fitted "sampler" and "classifier" of each member.
    estimators_samples_, estimators_features_ : list of ndarray
        The row and column numbers of each bag.
    estimator_, sampler_ : estimator
        The unfitted pipeline, and its sampler.
    oob_score_, oob_decision_function_ : float, ndarray
        From the members whose bags lack each row.

    References
    ----------
    Wang and Yao, "Diversity analysis on imbalanced data sets by using ensemble models", 2009.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> model = BalancedBaggingClassifier(random_state=0).fit(X, y)
    >>> model.predict_proba(X).shape, list(model.estimators_[0].named_steps)
    ((500, 2), ['sampler', 'classifier'])
    """

    _rules = {
        "max_samples": optional(_AMOUNT),
        "max_features": _AMOUNT,
        "bootstrap_features": BOOLEAN,
        "oob_score": BOOLEAN,
        "sampler": optional(has_methods("fit_resample")),
        # Which of these apply is for the sampler to say.
        "sampling_strategy": either(strategy.RULES[strategy.UNDER], strategy.RULES[strategy.OVER]),
    }

    estimator: BaseEstimator | None = field(default=None, kw_only=False)
    n_estimators: int = field(default=10, kw_only=False)
    max_samples: float | None = 1.0
    max_features: float = 1.0
    bootstrap: bool = True
    bootstrap_features: bool = False
    oob_score: bool = False
    sampler: BaseEstimator | None = None

    def fit(self, X: TableLike, y: VectorLike) -> Self:
        """Draw the bags, balance each, and fit a member on it.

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
        self.sampler_ = self._own_sampler()
        estimator = DecisionTreeClassifier() if self.estimator is None else self.estimator
        self._fit_bags(X, labels, self.sampler_, estimator)
        return self

    def _own_sampler(self) -> BaseEstimator:
        if self.sampler is None:
            sampler = RandomUnderSampler(replacement=self.replacement)
        else:
            sampler = clone(self.sampler)
        if takes_strategy(sampler):
            if sampler.sampling_strategy not in ("auto", self.sampling_strategy):
                warn(
                    f"The sampler's sampling_strategy={sampler.sampling_strategy!r} is replaced by "
                    f"the ensemble's, {self.sampling_strategy!r}. Set it on the ensemble."
                )
            sampler.sampling_strategy = self.sampling_strategy
        return sampler
