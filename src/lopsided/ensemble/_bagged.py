"""Fitting for the ensembles whose members are a sampler and a classifier, each on its own bag."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import BaggingClassifier

from lopsided._data import Labels, Table, as_table, read_labels
from lopsided._runtime.typing import Matrix
from lopsided._sampling import strategy
from lopsided._sampling.fields import (
    Seeded,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.seeds import SEED_LIMIT, generator, seeded_clone
from lopsided.ensemble._adaboost import AdaBoostLearner, is_plain_adaboost
from lopsided.ensemble._bags import Bag, Subsample, count_of, strategy_by_code
from lopsided.ensemble._base import DerivedEnsemble, draw_rows
from lopsided.ensemble._learners import BaseLearner, learner_for
from lopsided.ensemble._out_of_bag import out_of_bag
from lopsided.ensemble._raw_columns import reads_raw_columns
from lopsided.exceptions import ParameterError
from lopsided.pipeline import Pipeline
from lopsided.under_sampling import RandomUnderSampler


def takes_strategy(sampler: BaseEstimator) -> bool:
    unread = getattr(sampler, "_sampling_type", None) in strategy.UNRESOLVED
    return hasattr(sampler, "sampling_strategy") and not unread


def _only_draws(sampler: BaseEstimator) -> bool:
    """Whether the sampler can choose its rows without seeing them."""
    return type(sampler) is RandomUnderSampler


def _gather(table: Table, rows: np.ndarray, columns: np.ndarray) -> Matrix:
    taken = table.take(rows)
    return taken if np.array_equal(columns, np.arange(table.n_columns)) else taken[:, columns]


class _Grower(NamedTuple):
    """All that it takes to fit a member, in a form that joblib can send to another process."""

    table: Table
    labels: Labels
    sampler: BaseEstimator
    learner: BaseLearner
    columns: Subsample
    rows: Subsample

    def grow(self, seed: int) -> tuple[Pipeline, np.ndarray, Bag]:
        bag = Bag(seed, self.columns, self.rows)
        columns, rows = bag.open()
        codes = self.labels.codes.take(rows)
        if codes.min() == codes.max():
            bag = bag.with_other_classes(codes[0], self.labels)
            columns, rows = bag.open()
            codes = self.labels.codes.take(rows)

        rng = generator(seed)
        classifier, sampler = self.learner.new(rng), self._new_sampler(rng, codes)
        if _only_draws(sampler):
            shape_only = as_table(np.broadcast_to(0.0, (len(rows), len(columns))))
            kept = draw_rows(sampler, shape_only, read_labels(codes))
            X, y = _gather(self.table, rows.take(kept), columns), codes.take(kept).astype(np.intp)
        else:
            X, y = sampler.fit_resample(_gather(self.table, rows, columns), codes.astype(np.intp))
            X = self.learner.prepare(X)
        self.learner.fit(classifier, X, y)
        return Pipeline([("sampler", sampler), ("classifier", classifier)]), columns, bag

    def _new_sampler(self, rng: np.random.RandomState, codes: np.ndarray) -> BaseEstimator:
        if _only_draws(self.sampler):
            sampler = RandomUnderSampler(
                replacement=self.sampler.replacement, random_state=rng.randint(SEED_LIMIT)
            )
        else:
            sampler = seeded_clone(self.sampler, rng)
        if takes_strategy(sampler):
            sampler.sampling_strategy = strategy_by_code(
                self.sampler.sampling_strategy, self.labels, codes, capped=_removes_rows(sampler)
            )
        return sampler


def _removes_rows(sampler: BaseEstimator) -> bool:
    return getattr(sampler, "_sampling_type", None) == strategy.UNDER


@reads_raw_columns
@constructor
class BaggedEnsemble(Threaded, Seeded, Targeted, DerivedEnsemble, BaggingClassifier):
    """Members know the classes by their positions in `classes_`, as in scikit-learn's bagging."""

    replacement: bool = False
    warm_start: bool = False
    verbose: int = 0

    @property
    def estimators_samples_(self) -> list[np.ndarray]:
        """The source row numbers in each member's bag, before its sampler."""
        return [bag.open()[1] for bag in self._bags]

    def _fit_bags(
        self, X: Matrix, labels: Labels, sampler: BaseEstimator, estimator: BaseEstimator
    ) -> None:
        """`sampler` is ours to keep, and holds the `sampling_strategy` to use."""
        if self.warm_start and self.oob_score:
            raise ParameterError("An out of bag estimate needs `warm_start=False`.")
        if _removes_rows(sampler) and isinstance(sampler.sampling_strategy, Mapping):
            strategy.resolve(sampler.sampling_strategy, labels, strategy.UNDER)  # Refuses too many.
        columns, rows = self._plan_draws(*X.shape)
        learner = (AdaBoostLearner if is_plain_adaboost(estimator) else learner_for)(estimator)
        # A sampler that measures distances must get the values before a tree rounds them.
        table = as_table(learner.prepare(X) if _only_draws(sampler) else X)
        grown = self._grow_members(
            _Grower(table, labels, sampler, learner, columns, rows).grow,
            self._seeds_of_new_members(1),
            labels,
            threads=learner.suits_threads and _only_draws(sampler),
        )

        if not self._continues:
            self.estimators_ = []
            self.estimators_features_: list[np.ndarray] = []
            self._bags: list[Bag] = []
        self.estimator_ = Pipeline([("sampler", sampler), ("classifier", learner.prototype)])
        for member, features, bag in grown:
            self.estimators_.append(member)
            self.estimators_features_.append(features)
            self._bags.append(bag)
        if self.oob_score:
            self._score_out_of_bag(as_table(learner.prepare(table.data)), labels, learner)

    def _plan_draws(self, n_rows: int, n_columns: int) -> tuple[Subsample, Subsample]:
        self._max_samples = count_of(self.max_samples, n_rows)
        width = count_of(self.max_features, n_columns)
        if width > n_columns:
            raise ParameterError(f"max_features={width}, but X has {n_columns} feature(s).")
        if self._max_samples < 2:
            raise ParameterError(
                f"max_samples={self.max_samples} gives bags of one row, and two classes need two."
            )
        if self._max_samples > n_rows and not self.bootstrap:
            raise ParameterError(
                f"max_samples={self.max_samples} needs `bootstrap=True`: X has {n_rows:,} rows."
            )
        return (
            Subsample(n_columns, width, self.bootstrap_features),
            Subsample(n_rows, self._max_samples, self.bootstrap),
        )

    def _score_out_of_bag(self, table: Table, labels: Labels, learner: BaseLearner) -> None:
        def probabilities(number: int, rows: np.ndarray) -> np.ndarray:
            X = _gather(table, rows, self.estimators_features_[number])
            classifier = self.estimators_[number].steps[-1][1]
            return learner.probabilities(classifier, X, np.arange(self.n_classes_))

        seen = (bag.open()[1] for bag in self._bags)
        self.oob_decision_function_, self.oob_score_ = out_of_bag(labels, seen, probabilities)
