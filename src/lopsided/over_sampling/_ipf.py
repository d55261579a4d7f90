"""SMOTE followed by the iterative-partitioning filter."""

from functools import partial

import numpy as np
from sklearn.base import BaseEstimator
lazy from sklearn.tree import DecisionTreeClassifier

from lopsided._data import Labels, Table, View
from lopsided._plan import Plan, Take
from lopsided._runtime.parameters import has_methods, one_of, optional, real, whole
from lopsided._runtime.threads import in_threads
from lopsided._runtime.typing import Matrix
from lopsided._sampling.cleaning import sparing_classes
from lopsided._sampling.fields import constructor
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator, seeded_clone
from lopsided.over_sampling._then_clean import SMOTEThenClean


@constructor
class SMOTEIPF(SMOTEThenClean):
    """SMOTE, then drop the rows that trees fitted on separate parts of the table get wrong.

    From Sáez, Luengo, Stefanowski and Herrera, "SMOTE-IPF", 2015.

    Parameters
    ----------
    {over_strategy}
    smote : SMOTE, optional
        Used in place of one made from the other parameters.
    estimator : classifier, optional
        By default an entropy tree with at least two rows a leaf, in place of the paper's C4.5.
    n_partitions : int, default=9
        How many parts, each with its own classifier.
    voting : {"majority", "consensus"}, default="majority"
        Whether most classifiers or all must be wrong about a row.
    patience : int, default=3
        Stop after so many quiet rounds in a row.
    tolerance : float, default=0.01
        A round is quiet if it drops under this share of the input's rows.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    smote_ : SMOTE
        The fitted over-sampler.
    n_iter_ : int
        The rounds run.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = SMOTEIPF(random_state=0).fit_resample(*make_example("noise"))
    >>> len(y) < 2 * 460
    True
    """

    _rules = SMOTEThenClean._rules | {
        "estimator": optional(has_methods("fit", "predict")),
        "n_partitions": whole(2),
        "voting": one_of("majority", "consensus"),
        "patience": whole(1),
        "tolerance": real(0, 1, above=True),
    }

    estimator: BaseEstimator | None = None
    n_partitions: int = 9
    voting: str = "majority"
    patience: int = 3
    tolerance: float = 0.01

    def _plan(self, task: Task) -> Plan:
        return self._smote_then(task, partial(self._filter, self.tolerance * len(task.labels)))

    def _filter(self, few: float, table: Table, labels: Labels, view: View) -> Plan:
        matrix, rng = view.points().as_matrix(), generator(self.random_state)
        # A tied leaf predicts the lowest code, so codes must not follow the labels' spelling.
        classes = labels.rarest_first.argsort()[labels.codes]
        kept, quiet_rounds, self.n_iter_ = np.ones(len(labels), bool), 0, 0
        while quiet_rounds < self.patience:
            rows = np.flatnonzero(kept)
            cleaned = kept.copy()
            cleaned[rows[self._noisy(matrix[rows], classes[rows], rng)]] = False
            kept, spared = sparing_classes(labels, kept, cleaned)
            self.n_iter_ += 1
            quiet_rounds = quiet_rounds + 1 if len(rows) - kept.sum() < few else 0
            if spared:
                break
        return Plan(Take(np.flatnonzero(kept)))

    def _noisy(self, matrix: Matrix, classes: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
        estimator = tree if self.estimator is None else self.estimator
        parts = min(self.n_partitions, len(classes))
        # Stratified partitions: each class's shuffled rows are assigned round-robin.
        shuffled = rng.permutation(len(classes))
        partition = np.empty(len(classes), np.int64)
        for code in np.unique(classes):
            rows = shuffled[classes[shuffled] == code]
            partition[rows] = (rows[0] + np.arange(len(rows))) % parts
        jobs = [(seeded_clone(estimator, rng), partition == part) for part in np.unique(partition)]

        def mistakes(job: tuple[BaseEstimator, np.ndarray]) -> np.ndarray:
            classifier, part = job
            return classifier.fit(matrix[part], classes[part]).predict(matrix) != classes

        wrong = sum(in_threads(mistakes, jobs), np.zeros(len(classes), np.int64))
        return wrong > len(jobs) / 2 if self.voting == "majority" else wrong == len(jobs)
