import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

from lopsided.ensemble import BalancedRandomForestClassifier as Forest
from lopsided.exceptions import InputError
from tests.samplers.catalogue import overlapping

X, y = overlapping((30, 150))
WEIGHTS = np.random.default_rng(0).uniform(0.1, 5, len(y))


def test_each_tree_is_a_plain_tree_on_its_rows_and_their_weights():
    forest = Forest(5, max_depth=3, class_weight={0: 2}, random_state=0).fit(X, y, WEIGHTS)
    for tree, rows in zip(forest, forest.estimators_samples_, strict=True):
        plain = DecisionTreeClassifier(**tree.get_params())
        plain.fit(X[rows], y[rows], (WEIGHTS * (2 - y))[rows])
        np.testing.assert_allclose(tree.predict_proba(X), plain.predict_proba(X))


def test_out_of_bag_votes_come_from_trees_that_never_saw_the_row():
    forest = Forest(30, bootstrap=True, oob_score=balanced_accuracy_score, random_state=0).fit(X, y)
    votes = [tree.predict_proba(X) for tree in forest]
    seen = forest.estimators_samples_
    expected = [
        np.mean([vote[row] for vote, rows in zip(votes, seen, strict=True) if row not in rows], 0)
        for row in range(len(y))
    ]
    np.testing.assert_allclose(forest.oob_decision_function_, expected)
    assert forest.oob_score_ == balanced_accuracy_score(y, np.argmax(expected, axis=1))


def test_noise_scores_as_chance_out_of_bag():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 5)), np.arange(600) % 3 == 0
    forest = Forest(40, bootstrap=True, oob_score=balanced_accuracy_score, random_state=0)
    assert forest.fit(X, y).oob_score_ == pytest.approx(0.5, abs=0.07)


def test_rows_that_every_tree_saw_stay_out_of_the_score():
    with pytest.warns(UserWarning, match="do not have OOB scores"):
        forest = Forest(1, bootstrap=True, oob_score=True, random_state=0).fit(X, y)
    seen = np.isin(np.arange(len(y)), forest.estimators_samples_[0])
    np.testing.assert_array_equal(np.isnan(forest.oob_decision_function_[:, 0]), seen)
    assert forest.oob_score_ == forest.score(X[~seen], y[~seen])


def test_pipelines_are_copies_of_the_latest_fit():
    forest = Forest(3, random_state=0).fit(X, y)
    before = forest.predict_proba(X)
    refitted = forest.pipelines_[0].fit(X, y)
    np.testing.assert_array_equal(refitted.predict(X), forest[0].predict(X))
    refitted.fit(-X, y)
    np.testing.assert_array_equal(forest.predict_proba(X), before)
    assert len(forest.set_params(n_estimators=4).fit(X, y).pipelines_) == 4


def test_a_blank_can_be_the_signal():
    gappy = np.where(y[:, None] == 0, np.nan, X)
    assert Forest(5, random_state=0).fit(gappy, y).score(gappy, y) == 1


@pytest.mark.parametrize(
    ("parameters", "weights", "error", "message"),
    [
        ({"max_depth": 0}, None, ValueError, "max_depth"),
        ({"oob_score": True}, None, ValueError, "bootstrap=True"),
        ({"class_weight": {"0": 2}}, None, InputError, "no class '0'"),
        ({}, -WEIGHTS, InputError, "Negative"),
        ({}, WEIGHTS[1:], InputError, "180 rows"),
    ],
)
def test_bad_input_is_named(parameters, weights, error, message):
    with pytest.raises(error, match=message):
        Forest(3, **parameters).fit(X, y, weights)
