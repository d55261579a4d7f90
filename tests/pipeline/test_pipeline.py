import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.pipeline
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from lopsided.exceptions import ParameterError
from lopsided.over_sampling import SMOTE
from lopsided.pipeline import Pipeline, make_pipeline
from tests.pipeline.steps import EveryOther, Recorder, Reverse, numbered_table

X, y, _ = numbered_table(100)


def flat():
    return make_pipeline(StandardScaler(), SMOTE(random_state=0), LogisticRegression())


def nested(*shape):
    return make_pipeline(*(nested(*s) if isinstance(s, tuple) else s for s in shape))


@pytest.mark.parametrize(
    "method", ["predict", "predict_proba", "predict_log_proba", "decision_function"]
)
@pytest.mark.parametrize(
    "arrange",
    [
        lambda a, b, c: (a, b, c),
        lambda a, b, c: ((a, b), c),
        lambda a, b, c: (a, (b, c)),
        lambda a, b, c: (((a, "passthrough"), (b,)), None, c),
        lambda a, b, c: (sklearn.pipeline.make_pipeline(a), b, c),
    ],
)
def test_any_nesting_equals_the_steps_run_one_by_one(arrange, method):
    scaled = StandardScaler().fit_transform(X)
    expected = LogisticRegression().fit(*SMOTE(random_state=0).fit_resample(scaled, y))
    model = nested(*arrange(*flat())).fit(X, y)
    assert_allclose(getattr(model, method)(X), getattr(expected, method)(scaled))
    assert model.score(X, y) == expected.score(scaled, y)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: GridSearchCV(model, {"smote": [SMOTE(random_state=0), "passthrough"]}, cv=2),
        lambda model: TunedThresholdClassifierCV(model, cv=2, thresholds=5),
        lambda model: CalibratedClassifierCV(model, cv=2),
        clone,
    ],
)
def test_works_inside_meta_estimators_and_through_pickle(wrap):
    model = wrap(flat()).fit(X, y)
    probability = pickle.loads(pickle.dumps(model)).predict_proba(X)
    assert_array_equal(probability, model.predict_proba(X))
    assert roc_auc_score(y, probability[:, 1]) > 0.8


@pytest.mark.parametrize("ending", [[], ["passthrough"]])
def test_fit_resample_returns_both_X_and_y(ending):
    X_out, y_out = make_pipeline(StandardScaler(), EveryOther(), *ending).fit_resample(X, y)
    assert_allclose(X_out, StandardScaler().fit_transform(X)[::-2])
    assert_array_equal(y_out, y[::-2])


def test_only_fitting_resamples():
    model = make_pipeline(EveryOther(), StandardScaler())
    assert len(model.fit_transform(X, y)) == 50
    assert_allclose(model.inverse_transform(model.transform(X)), X)
    assert len(make_pipeline(EveryOther(), KMeans(2, random_state=0)).fit_predict(X, y)) == 50


def test_methods_exist_only_if_the_last_step_has_them():
    assert not hasattr(flat(), "fit_resample")
    assert not hasattr(flat(), "transform")
    assert not hasattr(flat()[:-1], "predict")
    assert hasattr(flat()[:-1], "fit_resample")


def test_set_output_and_names_reach_through_slices_and_nesting():
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = make_pipeline(flat()[:-1], LogisticRegression()).set_output(transform="pandas")
    model.fit(frame, y)
    assert list(model[-1].feature_names_in_) == list(model.feature_names_in_) == ["a", "b"]
    assert list(model[:-1].get_feature_names_out()) == ["a", "b"]
    assert list(model[:-1].fit_resample(frame, y)[0].columns) == ["a", "b"]


def test_memory_reuses_a_fitted_sampler_and_leaves_the_original_unfitted(tmp_path):
    sampler = Reverse()
    first, second = (
        make_pipeline(sampler, Recorder(), memory=str(tmp_path)).fit(X, y) for _ in range(2)
    )
    assert first[0].token_ == second[0].token_
    assert not hasattr(sampler, "token_")


def test_verbose_names_each_step(capsys):
    make_pipeline(Reverse(), Recorder(), verbose=True).fit(X, y)
    first, second = capsys.readouterr().out.splitlines()
    assert "(step 1 of 2) Processing reverse" in first
    assert "(step 2 of 2) Processing recorder" in second


def test_predicting_before_fitting_is_an_error():
    with pytest.raises(NotFittedError):
        flat().predict(X)


class SamplerAndTransformer(Reverse, StandardScaler):
    pass


@pytest.mark.parametrize(
    ("steps", "error", "words"),
    [
        ([], ParameterError, "one or more"),
        ([Recorder()], ParameterError, "pairs"),
        ([("a", None), ("a", Recorder())], ParameterError, "Two steps"),
        ([("a__b", Recorder())], ParameterError, "cannot be named"),
        ([("memory", Recorder())], ParameterError, "cannot be named"),
        ([("a", Reverse), ("b", Recorder())], TypeError, "is a class"),
        ([("a", Recorder()), ("b", Recorder())], TypeError, "must implement"),
        ([("a", SamplerAndTransformer()), ("b", Recorder())], TypeError, "Split it"),
        ([("a", np.mean)], TypeError, "last step"),
    ],
)
def test_bad_steps_are_refused(steps, error, words):
    with pytest.raises(error, match=words):
        Pipeline(steps).fit(X, y)


def failed_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    return {result["check_name"] for result in results if result["status"] == "failed"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("sampler", "also_excused"),
    # A sampler takes labels in one column without the warning that a classifier gives.
    [("passthrough", set()), (SMOTE(random_state=0), {"check_supervised_y_2d"})],
)
def test_passes_the_estimator_checks(sampler, also_excused):
    # Any pipeline fits its steps in place, which scikit-learn's own is excused for too.
    in_place = {"check_dont_overwrite_parameters", "check_estimators_overwrite_params"}
    excused = in_place | also_excused
    assert failed_checks(make_pipeline(StandardScaler(), sampler, LogisticRegression())) <= excused
