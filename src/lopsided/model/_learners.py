"""The built-in learners, each fitted on one thread and kept as arrays."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeClassifier

from lopsided._runtime.threads import end_if_abandoned
from lopsided.model._predictors import (
    LEAF,
    Kernel,
    Linear,
    Predictor,
    Tree,
    Trees,
    count_outputs,
    from_log_odds,
    rbf_kernel,
)

# A forest's leaves are drawn this far towards the base rate, so that none is certain.
_SMOOTHING = 0.02
_TREE_FIELDS = ("split_feature", "threshold", "left_child", "right_child", "leaf_value")
_BINNING = {
    "max_bin": 127,
    "bin_construct_sample_cnt": 20_000,
    "feature_pre_filter": False,
    "use_missing": False,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}


@dataclass(frozen=True)
class Sample:
    """Rows to learn from. Learners that are given the same sample share its binning."""

    matrix: np.ndarray
    codes: np.ndarray
    weights: np.ndarray | None = None

    @cached_property
    def classes(self) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.codes))

    @cached_property
    def targets(self) -> np.ndarray:
        """The classes numbered without gaps, as a fold may lack one."""
        return np.searchsorted(self.classes, self.codes)

    @cached_property
    def shares(self) -> np.ndarray:
        mass = np.bincount(self.targets, self.weights)
        return mass / mass.sum()

    @cached_property
    def binned(self) -> Any:
        import lightgbm

        return lightgbm.Dataset(self.matrix, self.targets, weight=self.weights, params=_BINNING)


def fit_logistic(sample: Sample, seed: int, budget: float, *, C: float) -> Linear:
    # The gradient is a mean over all rows, so it is small from the start if a class is rare.
    tolerance = min(1e-3, 5e-3 * sample.shares.min()) / budget
    model = LogisticRegression(C=C, tol=tolerance, max_iter=round(200 * budget))
    model.fit(sample.matrix.astype(np.float64), sample.targets, sample_weight=sample.weights)
    return Linear(np.ascontiguousarray(model.coef_.T), model.intercept_)


def fit_boosting(sample: Sample, seed: int, budget: float, **settings: Any) -> Trees:
    width = count_outputs(len(sample.classes))
    trees = boosted_trees(_booster(sample, seed, budget, **settings), width)
    return Trees.join(trees, np.zeros(width), boosted=True)


def _booster(
    sample: Sample, seed: int, budget: float, *, rounds: int, rate: float, **settings: Any
) -> Any:
    import lightgbm

    width = count_outputs(len(sample.classes))
    parameters = _BINNING | {
        "objective": "binary" if width == 1 else "multiclass",
        "num_class": width,
        "metric": "None",
        "learning_rate": rate / budget,
        # A pure leaf of a rare class would otherwise take a step in the hundreds.
        "max_delta_step": 3.0,
        "min_data_in_leaf": int(np.clip(len(sample.codes) // 20, 2, 10)),
        "feature_fraction": 0.5 if sample.matrix.shape[1] > 8 else 0.8,
        "seed": seed,
    }
    return lightgbm.train(
        parameters | settings,
        sample.binned,
        round(rounds * budget),
        keep_training_booster=True,
        callbacks=[lambda _: end_if_abandoned()],
    )


def boosted_trees(booster: Any, width: int) -> list[Tree]:
    """LightGBM's trees, read from its text, which is several times faster than its JSON."""
    text = booster.model_to_string()
    lines = [re.findall(f"\n{field}=(.*)", text) for field in _TREE_FIELDS]
    trees = []
    for number, fields in enumerate(zip(*lines, strict=True)):
        feature, threshold, left, right, values = (np.array(x.split(), float) for x in fields)
        leaves = np.arange(len(values))
        # LightGBM writes the child that is leaf i as -1 - i.
        left, right = (np.where(x < 0, len(feature) - 1 - x, x) for x in (left, right))
        parts = ((feature, leaves * 0 + LEAF), (threshold, leaves), (left, leaves), (right, leaves))
        feature, threshold, left, right = map(np.concatenate, parts)
        trees.append(Tree(feature, threshold, left, right, values[:, None], number % width))
    return trees


def fit_forest(sample: Sample, seed: int, budget: float, *, trees: int, leaf: int) -> Trees:
    """Extremely randomised trees, grown one by one: scikit-learn's forest adds 1 ms to each."""
    matrix, count = np.asfortranarray(sample.matrix, np.float32), round(trees * budget)
    width = matrix.shape[1]
    grower = ExtraTreeClassifier(
        criterion="entropy",
        max_features=int(np.ceil(max(width**0.5, min(width / 4, 16)))),
        min_samples_leaf=leaf,
        random_state=np.random.RandomState(seed),
    )
    kept = slice(-count_outputs(len(sample.classes)), None)
    grown = []
    for _ in range(count):
        end_if_abandoned()
        grower.fit(matrix, sample.targets, sample_weight=sample.weights, check_input=False)
        grown.append(_grown_tree(grower.tree_, kept, (1 - _SMOOTHING) / count))
    return Trees.join(grown, _SMOOTHING * sample.shares[kept], boosted=False)


