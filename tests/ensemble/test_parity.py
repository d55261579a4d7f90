"""On float data without ties, a seed gives imbalanced-learn's predictions."""

import inspect

import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import lopsided
from tests.samplers.catalogue import overlapping
from tests.support import run_with_imblearn

X, y = overlapping((60, 240))
TABLES = {
    "two": (X, y),
    "three": overlapping((40, 90, 200), seed=1),
    "words": (X, np.array(["fraud", "honest"])[y]),
    "sparse": (sparse.csr_matrix(np.where(X > 0.3, X, 0)), y),
    "blanks": (np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X), y),
    "wide": overlapping((60, 240), width=40),
}
WEIGHTS = {"sample_weight": np.random.default_rng(0).uniform(0.2, 3, len(y))}
SHALLOW = DecisionTreeClassifier(max_depth=2)
BAGGING, FOREST = "BalancedBaggingClassifier", "BalancedRandomForestClassifier"
EASY, BOOST = "EasyEnsembleClassifier", "RUSBoostClassifier"

RUNS = [
    (name, {}, table)
    for name in (BAGGING, FOREST, EASY, BOOST)
    for table in ("two", "three", "words", "sparse")
]
RUNS += [
    (BAGGING, {}, "blanks"),
    (BAGGING, {"max_samples": 0.5, "max_features": 2, "bootstrap": False}, "three"),
    (BAGGING, {"bootstrap_features": True, "replacement": True}, "two"),
    (BAGGING, {"sampling_strategy": {"honest": 100}}, "words"),
    (BAGGING, {"sampling_strategy": 0.5, "estimator": ExtraTreeClassifier()}, "two"),
    (BAGGING, {"estimator": LogisticRegression()}, "three"),
    (BAGGING, {"estimator": RidgeClassifier(), "oob_score": True, "n_estimators": 25}, "two"),
    (BAGGING, {"oob_score": True, "n_estimators": 25, "max_features": 3}, "three"),
    (BAGGING, {"sampler": "SMOTE"}, "two"),
    (BAGGING, {"sampler": "RandomOverSampler"}, "three"),
    (FOREST, {}, "blanks"),
    (FOREST, {"bootstrap": True, "max_samples": 50, "max_depth": 3}, "three"),
    (FOREST, {"bootstrap": True, "max_samples": 0.25}, "two"),
    (FOREST, {"bootstrap": True, "class_weight": "balanced_subsample", "max_depth": 3}, "two"),
    (FOREST, {"class_weight": "balanced", "max_depth": 3}, "three"),
    (FOREST, {"class_weight": {"fraud": 3}, "min_samples_leaf": 5}, "words"),
    (FOREST, {"sampling_strategy": "auto", "replacement": False, "ccp_alpha": 0.02}, "two"),
    (FOREST, {"max_depth": 3, "fit": WEIGHTS}, "two"),
    (EASY, {}, "wide"),
    (EASY, {"estimator": AdaBoostClassifier(SHALLOW, n_estimators=9, learning_rate=0.5)}, "three"),
    (EASY, {"estimator": LogisticRegression(), "replacement": True}, "two"),
    (BOOST, {"estimator": SHALLOW, "learning_rate": 0.3, "fit": WEIGHTS}, "two"),
    (BOOST, {"estimator": LogisticRegression(C=1e3), "sampling_strategy": 0.5}, "words"),
    (BOOST, {"algorithm": "SAMME.R", "learning_rate": 0.2}, "three"),
]
if tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9):  # Earlier ones draw uniformly.
    RUNS += [(FOREST, {"bootstrap": True, "class_weight": "balanced", "fit": WEIGHTS}, "two")]


def outputs(library, name, parameters, table):
    (X, y), parameters = table, {"n_estimators": 2 if "Easy" in name else 6, **parameters}
    if "sampler" in parameters:
        parameters["sampler"] = getattr(library.over_sampling, parameters["sampler"])()
    given = parameters.pop("fit", {})
    model = getattr(library.ensemble, name)(random_state=3, **parameters).fit(X, y, **given)
    methods = ["predict_proba", "decision_function", "apply"]
    attributes = ["feature_importances_", "estimator_weights_", "estimator_errors_"]
    attributes += ["estimators_features_", "oob_score_", "oob_decision_function_", "n_classes_"]
    found = {each: getattr(model, each)(X) for each in methods if hasattr(model, each)}
    found |= {each: getattr(model, each) for each in attributes if hasattr(model, each)}
    if hasattr(model, "samplers_"):
        found["rows"] = [sampler.sample_indices_ for sampler in model.samplers_]
    else:
        found["rows"] = model.estimators_samples_
    public = {each for each in dir(model) if each[0] != "_" and hasattr(model, each)}
    return found, model.predict(X), public


def signatures(library):
    def listed(kind):
        """Only the order of positional parameters matters."""
        found = [(p.name, p.default, p.kind) for p in inspect.signature(kind).parameters.values()]
        return sorted(found, key=lambda p: p[0] if p[2] is inspect.Parameter.KEYWORD_ONLY else "")

    return {name: listed(getattr(library.ensemble, name)) for name in library.ensemble.__all__}


@pytest.fixture(scope="module")
def theirs():
    script = "import imblearn, inspect\n" + inspect.getsource(outputs)
    script += inspect.getsource(signatures)
    script += "result = [outputs(imblearn, *run) for run in given], signatures(imblearn)"
    return run_with_imblearn(script, [(*run[:2], TABLES[run[2]]) for run in RUNS])


@pytest.mark.filterwarnings("ignore:`algorithm`")
def test_the_same_model(theirs, subtests):
    for (name, parameters, table), expected in zip(RUNS, theirs[0], strict=True):
        with subtests.test(f"{name} {list(parameters)} on {table}"):
            found, predicted, public = outputs(lopsided, name, parameters, TABLES[table])
            assert found.keys() == expected[0].keys()
            for key, value in expected[0].items():
                np.testing.assert_allclose(found[key], value, atol=1e-12, err_msg=key)
            np.testing.assert_array_equal(predicted, expected[1])
            assert expected[2] - public <= {"param", "excluded_params"}  # Stray names there.


def test_the_same_parameters_and_defaults(theirs):
    ours = signatures(lopsided)
    assert {name: ours[name] for name in theirs[1]} == theirs[1]
