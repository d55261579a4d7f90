import numpy as np
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lopsided import FunctionSampler
from lopsided.ensemble import BalancedBaggingClassifier as Bagging
from lopsided.exceptions import ParameterError, SamplingWarning
from lopsided.over_sampling import SMOTE
from lopsided.under_sampling import TomekLinks
from tests.samplers.catalogue import overlapping

X, y = overlapping((30, 150))


def rows_by_class(member):
    nodes = member[-1].tree_
    return (nodes.value[0, 0] * nodes.n_node_samples[0]).round().tolist()


@pytest.mark.parametrize("sampler", [None, SMOTE(), TomekLinks(), FunctionSampler()])
@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
def test_each_member_is_its_pipeline_fitted_on_its_bag(estimator, sampler):
    model = Bagging(estimator, 3, max_features=3, sampler=sampler, random_state=0).fit(X, y)
    bags = zip(model, model.estimators_samples_, model.estimators_features_, strict=True)
    for member, rows, columns in bags:
        again = clone(member).fit(X[rows][:, columns], y[rows])
        part = X[:, columns]
        np.testing.assert_allclose(member.predict_proba(part), again.predict_proba(part))


def test_a_count_for_an_over_sampler_is_the_total():
    model = Bagging(sampler=SMOTE(), sampling_strategy={0: 100}, random_state=0).fit(X, y)
    assert {rows_by_class(member)[0] for member in model} == {100}


def test_a_bag_with_fewer_rows_than_asked_gives_what_it_has():
    model = Bagging(sampling_strategy={0: 30, 1: 40}, random_state=0).fit(X, y)
    held = [(y[rows] == 0).sum() for rows in model.estimators_samples_]
    assert min(held) < 30
    assert [rows_by_class(member) for member in model] == [[min(each, 30), 40] for each in held]


def test_a_bag_that_misses_the_rare_class_is_given_a_row_of_it():
    model = Bagging(n_estimators=20, max_samples=3, random_state=0).fit(X, y)
    assert all(set(y[rows]) == {0, 1} for rows in model.estimators_samples_)


def test_replacing_the_samplers_own_strategy_is_announced():
    with pytest.warns(SamplingWarning, match="Set it on the ensemble"):
        Bagging(n_estimators=1, sampler=SMOTE(sampling_strategy=0.5), random_state=0).fit(X, y)


def test_blanks_reach_an_estimator_that_fills_them():
    gappy = np.where(X > 2, np.nan, X)
    model = Bagging(make_pipeline(SimpleImputer(), LogisticRegression()), 3, random_state=0)
    assert model.fit(gappy, y).score(gappy, y) > 0.6


def test_other_processes_give_the_same_members():
    one, two = (Bagging(LogisticRegression(), 3, n_jobs=n, random_state=0) for n in (1, 2))
    coefficients = [[member[-1].coef_ for member in each.fit(X, y)] for each in (one, two)]
    np.testing.assert_allclose(*coefficients)


@pytest.mark.parametrize(
    "parameters",
    [
        {"max_features": 5},
        {"max_samples": 1},
        {"max_samples": 181, "bootstrap": False},
        {"warm_start": True, "oob_score": True},
        {"sampler": LogisticRegression()},
    ],
)
def test_impossible_parameters_are_named(parameters):
    with pytest.raises(ParameterError, match=next(iter(parameters))):
        Bagging(**parameters).fit(X, y)
