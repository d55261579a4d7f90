"""RUSBoost: AdaBoost with random under-sampling in every round."""

import warnings
from dataclasses import field
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.utils import check_array
from sklearn.utils.validation import has_fit_parameter

from lopsided._data import as_table
from lopsided._runtime.parameters import one_of
from lopsided._runtime.typing import Matrix, TableLike, VectorLike
from lopsided._sampling.fields import Seeded, Targeted, constructor
from lopsided._sampling.seeds import SEED_LIMIT, generator
from lopsided.ensemble._adaboost import stump_unless
from lopsided.ensemble._base import EnsembleWithSamplers, draw_rows, read_sample_weight
from lopsided.ensemble._boosting import EPSILON, RULES, Round, boost, samme_round, weighted_error
from lopsided.ensemble._learners import BaseLearner, learner_for
from lopsided.ensemble._raw_columns import reads_raw_columns
from lopsided.exceptions import ParameterError

_FIRST_ROUND_TRIES = 10


@reads_raw_columns
@constructor
class RUSBoostClassifier(Seeded, Targeted, EnsembleWithSamplers, AdaBoostClassifier):
    """Boosting in which each member learns from a balanced sample and is judged on all rows.

    Boosting ends early at a member that is perfect, or no better than chance.

    Parameters
    ----------
    estimator : classifier, optional
        It must take `sample_weight`. By default a tree of depth 1.
    n_estimators, learning_rate, random_state
        As in scikit-learn's `AdaBoostClassifier`.
    algorithm : {"SAMME", "SAMME.R"}, default="deprecated"
        Deprecated. "SAMME.R" reweights rows by probabilities and gives members equal votes.
    sampling_strategy, replacement
        As in `RandomUnderSampler`.

    Attributes
    ----------
    estimators_, estimator_weights_, estimator_errors_, feature_importances_, estimator_
        As in scikit-learn's `AdaBoostClassifier`.
    samplers_, pipelines_ : list
        Each member's fitted sampler, alone and followed by the member.
    base_sampler_ : RandomUnderSampler
        The unfitted sampler.

    References
    ----------
    Seiffert, Khoshgoftaar, Van Hulse and Napolitano, "RUSBoost: a hybrid approach to alleviating
    class imbalance", 2010.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> model = RUSBoostClassifier(n_estimators=5, learning_rate=0.1, random_state=0).fit(X, y)
    >>> len(list(model.staged_predict(X)))
    5
    """

    _rules = RULES | {"algorithm": one_of("deprecated", "SAMME", "SAMME.R")}

    estimator: BaseEstimator | None = field(default=None, kw_only=False)
    n_estimators: int = 50
    learning_rate: float = 1.0
    algorithm: str = "deprecated"
    replacement: bool = False

    def fit(self, X: TableLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Boost, starting from `sample_weight` or from equal weights.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            The rows. A frame may hold text, categories and dates.
        y : array-like of shape (n_samples,)
            Their labels.
        sample_weight : array-like of shape (n_samples,), optional
            A weight for each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        X, labels = self._begin_fit(X, y)
        start = read_sample_weight(sample_weight, len(labels))
        learner = self._checked_learner()
        # The inherited methods refuse blanks, so a model fitted on them could not be used.
        X = check_array(learner.prepare(X), accept_sparse="csr", dtype=None, input_name="X")
        table, rng = as_table(X), generator(self.random_state)
        self.estimator_, self.base_sampler_ = learner.prototype, self._new_sampler()
        self.samplers_ = []

        def fit_round(weights: np.ndarray) -> Round | None:
            # One unlucky sample should not leave the ensemble empty.
            for _ in range(1 if self.samplers_ else _FIRST_ROUND_TRIES):
                member, sampler = learner.new(rng), self._new_sampler(rng.randint(SEED_LIMIT))
                rows = draw_rows(sampler, table, labels)
                y_drawn = labels.classes[labels.codes[rows]]
                learner.fit(member, table.take(rows), y_drawn, weights[rows])
                if fitted := self._score_round(learner, member, X, labels.codes, weights):
                    self.samplers_.append(sampler)
                    return fitted
            return None

        boost(self, fit_round, np.ones(len(labels)) if start is None else start)
        return self

    def _checked_learner(self) -> BaseLearner:
        estimator = stump_unless(self.estimator)
        name = type(estimator).__name__
        if self.algorithm != "deprecated":
            warnings.warn(
                "`algorithm` parameter is deprecated. Leave it out to boost by SAMME.",
                FutureWarning,
                stacklevel=3,
            )
        if self.algorithm == "SAMME.R" and not hasattr(estimator, "predict_proba"):
            raise ParameterError(f"SAMME.R needs `predict_proba`, which {name} lacks.")
        if not has_fit_parameter(estimator, "sample_weight"):
            raise ParameterError(f"{name} doesn't support sample_weight, which boosting needs.")
        return learner_for(estimator)

    def _score_round(
        self,
        learner: BaseLearner,
        member: BaseEstimator,
        X: Matrix,
        codes: np.ndarray,
        weights: np.ndarray,
    ) -> Round | None:
        if self.algorithm != "SAMME.R":
            wrong = learner.positions(member, X, self.classes_) != codes
            return samme_round(self, member, wrong, weights, _scaled)
        probabilities, count = learner.probabilities(member, X, self.classes_), self.n_classes_
        error = weighted_error(probabilities.argmax(axis=1) != codes, weights)
        truth = np.where(codes[:, None] == np.arange(count), 1, -1 / (count - 1))
        agreement = (truth * np.log(probabilities.clip(EPSILON))).sum(axis=1)
        step = -self.learning_rate * ((count - 1) / count)
        return Round(member, 1.0, error, _scaled(weights, step * agreement))


def _scaled(weights: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):  # `boost` reports an overflow.
        return weights * np.exp(exponents)
