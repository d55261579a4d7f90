import gzip
import json
import pickle
import warnings

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from lopsided import load_model
from lopsided.datasets import make_loans
from lopsided.exceptions import InputError
from lopsided.model import DriftWarning, TableClassifier
from lopsided.model._file import sealed
from lopsided.model._treatments import TREATMENTS

LOANS = make_loans(800)
X, Y = LOANS.drop("status"), LOANS["status"]
NOTED = X.with_columns(
    notes=pl.col("purpose") + " loan", shop=(pl.col("amount") % 17).cast(str) + "x"
)


@pytest.fixture(scope="module")
def model():
    members = [("logistic", "pca"), ("boosting-shallow", "smote"), ("forest-smooth", "none")]
    return TableClassifier(members, costs=["amount", "interest"]).fit(X, Y)


@pytest.mark.parametrize("treatment", TREATMENTS)
def test_every_treatment_saves_and_loads_with_several_classes(treatment, tmp_path):
    features, y = X.drop("home_ownership"), X["home_ownership"]
    fitted = TableClassifier([("boosting-shallow", treatment)]).fit(features, y)
    fitted.save(tmp_path / "m")
    np.testing.assert_array_equal(
        load_model(tmp_path / "m").predict_proba(X), fitted.predict_proba(X)
    )


@pytest.mark.parametrize("rings", [2, 3])
def test_the_kernel_learner_draws_round_borders(rings, tmp_path):
    points = np.random.default_rng(0).normal(size=(1500, 2))
    y = np.digitize(np.hypot(*points.T), [0.6, 1.8][: rings - 1])
    TableClassifier([("kernel", "none")]).fit(points[:1000], y[:1000]).save(tmp_path / "m")
    opened = load_model(tmp_path / "m")
    assert (opened.predict(points[1000:]) == y[1000:]).mean() > 0.95


def test_it_is_a_scikit_learn_classifier(model):
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    simple = clone(model).set_params(members=[("logistic", "none")])
    assert (
        cross_val_score(simple, X.to_pandas(), Y.to_numpy(), cv=2, scoring="roc_auc").mean() > 0.55
    )


@pytest.mark.filterwarnings("error")
def test_container_order_and_spelling_change_nothing(model):
    retyped = X.with_columns(pl.col("purpose").str.to_uppercase() + " ", pl.col("amount").cast(str))
    for other in X.to_pandas(), X.to_arrow(), retyped.select(X.columns[::-1]).rename(str.upper):
        np.testing.assert_allclose(model.predict_proba(other), model.predict_proba(X), rtol=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (pl.lit("boat").alias("purpose"), "'purpose' has categories unseen.*'boat'"),
        (pl.col("income") * 100, "'income' has shifted"),
        (pl.lit(None, pl.Float64).alias("rate"), "'rate' is blank"),
    ],
)
def test_drift_brings_a_warning(model, change, message):
    with pytest.warns(DriftWarning, match=message):
        model.predict(X.with_columns(change))


def test_a_missing_column_is_named(model):
    with pytest.raises(InputError, match="'credit_score'"):
        model.predict(X.drop("credit_score"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m"
    members = [("logistic", "pca"), ("boosting-shallow", "random-under"), ("kernel", "none")]
    members += [("boosting", "none")]
    model = TableClassifier(members, costs=["amount", 1], text=["notes"], rounds=[9] * 4)
    model.fit(NOTED, Y).save(path)
    return path, path.read_bytes()


def test_a_newer_file_asks_for_an_upgrade(saved, tmp_path):
    (tmp_path / "m").write_bytes(saved[1].replace(b"model ", b"model 9", 1))
    with pytest.raises(InputError, match="newer Lopsided"):
        load_model(tmp_path / "m")


@given(
    st.randoms(use_true_random=False), st.sampled_from([None, -1, 0, 3, 10**6, 0.5, "x", [], {}])
)
def test_a_file_with_a_wrong_value_is_refused_or_still_scores(saved, random, value):
    path, whole = saved
    content = json.loads(gzip.decompress(whole.partition(b"\n")[2]))
    parent, key = content, "model"
    while isinstance(parent[key], dict | list) and parent[key] and random.random() < 0.9:
        parent = parent[key]
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    parent[key] = value
    path.write_bytes(sealed(json.dumps(content)))
    try:
        with warnings.catch_warnings(action="ignore"):
            scored = len(load_model(path).predict(NOTED[:20]))
    except InputError:
        scored = None
    assert scored in (20, None)
