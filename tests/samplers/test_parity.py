"""On float data without ties, a seed gives imbalanced-learn's rows, in its order."""

import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import lopsided
from tests.samplers.catalogue import overlapping
from tests.support import run_with_imblearn

TABLES = {"two": overlapping((60, 240)), "three": overlapping((40, 90, 200), seed=1)}
TABLES["float32"] = TABLES["two"][0].astype(np.float32), TABLES["two"][1]
MANHATTAN = NearestNeighbors(n_neighbors=4, metric="manhattan")
WEIGHTED = KNeighborsClassifier(3, weights="distance")

CASES = {
    "over_sampling.RandomOverSampler": [{}, {"shrinkage": 0.7}, {"sampling_strategy": "minority"}],
    "over_sampling.SMOTE": [{}, {"k_neighbors": MANHATTAN}, {"sampling_strategy": {0: 77}}],
    "over_sampling.BorderlineSMOTE": [{}, {"m_neighbors": MANHATTAN, "k_neighbors": 2}],
    "over_sampling.SVMSMOTE": [{}, {"out_step": 0.9}],
    "under_sampling.RandomUnderSampler": [{}, {"replacement": True}, {"sampling_strategy": "all"}],
    "under_sampling.TomekLinks": [{}, {"sampling_strategy": "all"}, {"sampling_strategy": [0]}],
    "under_sampling.EditedNearestNeighbours": [
        {},
        {"kind_sel": "mode"},
        {"n_neighbors": MANHATTAN},
    ],
    "under_sampling.RepeatedEditedNearestNeighbours": [{}, {"kind_sel": "mode"}, {"max_iter": 2}],
    "under_sampling.AllKNN": [{}, {"allow_minority": True}, {"kind_sel": "mode", "n_neighbors": 5}],
    "under_sampling.OneSidedSelection": [{}, {"n_neighbors": WEIGHTED}, {"n_neighbors": 3}],
    "under_sampling.NearMiss": [{}, {"version": 2}, {"version": 3}, {"n_neighbors": MANHATTAN}],
    "under_sampling.ClusterCentroids": [{}, {"voting": "hard", "sampling_strategy": {1: 6}}],
    "under_sampling.InstanceHardnessThreshold": [{"estimator": GaussianNB()}],
    "combine.SMOTEENN": [{}],
    "combine.SMOTETomek": [{}],
}
RUNS = [(path, each, table) for path in CASES for each in CASES[path] for table in ("two", "three")]
RUNS += [
    ("over_sampling.SMOTE", {"sampling_strategy": 0.5}, "float32"),
    ("under_sampling.RandomUnderSampler", {"sampling_strategy": 0.4}, "two"),
]
# These give fewer or more rows than asked for there, so they are compared in their own tests.
INEXACT = [
    ("over_sampling.ADASYN", {}, "two"),
    ("over_sampling.KMeansSMOTE", {"cluster_balance_threshold": 0.1}, "two"),
]


def resample(library, path, parameters, table):
    module, name = path.split(".")
    sampler = getattr(getattr(library, module), name)(**parameters)
    if hasattr(sampler, "random_state"):
        sampler.random_state = 3
    return *sampler.fit_resample(*table), sampler.sampling_strategy_


def signatures(library):
    modules = [library.over_sampling, library.under_sampling, library.combine]
    classes = {name: getattr(each, name) for each in modules for name in each.__all__}
    return {name: dict(inspect.signature(kind).parameters) for name, kind in classes.items()}


@pytest.fixture(scope="module")
def theirs():
    script = (
        "import imblearn, inspect\n" + inspect.getsource(resample) + inspect.getsource(signatures)
    )
    script += "result = [resample(imblearn, *run) for run in given], signatures(imblearn)"
    return run_with_imblearn(script, [(*run[:2], TABLES[run[2]]) for run in RUNS + INEXACT])


def test_the_same_rows(theirs, subtests):
    for (path, parameters, table), (X, y, strategy) in zip(RUNS, theirs[0], strict=False):
        with subtests.test(f"{path} {parameters} on {table}"):
            ours = resample(lopsided, path, parameters, TABLES[table])
            np.testing.assert_allclose(ours[0], X, rtol=1e-12)
            np.testing.assert_array_equal(ours[1], y)
            assert ours[2] == strategy or path.startswith("combine")


def test_adasyn_agrees_where_their_rounding_adds_up(theirs):
    X, y, _ = theirs[0][len(RUNS)]
    wanted = {"sampling_strategy": {0: int((y == 0).sum())}}
    np.testing.assert_allclose(resample(lopsided, INEXACT[0][0], wanted, TABLES["two"])[0], X)


def test_kmeans_smote_gives_their_rows_without_the_surplus(theirs):
    ours = resample(lopsided, *INEXACT[1][:2], TABLES["two"])[0]
    assert len(ours) == 480 < len(theirs[0][-1][0])
    assert np.isin(ours, theirs[0][-1][0]).all()


def test_every_parameter_exists_with_its_default(theirs):
    ours = signatures(lopsided)
    for name, parameters in theirs[1].items():
        for key, parameter in parameters.items():
            assert (ours[name][key].default, ours[name][key].kind) == (
                parameter.default,
                parameter.kind,
            )


def indexes(library, names, pairs):
    """For each sampler and output: True if it is numbered from 0, and else its labels."""
    modules = [library.over_sampling, library.under_sampling, library.combine]
    classes = {name: getattr(each, name) for each in modules for name in each.__all__}
    found = {}
    for name, options in names:
        sampler = classes[name](**options)
        if hasattr(sampler, "random_state"):
            sampler.random_state = 3
        outputs = [out for pair in pairs for out in sampler.fit_resample(*pair)]
        labels = [(out.index.name, out.index.tolist()) for out in outputs if hasattr(out, "index")]
        found[name] = [each == (None, list(range(len(each[1])))) or each for each in labels]
    return found


def test_the_same_pandas_index():
    X, y = TABLES["two"]
    index = pd.Index(np.arange(len(y))[::-1] + 1000, name="key")
    frame, series = pd.DataFrame(X, index), pd.Series(y, index)
    pairs = [
        (frame, series),
        (X, series),
        (frame, y),
        (frame, pd.Series(y)),
        (frame, series.to_frame()),
    ]
    names = [(path.split(".")[1], {}) for path in CASES] + [
        (path.split(".")[1], each) for path, each, _ in INEXACT
    ]
    names += [
        ("NeighbourhoodCleaningRule", {}),
        ("SMOTEN", {}),
        ("SMOTENC", {"categorical_features": [0]}),
    ]
    script = f"import imblearn\n{inspect.getsource(indexes)}result = indexes(imblearn, *given)"
    assert indexes(lopsided, names, pairs) == run_with_imblearn(script, (names, pairs))
