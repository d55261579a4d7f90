"""The balanced random forest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags

from lopsided._data import Labels, Table, as_table
from lopsided._runtime.parameters import (
    BOOLEAN,
    CALLABLE,
    either,
    instance_of,
    one_of,
    optional,
    real,
)
from lopsided._runtime.typing import Label, SamplingStrategy, TableLike, VectorLike
from lopsided._sampling.fields import (
    Seeded,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.seeds import generator
from lopsided.ensemble._bags import count_of
from lopsided.ensemble._base import EnsembleWithSamplers, draw_rows, read_sample_weight
from lopsided.ensemble._learners import TreeLearner
from lopsided.ensemble._out_of_bag import out_of_bag
from lopsided.ensemble._raw_columns import reads_raw_columns
from lopsided.exceptions import InputError

_TREE_PARAMETERS = (
    "criterion", "max_depth", "min_samples_split", "min_samples_leaf", "min_weight_fraction_leaf",
    "max_features", "max_leaf_nodes", "min_impurity_decrease", "ccp_alpha", "monotonic_cst",
)  # fmt: skip


@reads_raw_columns
@constructor
class BalancedRandomForestClassifier(
    Threaded, Seeded, Targeted, EnsembleWithSamplers, RandomForestClassifier
):
    """A random forest whose trees each grow on equally many rows of every class.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    sampling_strategy : str, float, dict or callable, default="all"
        Which classes shrink for each member, as in `RandomUnderSampler`.
    replacement : bool, default=True
        Whether a row may be drawn more than once.
    bootstrap : bool, default=False
        Whether to draw again, with replacement and by weight, from each balanced sample.
    max_samples : int or float, optional
        With `bootstrap`, the size of that draw, at most the balanced sample's. A float is a share
        of the whole table.
    oob_score : bool or callable, default=False
        Score each row by the trees that never saw it: by accuracy, or by a function of the true and
        predicted positions in `classes_`. Needs `bootstrap`.
    n_jobs : int, optional
        By default, fitting uses every core.
    {random_state}
    criterion, max_depth, min_samples_split, min_samples_leaf, min_weight_fraction_leaf
        As in scikit-learn's `RandomForestClassifier`.
    max_features, max_leaf_nodes, min_impurity_decrease, ccp_alpha, monotonic_cst
        As in scikit-learn's `RandomForestClassifier`.
    class_weight, warm_start, verbose
        As in scikit-learn's `RandomForestClassifier`.

    Attributes
    ----------
    estimators_, feature_importances_, oob_score_, oob_decision_function_, estimator_
        As in scikit-learn's `RandomForestClassifier`.
    estimators_samples_ : list of ndarray
        The source rows that each tree grew on, with repeats.
    samplers_, pipelines_ : list
        Each member's fitted sampler, alone and followed by the member.
    base_sampler_ : RandomUnderSampler
        The unfitted sampler.

    References
    ----------
    Chen, Liaw and Breiman, "Using random forest to learn imbalanced data", 2004.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> forest = BalancedRandomForestClassifier(20, random_state=0).fit(X, y)
    >>> forest.apply(X).shape, float(y[forest.estimators_samples_[0]].mean())
    ((500, 20), 0.5)
    """

    _rules = {
        "oob_score": either(BOOLEAN, CALLABLE),
        "max_samples": optional(real(0, above=True)),
        "class_weight": optional(
            either(one_of("balanced", "balanced_subsample"), instance_of(Mapping))
        ),
    }

    n_estimators: int = field(default=100, kw_only=False)
    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: str | float | None = "sqrt"
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    bootstrap: bool = False
    oob_score: bool | Callable[[np.ndarray, np.ndarray], float] = False
    sampling_strategy: SamplingStrategy = "all"
    replacement: bool = True
    verbose: int = 0
    warm_start: bool = False
    class_weight: str | Mapping[Any, float] | None = None
    ccp_alpha: float = 0.0
    max_samples: float | None = None
    monotonic_cst: Sequence[int] | np.ndarray | None = None

    @property
    def estimators_samples_(self) -> list[np.ndarray]:
        """The source row numbers that each tree grew on, with repeats."""
        return list(self._rows_seen)

    def fit(self, X: TableLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Grow the trees. A row keeps its weight in every sample that draws it.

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
        weights = self._row_weights(read_sample_weight(sample_weight, len(labels)), labels)
        parameters = {name: getattr(self, name) for name in _TREE_PARAMETERS}
        learner = TreeLearner(DecisionTreeClassifier(**parameters))
        table = as_table(learner.prepare(X))
        total = len(labels) if weights is None or self.max_samples is None else weights.sum()
        size = count_of(self.max_samples, total)

        def grow(
            tree_seed: int, sampler_seed: int
        ) -> tuple[BaseEstimator, BaseEstimator, np.ndarray]:
            sampler = self._new_sampler(sampler_seed)
            rows = seen = draw_rows(sampler, table, labels)
            codes, drawn_weights = labels.codes[rows], None if weights is None else weights[rows]
            if drawn_weights is not None and not drawn_weights.any():
                raise InputError("A tree drew only rows of weight zero. Drop such rows first.")
            if self.bootstrap:
                again, drawn_weights = self._draw_again(tree_seed, size, codes, drawn_weights)
                seen = rows[again]
            tree = learner.fit(learner.with_seed(tree_seed), table.take(rows), codes, drawn_weights)
            return tree, sampler, seen

        grown = self._grow_members(grow, self._seeds_of_new_members(2), labels, threads=True)
        if not self._continues:
            self.estimators_, self.samplers_ = [], []
            self._rows_seen: list[np.ndarray] = []
        self.estimator_, self.base_sampler_ = learner.prototype, self._new_sampler()
        self.n_outputs_ = 1
        for tree, sampler, seen in grown:
            self.estimators_.append(tree)
            self.samplers_.append(sampler)
            self._rows_seen.append(seen)
        if self.oob_score:
            self._score_out_of_bag(table, labels, learner)
        return self

    @property
    def _balances_each_draw(self) -> bool:
        return self.bootstrap and self.class_weight == "balanced_subsample"

    def _row_weights(self, weights: np.ndarray | None, labels: Labels) -> np.ndarray | None:
        """`sample_weight` times `class_weight`."""
        if self.class_weight is None or self._balances_each_draw:
            return weights
        if isinstance(self.class_weight, Mapping):
            by_class = _given_class_weights(self.class_weight, labels)
        else:
            by_class = _balancing(np.bincount(labels.codes, weights))
        return by_class[labels.codes] * (1 if weights is None else weights)

    def _draw_again(
        self, seed: int, size: int, codes: np.ndarray, weights: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """A bootstrap of a balanced sample, as positions in it and as weights for its rows."""
        rng, size = generator(seed), min(size, len(codes))
        if weights is None:
            again = rng.randint(0, len(codes), size)
        else:
            again = rng.choice(len(codes), size, p=weights / weights.sum())
        repeats = np.bincount(again, minlength=len(codes))
        if self._balances_each_draw:
            return again, repeats * _balancing(np.bincount(codes, repeats))[codes]
        return again, repeats

    def _score_out_of_bag(self, table: Table, labels: Labels, learner: TreeLearner) -> None:
        if any(seen.max() >= len(labels) for seen in self._rows_seen):
            raise InputError("With `warm_start`, `oob_score` needs the rows of the first fit.")

        def probabilities(number: int, rows: np.ndarray) -> np.ndarray:
            # Nearly every row is unseen, so asking about all is cheaper than gathering.
            tree, codes = self.estimators_[number], np.arange(self.n_classes_)
            return learner.probabilities(tree, table.data, codes).take(rows, axis=0)

        metric = {"metric": self.oob_score} if callable(self.oob_score) else {}
        scores = out_of_bag(labels, self._rows_seen, probabilities, **metric)
        self.oob_decision_function_, self.oob_score_ = scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = False
        return tags


def _balancing(totals: np.ndarray) -> np.ndarray:
    """The factor for each class that makes the totals equal; 0 for a class that is absent."""
    present = totals > 0
    return np.divide(totals.sum(), present.sum() * totals, np.zeros(len(totals)), where=present)


def _given_class_weights(given: Mapping[Label, float], labels: Labels) -> np.ndarray:
    classes = labels.classes.tolist()
    if not all(label in given for label in classes):
        for label in given:  # With a class left out, an unknown label is likely a misspelling.
            labels.code_of(label)
    return np.array([given.get(label, 1) for label in classes], float)
