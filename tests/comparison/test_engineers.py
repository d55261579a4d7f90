"""The estimators inside scikit-learn, users' own pipelines, and results as frames."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_score, recall_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lopsided import AutoClassifier, compare, load_model
from lopsided.exceptions import InputError
from lopsided.model import DriftWarning, TableClassifier

QUICK = {"learners": ["logistic"], "samplers": []}
RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "income": RNG.lognormal(10, 0.4, 900),
        "x": RNG.normal(size=900),
        "kind": RNG.choice(list("abc"), 900),
    },
    index=np.arange(900)[::-1] + 5,
)
RARE = (2 * X["x"] + (X["kind"] == "a") + RNG.logistic(size=900) > 3.5).to_numpy()


@pytest.fixture(scope="module")
def found():
    return compare(X, np.where(RARE, "fraud", "ok"), miss_cost=10, diagnosis=False)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [TableClassifier(), AutoClassifier(**QUICK)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "Folds and draws go by row."
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("labels", [("ok", "fraud"), (2, 1), (0, 1)])
@pytest.mark.parametrize("is_auto", [False, True])
def test_meta_estimators_keep_the_positive_class(labels, is_auto):
    y, options = np.array(labels)[RARE.astype(int)], QUICK | {"miss_cost": 10}
    model = AutoClassifier(**options).fit(X, y) if is_auto else compare(X, y, **options).model
    np.testing.assert_array_equal(
        VotingClassifier([("a", model)]).fit(X, y).predict(X), model.predict(X)
    )
    column = model.classes_.tolist().index(labels[1])
    for given in (
        cross_val_predict(model, X, y, cv=2, method="predict_proba"),
        StackingClassifier([("a", model)], cv=2).fit(X, y).predict_proba(X),
        CalibratedClassifierCV(model, cv=2).fit(X, y).predict_proba(X),
    ):
        assert average_precision_score(RARE, given[:, column]) > 0.5


def test_a_production_pipeline_is_judged_on_the_raw_columns():
    columns = make_column_transformer((OneHotEncoder(), ["kind"]), (StandardScaler(), ["x"]))
    pipeline = make_pipeline(columns, LogisticRegression())
    found = compare(X, RARE, learners={"ours": pipeline}, diagnosis=False)
    assert all(each.average_precision.value > 0.5 for each in found.candidates)
    ranks = (
        np.argsort(x.predict_proba(X[X.columns[::-1]])[:, 1])
        for x in (found.model, pipeline.fit(X, RARE))
    )
    np.testing.assert_array_equal(*ranks)


@pytest.mark.parametrize("last", [LogisticRegression(), KNeighborsClassifier(25)])
def test_class_weights_reach_any_pipeline(last):
    found = compare(X, RARE, learners=make_pipeline(StandardScaler(), last), samplers="weights")
    recalls = {each.treatment: each.at_half.recall for each in found.candidates}
    assert recalls["weights"] > recalls["none"] + 0.2


def test_the_habits_are_shown_at_a_half_and_at_their_own_thresholds(found):
    tried = {each.treatment: each for each in found.candidates if each.learner == "boosting-quick"}
    assert {each.folds for each in found.candidates} == {5}
    for name in "smote", "random-under":
        assert tried[name].at_half.recall > tried["none"].at_half.recall + 0.15
        assert tried[name].at_own_threshold.cost == pytest.approx(
            tried["none"].at_own_threshold.cost, rel=0.25
        )
    assert "Does resampling help?" in str(found)


def test_the_frames_agree_with_the_result(found):
    rows, board, scores = found.out_of_fold(), found.leaderboard(), found.promise.scores
    assert rows.index.equals(X.index) and ((rows["label"] == "fraud") == RARE).all()
    assert average_precision_score(RARE, rows["probability"]) == pytest.approx(
        scores.average_precision.value
    )
    assert recall_score(RARE, rows["prediction"] == "fraud") == pytest.approx(scores.recall.value)
    assert precision_score(RARE, rows["prediction"] == "fraud") == pytest.approx(
        scores.precision.value
    )
    assert board["name"].tolist() == [each.name for each in found.candidates]
    assert board["roc_auc_low"][0] == found.winner.scores.roc_auc.low
    plain = compare(X[["x"]].to_numpy(), RARE, **QUICK)
    assert plain.out_of_fold().height == 900 and plain.leaderboard().height == 1


def test_a_fitted_model_scores_dask_partitions(found):
    parts = pytest.importorskip("dask.dataframe").from_pandas(X, npartitions=2, sort=False)
    scored = parts.map_partitions(
        lambda part, model: pd.Series(model.predict(part)), found.model, meta=(None, object)
    )
    assert scored.compute().tolist() == found.model.predict(X).tolist()


def test_dicts_are_scored(found):
    rows, expected = X[:3].to_dict("records"), found.model.predict_proba(X[:3])
    for given in rows, X[:3].to_dict("list"), rows[0], {k: str(v) for k, v in rows[0].items()}:
        scored = found.model.predict_proba(given)
        np.testing.assert_allclose(scored, expected[: len(scored)], rtol=1e-6)
    with pytest.raises(InputError, match="no column 'x'"):
        found.model.predict({"income": 1, "kind": "a"})


def test_a_new_threshold_decides_and_is_saved(found, tmp_path):
    found.model.save(tmp_path / "m")
    model = load_model(tmp_path / "m").set_params(threshold=0.9, costs=[5, 5])
    model.save(tmp_path / "m")
    for each in model, load_model(tmp_path / "m"):
        np.testing.assert_array_equal(
            each.predict(X) == "fraud", each.predict_proba(X)[:, 0] >= 0.9
        )
    assert (each.threshold, each.costs) == (0.9, [10, 1])


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (
            X.assign(income=X["income"].where(RNG.random(900) > 0.15, -999_999)),
            "'income' has shifted",
        ),
        (X.assign(x=0.0), "'x' is stuck"),
    ],
)
def test_codes_and_stuck_columns_are_named(found, changed, message):
    with pytest.warns(DriftWarning, match=message):
        found.model.predict(changed)
