"""Keeping the rows that a classifier finds easiest."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.model_selection import StratifiedKFold

from lopsided._plan import Plan
from lopsided._runtime.parameters import either, has_methods, optional, whole
from lopsided._runtime.threads import run_all
from lopsided._sampling.fields import (
    Measuring,
    Seeded,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator, seeded_clone
from lopsided.under_sampling._selection import class_by_class, smallest
from lopsided.under_sampling.base import BaseUnderSampler


@constructor
class InstanceHardnessThreshold(Threaded, Measuring, Seeded, Targeted, BaseUnderSampler):
    """Keep the rows whose own class a cross-validated classifier is surest of.

    Among rows of equal probability, chance decides. From Smith, Martinez and Giraud-Carrier, "An
    instance level analysis of data complexity", 2014.

    Parameters
    ----------
    {under_strategy}
    estimator : classifier with `predict_proba`, optional
        By default a random forest.
    cv : int or splitter, default=5
        The folds.
    {random_state}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    estimator_ : classifier
        The one that judged the rows.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from lopsided.datasets import make_example
    >>> sampler = InstanceHardnessThreshold(estimator=GaussianNB(), random_state=0)
    >>> np.bincount(sampler.fit_resample(*make_example("overlap"))[1]).tolist()
    [26, 26]
    """

    _rules = {
        "estimator": optional(has_methods("fit", "predict_proba")),
        "cv": either(whole(2), has_methods("split")),
    }
    _selects_rows = True

    estimator: BaseEstimator | None = None
    cv: Any = 5  # Naming a splitter's type here would import most of scikit-learn.

    def _plan(self, task: Task) -> Plan:
        rng = generator(self.random_state)
        confidence = self._probability_of_own_class(task, rng)

        def choose(code: int, rows: np.ndarray) -> np.ndarray:
            rows = rng.permutation(rows)
            return np.sort(rows[smallest(-confidence[rows], task.targets[code])])

        return class_by_class(task, choose)

    def _probability_of_own_class(self, task: Task, rng: np.random.RandomState) -> np.ndarray:
        if self.estimator is None:
            self.estimator_ = RandomForestClassifier(random_state=self.random_state)
        else:
            self.estimator_ = seeded_clone(self.estimator, rng)
        labels, matrix = task.labels, task.view.points().as_matrix()
        y, cv = labels.as_array(), self.cv
        if not hasattr(cv, "split"):
            cv = StratifiedKFold(cv, shuffle=True, random_state=rng)
        folds = [(clone(self.estimator_), *fold) for fold in cv.split(matrix, y)]
        confidence = np.zeros(len(y))

        def score(fold: tuple[BaseEstimator, np.ndarray, np.ndarray]) -> None:
            classifier, train, test = fold
            probabilities = classifier.fit(matrix[train], y[train]).predict_proba(matrix[test])
            own = classifier.classes_ == y[test, None]
            confidence[test] = (probabilities * own).sum(axis=1)

        # On small tables the time goes to Python itself, where threads only hinder each other.
        run_all(score, folds, worthwhile=matrix.size > 20_000)
        return confidence