def _grown_tree(tree: Any, kept: slice, weight: float) -> Tree:
    leaf = tree.children_left < 0
    feature = np.where(leaf, LEAF, tree.feature)
    left = np.where(leaf, leaf.cumsum() - 1, tree.children_left)
    values = tree.value[leaf, 0, kept] * weight
    return Tree(feature, tree.threshold.copy(), left, tree.children_right.copy(), values)


def fit_kernel(sample: Sample, seed: int, budget: float, *, C: float, centres: int) -> Kernel:
    """Kernel logistic regression, by Nystrom's approximation, on columns weighed by their use.

    It draws the smooth, slanted borders that trees and straight lines both miss.
    """
    pilot = _booster(sample, seed, 1, rounds=30, rate=0.15, num_leaves=8, lambda_l2=3)
    gains, spread = pilot.feature_importance("gain") + 1e-9, sample.matrix.std(axis=0, dtype=float)
    scale = np.sqrt(gains / gains.mean() + 0.05) / np.maximum(spread, 0.2)
    scale /= np.sqrt(2 * ((spread * scale) ** 2).sum()) or 1
    rows, random = sample.matrix * scale, np.random.default_rng(seed)
    each = max(2, round(centres * budget**0.5) // len(sample.classes))
    by_class = (rows[sample.codes == code] for code in sample.classes)
    places = np.vstack(
        [_drawn_like(own if own[2:].size else rows, each, random) for own in by_class]
    )
    overlaps = rbf_kernel(places, places) + 1e-4 * np.eye(len(places))
    whiten = solve_triangular(cholesky(overlaps), np.eye(len(places)))
    # Newton's method needs few steps, but with several classes each is dear.
    solver, steps = ("newton-cholesky", 15) if len(sample.classes) == 2 else ("lbfgs", 100)
    model = LogisticRegression(C=C, solver=solver, max_iter=steps, tol=1e-3 * sample.shares.min())
    model.fit(rbf_kernel(rows, places) @ whiten, sample.targets, sample_weight=sample.weights)
    return Kernel(scale, places, Linear(whiten @ model.coef_.T, model.intercept_))


def _drawn_like(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Gaussian points with the rows' mean and covariance. Real rows would end up in the file."""
    middle = rows.mean(axis=0)
    return middle + random.normal(size=(count, len(rows))) @ (rows - middle) / len(rows) ** 0.5


class Learner(NamedTuple):
    """`most_rows` is the size beyond which it learns from a weighted sample."""

    fit: Callable[..., Predictor]
    settings: dict[str, Any]
    most_rows: int | None = None


def _boosting(leaves: int, rounds: int, rate: float, penalty: float, **others: Any) -> Learner:
    settings = {"num_leaves": leaves, "rounds": rounds, "rate": rate, "lambda_l2": penalty}
    return Learner(fit_boosting, settings | others)


# Simplest first.
LEARNERS = {
    "logistic": Learner(fit_logistic, {"C": 0.1}),
    "logistic-loose": Learner(fit_logistic, {"C": 3.0}),
    "boosting": _boosting(leaves=12, rounds=160, rate=0.05, penalty=5),
    "boosting-shallow": _boosting(leaves=4, rounds=160, rate=0.05, penalty=5),
    "boosting-deep": _boosting(leaves=20, rounds=120, rate=0.12, penalty=0.01, feature_fraction=1),
    "forest": Learner(fit_forest, {"trees": 100, "leaf": 2}, most_rows=24_000),
    "forest-smooth": Learner(fit_forest, {"trees": 100, "leaf": 8}, most_rows=24_000),
    "kernel": Learner(fit_kernel, {"C": 300.0, "centres": 128}, most_rows=8_000),
}


def fit_learner(learner: Any, sample: Sample, seed: int, budget: float = 1.0) -> Predictor:
    """Fit a built-in learner by name, or a copy of a scikit-learn classifier.

    An `budget` below 1 gives a built-in learner that share of its trees or steps.
    """
    if isinstance(learner, str):
        return LEARNERS[learner].fit(sample, seed, budget, **LEARNERS[learner].settings)
    weights = {} if sample.weights is None else {"sample_weight": sample.weights}
    model = seeded_copy(learner, seed)
    model.fit(sample.matrix, sample.targets, **weights)
    return model if hasattr(model, "predict_proba") else _Margins(model)


class _Margins(NamedTuple):
    """A classifier without probabilities, whose margins serve as log-odds until calibrated."""

    model: Any

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return from_log_odds(self.model.decision_function(matrix).reshape(len(matrix), -1))


def seeded_copy(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with `seed` wherever the caller left a `random_state` open."""
    copy = clone(estimator, safe=False)
    if hasattr(copy, "get_params"):
        values = copy.get_params()
        unset = [key for key in values if key.endswith("random_state") and values[key] is None]
        copy.set_params(**dict.fromkeys(unset, seed))
    return copy
