"""What holds for every ensemble."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import check_estimator

from lopsided import ensemble
from lopsided.exceptions import InputError, ParameterError
from tests.samplers.catalogue import overlapping

X, y = overlapping((30, 150))

# A row of weight 2 is not drawn as two rows are. scikit-learn's own forest fails these too.
RANDOM_DRAWS = {
    f"check_sample_weight_equivalence_on_{form}_data": "rows are drawn at random"
    for form in ("dense", "sparse")
}


def small(name, **parameters):
    if name == "EasyEnsembleClassifier":
        parameters = {"estimator": AdaBoostClassifier(n_estimators=4), **parameters}
    return getattr(ensemble, name)(**{"n_estimators": 4, "random_state": 0, **parameters})


def names_with(parameter):
    return [name for name in ensemble.__all__ if parameter in small(name).get_params()]


@pytest.fixture(params=ensemble.__all__)
def model(request):
    return small(request.param)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(model):
    results = check_estimator(model, on_fail=None, expected_failed_checks=RANDOM_DRAWS)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed


def test_no_private_name_of_scikit_learn_is_overridden(model):
    def private_names(package):
        kinds = [kind for kind in type(model).mro() if kind.__module__.startswith(package)]
        return {name for kind in kinds for name in vars(kind) if name[0] == "_" != name[1]}

    assert private_names("lopsided") & private_names("sklearn") <= {"_abc_impl"}


def test_the_rare_class_is_found(model):
    X, y = overlapping((60, 1500), width=8)
    model.set_params(n_estimators=10).fit(X[::2], y[::2])
    assert balanced_accuracy_score(y[1::2], model.predict(X[1::2])) > 0.68


@pytest.mark.parametrize("spelling", [["a", "b"], [-7, 40], [False, True], [1.0, 2.0]])
def test_labels_may_be_spelt_any_way(model, spelling):
    expected = clone(model).set_params(sampling_strategy={1: 45}).fit(X, y)
    spelt = np.array(spelling)
    for wanted in {spelling[1]: 45}, lambda labels: {max(labels): 45}:
        model.set_params(sampling_strategy=wanted).fit(X, spelt[y])
        np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(X))
        np.testing.assert_array_equal(model.predict(X), spelt[expected.predict(X)])


@pytest.mark.parametrize(
    "container", [pd.DataFrame, pl.DataFrame, np.asfortranarray, sparse.csc_array, np.float32]
)
def test_every_container_gives_the_same_model(model, container):
    expected = clone(model).fit(X, y).predict_proba(X)
    model.fit(container(X), pl.Series(y))
    np.testing.assert_allclose(model.predict_proba(container(X)), expected)


def test_a_pickled_model_predicts_the_same(model):
    copy = pickle.loads(pickle.dumps(model.fit(X, y)))
    np.testing.assert_array_equal(copy.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("name", names_with("n_jobs"))
def test_the_thread_count_changes_nothing(name):
    X, y = overlapping((50, 70_000), width=2)
    one, three = (small(name, n_jobs=jobs).fit(X, y).set_params(n_jobs=1) for jobs in (1, 3))
    np.testing.assert_array_equal(one.predict_proba(X[:500]), three.predict_proba(X[:500]))


@pytest.mark.parametrize("name", names_with("warm_start"))
def test_a_warm_start_gives_the_model_of_a_cold_one(name):
    cold = small(name, n_estimators=7).fit(X, y)
    warm = small(name, warm_start=True).fit(X, y).set_params(n_estimators=7).fit(X, y)
    np.testing.assert_array_equal(warm.predict_proba(X), cold.predict_proba(X))
    np.testing.assert_array_equal(warm.estimators_samples_, cold.estimators_samples_)
    with pytest.warns(UserWarning, match="without increasing"):
        warm.fit(X, y)
    with pytest.raises(InputError, match="classes of the first fit"):
        warm.set_params(n_estimators=9).fit(X, y + 1)
    with pytest.raises(ParameterError, match="7 members"):
        warm.set_params(n_estimators=2).fit(X, y)


@pytest.mark.parametrize("name", names_with("verbose"))
def test_progress_is_printed_on_request(name, capsys):
    small(name).fit(X, y)
    assert not capsys.readouterr().out
    small(name, verbose=1).fit(X, y)
    assert "member 4 of 4" in capsys.readouterr().out


def test_one_rare_row_is_enough(model):
    X, y = overlapping((1, 60))
    X[y == 0] -= 9
    model.set_params(n_estimators=12).fit(X, y)
    assert model.predict(X[y == 0]).tolist() == [0]


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"n_estimators": 0}, ParameterError, "n_estimators"),
        ({"sampling_strategy": "minority"}, ParameterError, "sampling_strategy"),
        ({"sampling_strategy": {1: 0}}, InputError, "keeps no row"),
        ({"sampling_strategy": {1: 151}}, InputError, "has 150 rows"),
        ({"sampling_strategy": {5: 10}}, InputError, "no class 5"),
    ],
)
def test_bad_parameters_are_named(model, parameters, error, message):
    with pytest.raises(error, match=message):
        model.set_params(**parameters).fit(X, y)


def test_infinity_is_refused_even_in_a_row_never_drawn(model):
    spoilt = X.copy()
    spoilt[np.flatnonzero(y)[0], 0] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        model.set_params(n_estimators=1).fit(spoilt, y)
