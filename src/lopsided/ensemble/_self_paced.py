"""The self-paced ensemble."""

from dataclasses import field
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from lopsided._data import as_table
from lopsided._runtime.parameters import whole
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided._sampling import strategy
from lopsided._sampling.fields import (
    Seeded,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.seeds import SEED_LIMIT, generator
from lopsided._sampling.strategy import apportion
from lopsided.ensemble._base import BalancedEnsemble, refuse_empty_classes
from lopsided.ensemble._learners import learner_for


@constructor
class SelfPacedEnsembleClassifier(
    Threaded, Seeded, Targeted, ClassifierMixin, MetaEstimatorMixin, BalancedEnsemble
):
    """Average members whose common rows are chosen by how hard the earlier members found them.

    A row's hardness is one less the mean probability that the members so far give its class. The
    first member's rows are drawn at random. For member i of 0 to n - 1, a class is cut into bins of
    equal width in hardness, and a bin supplies rows in proportion to 1 / (its mean hardness +
    tan(pi/2 x i/(n - 1))). So easy rows dominate at first, and all bins count alike in the end.

    Parameters
    ----------
    estimator : classifier, optional
        By default a decision tree. One without `predict_proba` casts whole votes.
    n_estimators : int, default=50
        The number of members.
    k_bins : int, default=10
        The number of bins of hardness.
    sampling_strategy
        As in `RandomUnderSampler`. Each class that it names is binned by itself.
    n_jobs : int, optional
        Threads for passing many rows down a tree; by default every core.
    {random_state}

    Attributes
    ----------
    estimators_ : list of classifiers
        The fitted members.
    estimators_samples_ : list of ndarray
        The source rows that each member learnt from.
    feature_importances_ : ndarray of shape (n_features,)
        The members' mean, if they have it.
    estimator_ : classifier
        The unfitted member.

    References
    ----------
    Liu, Cao, Gao, Bian, Chen, Chang and Liu, "Self-paced ensemble for highly imbalanced massive
    data classification", 2020. As in the authors' code, the first member votes too.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> model = SelfPacedEnsembleClassifier(n_estimators=10, random_state=0).fit(X, y)
    >>> model.predict_proba(X).shape, float(y[model.estimators_samples_[-1]].mean())
    ((500, 2), 0.5)
    """

    _rules = {"k_bins": whole(1)}

    estimator: BaseEstimator | None = field(default=None, kw_only=False)
    n_estimators: int = 50
    k_bins: int = 10

    def fit(self, X: TableLike, y: VectorLike) -> Self:
        """Fit the members one after another.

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
        targets = strategy.resolve(self.sampling_strategy, labels, strategy.UNDER)
        refuse_empty_classes(targets)
        learner, rng = learner_for(self._chosen_estimator()), generator(self.random_state)
        table = as_table(learner.prepare(X))
        own_class = np.arange(len(labels)) * self.n_classes_ + labels.codes
        errors = np.zeros(len(labels))  # Summed over the members so far.

        def choose(code: int, number: int) -> np.ndarray:
            rows = labels.rows(code)
            if code not in targets:
                return rows
            pace = np.tan(np.pi / 2 * number / max(self.n_estimators - 1, 1))
            hardness = errors[rows] / max(number, 1)
            return rows[draw_by_hardness(hardness, targets[code], self.k_bins, pace, rng)]

        members, samples = [], []
        for number in range(self.n_estimators):
            rows = np.concatenate([choose(code, number) for code in labels.rarest_first.tolist()])
            y_drawn = labels.classes[labels.codes[rows]]
            members.append(learner.fit(learner.new(rng), table.take(rows), y_drawn))
            samples.append(rows)
            if number < self.n_estimators - 1:
                with using_jobs(self.n_jobs):
                    probabilities = learner.probabilities(members[-1], table.data, self.classes_)
                errors += 1 - probabilities.take(own_class)
        self.estimator_ = learner.prototype
        self.estimators_, self.estimators_samples_ = members, samples
        return self

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The members' mean probability of each class.

        Parameters
        ----------
        X
            As in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        check_is_fitted(self, "estimators_")
        learner = learner_for(self.estimator_)
        X = learner.prepare(self._read_matrix(X, reset=False))
        total = np.zeros((X.shape[0], self.n_classes_))
        with using_jobs(self.n_jobs):
            for member in self.estimators_:
                total += learner.probabilities(member, X, self.classes_)
        return total / len(self.estimators_)

    def predict(self, X: TableLike) -> np.ndarray:
        """The most probable class.

        Parameters
        ----------
        X
            As in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]

    @property
    def feature_importances_(self) -> np.ndarray:
        """The members' mean importance of each column."""
        check_is_fitted(self, "estimators_")
        return np.mean([member.feature_importances_ for member in self.estimators_], axis=0)

    def _chosen_estimator(self) -> BaseEstimator:
        return DecisionTreeClassifier() if self.estimator is None else self.estimator

    def __sklearn_tags__(self) -> Tags:
        tags, inputs = super().__sklearn_tags__(), get_tags(self._chosen_estimator()).input_tags
        tags.input_tags.sparse, tags.input_tags.allow_nan = inputs.sparse, inputs.allow_nan
        return tags


def draw_by_hardness(
    hardness: np.ndarray, count: int, k_bins: int, pace: float, rng: np.random.RandomState
) -> np.ndarray:
    """Exactly `count` distinct positions in `hardness`."""
    # Unlike RandomState, this draws a few of many without shuffling them all.
    draw = np.random.default_rng(rng.randint(SEED_LIMIT)).choice
    low, span = hardness.min(), np.ptp(hardness)
    if span == 0:
        return draw(len(hardness), count, replace=False)
    bins = np.minimum(((hardness - low) / span * k_bins).astype(np.intp), k_bins - 1)
    sizes = np.bincount(bins)
    means = np.bincount(bins, hardness) / np.maximum(sizes, 1)
    quotas = _quotas(count, 1 / (means + pace), sizes)
    return np.concatenate(
        [
            draw((bins == at).nonzero()[0], quotas[at], replace=False)
            for at in quotas.nonzero()[0].tolist()
        ]
    )


def _quotas(count: int, weights: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Share out `count` by weight. What a bin cannot supply goes to the others."""
    quotas = np.zeros_like(sizes)
    while missing := count - quotas.sum():
        shares = apportion(missing, weights * (quotas < sizes))
        quotas = np.minimum(quotas + shares, sizes)
    return quotas
