import numpy as np
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from lopsided.ensemble import EasyEnsembleClassifier, RUSBoostClassifier
from lopsided.ensemble._learners import TreeLearner
from lopsided.ensemble._stumps import SortedColumns
from lopsided.exceptions import InputError, ParameterError
from tests.samplers.catalogue import overlapping

X, y = overlapping((30, 150))
FORMS = {
    "distinct": lambda X: X,
    "few values": np.round,
    "twin columns": lambda X: np.hstack([X, X]),
    "a constant column": lambda X: X * (np.arange(X.shape[1]) > 0),
    "too close to split": lambda X: X * np.where(np.arange(X.shape[1]) % 2, 1, 1e-9),
}


@pytest.mark.parametrize("counts", [(100, 200), (70, 90, 120)])
@pytest.mark.parametrize("form", FORMS)
def test_easy_ensembles_members_are_scikit_learns_adaboost(form, counts):
    X, y = overlapping(counts, width=24)
    X = FORMS[form](X)
    [member] = EasyEnsembleClassifier(1, AdaBoostClassifier(n_estimators=25), random_state=0).fit(
        X, y
    )
    ours, plain = member[-1], clone(member).fit(X, y)[-1]
    assert vars(ours).keys() >= {name for name in vars(plain) if name[0] != "_"}
    splits = [[(s.tree_.feature[0], s.tree_.threshold[0]) for s in each] for each in (ours, plain)]
    assert splits[0] == splits[1]
    np.testing.assert_allclose(ours.predict_proba(X), plain.predict_proba(X))
    np.testing.assert_allclose(ours.feature_importances_, plain.feature_importances_)


@pytest.mark.parametrize("seed", range(5))
def test_running_sums_give_each_columns_best_stump(seed):
    X, y = overlapping((20, 30, 25), seed=seed)
    X, weights = np.float32(X.round(1)), np.random.default_rng(seed).dirichlet([0.1] * len(y))
    stump = DecisionTreeClassifier(max_depth=1)
    trees = [clone(stump).fit(column[:, None], y, weights).tree_ for column in X.T]
    expected = [tree.weighted_n_node_samples[1:] @ (1 - tree.impurity[1:]) for tree in trees]
    found = SortedColumns(TreeLearner(stump), X, y).best_purities(weights)
    np.testing.assert_allclose(found, expected, atol=1e-10)


def test_rusboost_follows_the_naive_rounds():
    X, y = overlapping((100, 150))
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    model = RUSBoostClassifier(n_estimators=8, learning_rate=0.3, random_state=0).fit(X, y, weights)
    assert len(model) == 8
    for stump, sampler, alpha in zip(model, model.samplers_, model.estimator_weights_, strict=True):
        weights, rows = weights / weights.sum(), sampler.sample_indices_
        wrong = clone(stump).fit(X[rows], y[rows], weights[rows]).predict(X) != y
        assert alpha == pytest.approx(0.3 * np.log(weights[~wrong].sum() / weights[wrong].sum()))
        weights = weights * np.exp(alpha * wrong)


def test_rusboosts_pipelines_are_fitted():
    model = RUSBoostClassifier(n_estimators=3, random_state=0).fit(X, y)
    np.testing.assert_array_equal(model.pipelines_[-1].predict(X), model[-1].predict(X))


def test_a_perfect_member_ends_the_boosting():
    assert len(RUSBoostClassifier(random_state=0).fit(X + 50 * y[:, None], y)) == 1


def test_an_unlucky_first_sample_is_drawn_again():
    noise = np.random.default_rng(0).normal(size=X.shape)
    models = [RUSBoostClassifier(n_estimators=1, random_state=seed) for seed in range(15)]
    assert all(model.fit(noise, y).estimator_errors_[0] < 0.5 for model in models)


def test_overflowing_weights_end_the_boosting():
    with pytest.warns(UserWarning, match="Lower `learning_rate`"):
        assert len(RUSBoostClassifier(learning_rate=1e4, random_state=0).fit(X, y)) == 1


def test_estimators_that_cannot_be_boosted_are_refused():
    with pytest.raises(ParameterError, match="sample_weight"):
        RUSBoostClassifier(KNeighborsClassifier()).fit(X, y)
    with pytest.raises(InputError, match="worse than random"):
        RUSBoostClassifier(DummyClassifier(strategy="constant", constant=0)).fit(X, y)
