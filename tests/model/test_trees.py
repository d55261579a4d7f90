"""The growers of trees, against naive references."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss

from lopsided.model import TableClassifier
from lopsided.model._learners.binning import Bins
from lopsided.model._learners.boosting import Boosting
from lopsided.model._learners.forest import fit_forest
from lopsided.model._predictors import LEAF
from lopsided.model._rows import Sample

SEEDS = st.integers(0, 10**6)


def table(rows, seed, columns=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)).astype(np.float32)
    return X, (X[:, 0] * X[:, 1] + X[:, 2] + rng.logistic(size=rows) > 2).astype(int)


def leaves_of(trees, root, X):
    def leaf(row):
        node = root
        while trees.feature[node] != LEAF:
            goes_left = row[trees.feature[node]] <= trees.threshold[node]
            node = trees.left[node] if goes_left else trees.right[node]
        return trees.left[node]

    return np.array([leaf(row) for row in X])


@given(SEEDS, st.sampled_from([2, 16, 64, 256]), st.integers(2, 400))
def test_a_bin_counts_the_edges_below_a_cell(seed, most, rows):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(rows, 3)) * [0.3, 5, 1e20]).round().astype(np.float32)
    for bins in Bins.fit(X, np.zeros(rows, int), most), Bins.even(X):
        expected = [edges.searchsorted(cells) for edges, cells in zip(bins.edges, X.T, strict=True)]
        np.testing.assert_array_equal(bins.of(X), expected)
        assert (bins.of(X).max(axis=1) < bins.sizes).all()
    assert Bins.fit(X, np.zeros(rows, int), most).sizes.max() <= most


@settings(max_examples=20)
@given(SEEDS, st.booleans())
def test_each_leaf_takes_a_newton_step_on_all_its_rows(seed, is_random):
    X, y = table(1500, seed)
    weights = np.random.default_rng(seed).uniform(0.5, 3, len(y))
    options = {"rounds": 3, "rate": 0.5, "leaves": 6, "penalty": 2, "is_random": is_random}
    trees = Boosting(Sample(X, y, weights), seed, **options).predictor()
    scores = np.full(len(y), logit(np.average(y, weights=weights)))
    for root in trees.roots:
        leaves, chance = leaves_of(trees, root, X), expit(scores)
        slope, curvature = (
            np.bincount(leaves, weights * x) for x in (y - chance, chance * (1 - chance))
        )
        scores += 0.5 * (slope / (curvature + 2)).clip(-3, 3)[leaves]
    np.testing.assert_allclose(trees.scores(X)[:, 0], scores, atol=1e-3)


@given(SEEDS)
def test_the_first_split_is_the_best_of_all(seed):
    """So few rows are all drawn."""
    X, y = table(60, seed, columns=3)
    X, y = (2 * X[:, 2:]).round(), np.append(y[2:], [0, 1])
    trees = Boosting(
        Sample(X, y), 0, rounds=1, rate=1, leaves=2, penalty=1, least_rows=0
    ).predictor()
    slopes, curvature = y - y.mean(), y.var()

    def gain(cut):
        sides = X[:, 0] <= cut, X[:, 0] > cut
        return sum(slopes[each].sum() ** 2 / (curvature * each.sum() + 1) for each in sides)

    assert gain(trees.threshold[0]) == pytest.approx(max(map(gain, np.unique(X))), rel=1e-4)


def test_boosting_is_as_good_as_scikit_learns_and_follows_its_loss():
    (X, y), (new, truth) = table(8000, 0), table(8000, 1)
    booster = Boosting(Sample(X, y), 0, rounds=100, rate=0.1, leaves=12, check=Sample(new, truth))
    given = booster.predictor().predict_proba(new)
    peer = HistGradientBoostingClassifier(max_leaf_nodes=12, l2_regularization=5).fit(X, y)
    assert log_loss(truth, given) < 1.01 * log_loss(truth, peer.predict_proba(new))
    weights = (np.bincount(y) / np.bincount(truth))[truth]
    assert booster.loss() == pytest.approx(log_loss(truth, given, sample_weight=weights), rel=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_forests_leaves_hold_their_rows_smoothed_log_odds(classes):
    X, y = table(600, 0)
    y = y + (classes == 3) * (y + (X[:, 3] > 1) * (1 - y))
    forest = fit_forest(Sample(X, y), 0, trees=3, leaf=2)
    expected = 0
    for root in forest.roots:
        leaves = leaves_of(forest, root, X)
        counts = (leaves[:, None] == leaves) @ np.eye(classes)[y]
        assert counts.sum(axis=1).min() >= 2
        counts += 2 * np.bincount(y) / len(y)
        expected += logit(counts / counts.sum(axis=1, keepdims=True)) / len(forest.roots)
    np.testing.assert_allclose(forest.scores(X), expected[:, classes == 2 :], atol=1e-5)


@pytest.mark.parametrize("learner", ["boosting-deep", "forest"])
@pytest.mark.parametrize("classes", [2, 3])
def test_plain_numpy_gives_the_kernels_scores_to_the_last_bit(learner, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 5))
    y = np.digitize(X[:, 0] + rng.normal(size=1500), [1, 2][: classes - 1])
    [member] = TableClassifier([(learner, "none")], rounds=[20]).fit(X, y)._fitted.members
    trees, rows = member.parts[0].predictor, rng.normal(size=(333, 5)).astype(np.float32)
    np.testing.assert_array_equal(trees._plain_scores(rows), trees.scores(rows))
