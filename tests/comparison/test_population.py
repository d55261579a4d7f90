"""Weights, the real rare share, the user's own folds, and rules that do what they say."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold, TimeSeriesSplit

from lopsided import compare
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier
from tests.comparison.test_compare import table

QUICK = {"learners": "logistic", "samplers": [], "diagnosis": False}


def thinned():
    """Every rare row and a tenth of the others, and the population's rare share."""
    X, y = table(10_000)
    kept = (y == 1) | (np.arange(len(y)) % 10 == 0)
    return pd.DataFrame(X[kept], columns=list("abc")), y[kept], y.mean()


@pytest.mark.parametrize("learner", ["logistic", "boosting", "forest", "kernel"])
@pytest.mark.parametrize("way", ["prevalence", "weights", "column"])
def test_the_population_is_restored_in_every_learner(learner, way):
    (X, y, share), (new, truth) = thinned(), table(20_000, seed=1)
    weights, new = np.where(y, 1.0, 10.0), pd.DataFrame(new, columns=list("abc"))
    options = {"prevalence": {"prevalence": share}, "weights": {"sample_weight": weights}}
    X = X.assign(survey_weight=weights) if way == "column" else X
    found = compare(X, y, positive=1, **QUICK | {"learners": learner}, **options.get(way, {}))
    scores, promised = found.model.predict_proba(new)[:, 1], found.promise.scores.average_precision
    assert found.chance == pytest.approx(share, rel=0.05)
    assert scores.mean() == pytest.approx(truth.mean(), rel=0.15)
    assert promised.low < average_precision_score(truth, scores) < promised.high


def test_the_recipe_makes_a_weighted_model_again():
    X, y, _ = thinned()
    X = X.assign(w=np.where(y, 1.0, 10.0))
    found = compare(X, y, positive=1, sample_weight="w", **QUICK)
    again = TableClassifier(**found.recipe).fit(X, y)
    np.testing.assert_allclose(again.predict_proba(X), found.model.predict_proba(X))


@pytest.mark.parametrize(("cv", "count"), [(3, 3), (TimeSeriesSplit(4), 4), (GroupKFold(2), 2)])
def test_cv_takes_a_count_or_a_splitter(cv, count):
    found = compare(*table(), cv=cv, **QUICK)
    assert found.folds.count == count and found.verdict == "untreated"


def test_folds_that_test_on_their_training_rows_are_refused():
    with pytest.raises(InputError, match="trains on"):
        compare(*table(), cv=[(np.arange(1500), np.arange(1000, 2000))], **QUICK)


def test_held_back_rows_are_scored_by_the_final_model():
    X, y = table(1000, seed=1)
    found = compare(*table(), test=(X, y), **QUICK)
    expected = average_precision_score(y, found.model.predict_proba(X)[:, 1])
    assert found.held_back.scores.average_precision.value == pytest.approx(expected)
    assert found.held_back.flagged_per_1000.value == pytest.approx(found.model.predict(X).sum())


def test_several_positive_labels_become_one_class():
    X, y = table()
    labels = np.where(y, np.array(["late", "lost"])[np.arange(len(y)) % 2], "paid")
    found = compare(X, labels, positive=["late", "lost"], **QUICK)
    assert [each.count for each in found.classes] == [y.sum(), len(y) - y.sum()]


@pytest.mark.parametrize("learner", ["logistic", "boosting"])
def test_limits_hold_with_the_final_model_under_forward_folds(learner):
    (X, y), (new, truth) = table(6000), table(20_000, seed=1)
    options = QUICK | {"learners": learner, "time": np.arange(6000)}
    assert 0.038 < compare(X, y, capacity=0.05, **options).model.predict(new).mean() < 0.056
    found = compare(X, y, min_recall=0.8, **options)
    assert 0.74 < found.model.predict(new)[truth == 1].mean() < 0.88
    assert f"{found.promise.scores.recall.value:.0%}" in found.decision.description


def test_tied_scores_never_overshoot_a_capacity():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"smoker": rng.choice(["y", "n"], 3000, p=[0.2, 0.8])})
    y = rng.random(3000) < np.where(X.smoker == "y", 0.2, 0.02)
    found = compare(X, y, capacity=0.05, **QUICK)
    assert not found.model.predict(X).any() and "one score" in found.decision.description


def test_running_out_of_time_is_not_blamed_on_the_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 5))
    found = compare(X, rng.random(3000) < 0.1, time_limit=1e-6)
    assert "time ran out" in found.headline and "telling columns" not in found.summary


@pytest.mark.parametrize(("miss", "baseline"), [(5, "nobody"), (500, "everybody")])
def test_the_headline_sets_the_model_against_the_cheaper_habit(miss, baseline):
    found = compare(*table(), miss_cost=miss, **QUICK)
    assert found.baseline == baseline and f"flagging {baseline}" in found.headline
    for shown in (str(found), found._repr_html_(), found.to_dict()["headline"]):
        assert found.headline in " ".join(shown.split())
