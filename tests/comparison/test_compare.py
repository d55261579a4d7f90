"""Verdicts, rules and options."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from lopsided import compare
from lopsided.datasets import make_loans
from lopsided.exceptions import InputError
from lopsided.under_sampling import TomekLinks

ROWS = np.arange(400)
QUICK = {"learners": "logistic", "samplers": "smote", "diagnosis": False}


def table(rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    return X, (2 * X[:, 0] + rng.logistic(size=rows) > 3.5).astype(int)


@pytest.mark.parametrize(
    "options", [{}, {"groups": ROWS // 4}, {"time": ROWS}, {"capacity": 0.1}, {"time_limit": 1e-6}]
)
@pytest.mark.parametrize("cuts", [[1.2], [0.5, 1.4]])
def test_a_clear_signal_is_found(options, cuts):
    X = np.random.default_rng(0).normal(size=(400, 3))
    found = compare(X, np.digitize(X[:, 0], cuts), learners="logistic", samplers="smote", **options)
    assert found.verdict != "no_signal"
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["rows"] == 400


def test_the_usual_field_gives_one_result_on_any_number_of_cores():
    one, other = (compare(*table(400), n_jobs=jobs) for jobs in (1, 3))
    assert one.to_dict() == other.to_dict()
    assert one.verdict == "untreated"
    tried = {(each.learner, each.treatment) for each in one.candidates if each.scores}
    treatments = ("none", "weights", "random-under", "smote", "enn", "under-ensemble")
    assert tried >= {("boosting-quick", treatment) for treatment in treatments}
    assert tried >= {(learner, "none") for learner in ("logistic", "boosting", "forest", "blend")}


class NeedsBalance(ClassifierMixin, BaseEstimator):
    """Learns only from balanced rows."""

    def fit(self, X, y):
        self.classes_, self.column_ = np.unique(y), 0 if y.mean() > 0.4 else 1
        return self

    def decision_function(self, X):
        return X[:, self.column_]


def test_a_treatment_that_helps_is_recommended():
    found = compare(*table(), **QUICK | {"learners": NeedsBalance()})
    assert (found.verdict, found.winner.treatment) == ("treat", "smote")
    assert found.winner.difference.low > 0


def test_probabilities_are_calibrated_after_resampling():
    found = compare(*table(), **QUICK | {"learners": NeedsBalance()})
    new, truth = table(20_000, seed=1)
    assert found.model.predict_proba(new)[:, 1].mean() == pytest.approx(truth.mean(), abs=0.015)


class Broken(BaseEstimator):
    def fit_resample(self, X, y):
        raise RuntimeError("out of order")


def test_users_own_candidates_run_and_a_failing_one_is_reported():
    learners, samplers = [GaussianNB(), LinearSVC()], {"broken": Broken(), "links": TomekLinks()}
    found = compare(*table(600), learners=learners, samplers=samplers, diagnosis=False)
    statuses = {each.name: (each.status, each.reason) for each in found.candidates}
    assert statuses["GaussianNB, broken"] == ("failed", "RuntimeError: out of order")
    assert statuses["LinearSVC, links"][0] == "tied"
    assert found.verdict == "untreated"


@pytest.mark.parametrize(
    ("option", "level"), [("capacity", 0.05), ("min_recall", 0.8), ("min_precision", 0.7)]
)
def test_a_limit_holds_on_new_rows(option, level):
    found, (new, truth) = compare(*table(6000), **QUICK, **{option: level}), table(40_000, seed=1)
    flags = found.model.predict(new)
    reached = {
        "capacity": flags.mean(),
        "min_recall": flags[truth == 1].mean(),
        "min_precision": truth[flags == 1].mean(),
    }
    assert reached[option] == pytest.approx(level, rel=0.1)
    assert found.decision.kind == option


def test_cost_columns_give_each_row_its_own_break_even_point():
    X, y = table()
    frame = pd.DataFrame(X, columns=list("abc")).assign(loss=np.arange(2000) % 50 + 1.0, gain=2.0)
    found = compare(frame, y, miss_cost="loss", false_alarm_cost="gain", drop=["loss"], **QUICK)
    above = found.model.predict_proba(frame)[:, 1] > 2 / (2 + frame["loss"])
    np.testing.assert_array_equal(found.model.predict(frame), above)
    assert found.decision.per_row
    assert [each.name for each in found.left_out] == ["loss", "gain"]
    nobody = (frame["loss"] * y).mean()
    promise = found.promise
    assert promise.saving_against_nobody.value == pytest.approx(nobody - promise.scores.cost.value)


def test_a_costly_class_is_chosen_more_often():
    X, _ = table()
    y = np.array(["low", "mid", "top"])[np.digitize(X[:, 0] + X[::-1, 1], [0.5, 2])]
    cheap, dear = (
        compare(X, y, class_costs={"top": cost}, **QUICK).model.predict(X) for cost in (1, 20)
    )
    assert (dear == "top").sum() > 3 * (cheap == "top").sum()


def test_very_few_rare_rows_get_fewer_folds_and_wide_intervals():
    X, _ = table(200)
    found = compare(sparse.csr_matrix(X), X[:, 0] >= np.sort(X[:, 0])[-3], **QUICK)
    assert found.folds.count == 3
    assert found.promise.scores.recall.low < 0.4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"miss_cost": -1}, "negative"),
        ({"miss_cost": [1, 2], "false_alarm_cost": 1}, "2 values for 200 rows"),
        ({"miss_cost": np.arange(200)}, "false_alarm_cost"),
        ({"capacity": 0.1, "min_recall": 0.5}, "only one"),
        ({"groups": np.zeros(200)}, "too few groups"),
        ({"time": np.zeros(200)}, "different times"),
        ({"learners": "boosted"}, "no learner"),
        ({"positive": 7}, "no class 7"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        compare(*table(200), **QUICK | options)


def test_the_order_of_columns_changes_nothing():
    loans = make_loans(700)
    X, y = loans.drop("status"), loans["status"]
    one, other = (compare(each, y, samplers=[]).model for each in (X, X[X.columns[::-1]]))
    assert np.allclose(one.predict_proba(X), other.predict_proba(X), atol=1e-4)
    assert np.array_equal(one.predict(X), other.predict(X))
