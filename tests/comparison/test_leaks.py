"""Nothing that is tested on may have been learned from."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB

from lopsided import compare
from lopsided._folds.splits import make_split
from lopsided._sources import as_dataset
from lopsided.over_sampling import RandomOverSampler

# A forest remembers rows, so it is the first to profit from a leak.
MEMORISING = {"learners": "forest", "samplers": [], "diagnosis": False}


def noise(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, 4)), (np.arange(rows) < rows // 10).astype(int)


def split_of(X, y, groups=None, time=None):
    dataset = as_dataset(X, y, groups=groups, time=time)
    return make_split(dataset, dataset.groups, dataset.times)


@given(st.integers(0, 1000), st.booleans(), st.booleans())
def test_folds_keep_copies_groups_and_time_apart(seed, grouped, timed):
    (X, y), rng = noise(200, seed), np.random.default_rng(seed)
    source = np.append(np.arange(200), rng.integers(0, 200, 20))
    groups = rng.integers(0, 150, 220) if grouped else None
    time = rng.integers(0, 50, 220) if timed else None
    folds = split_of(X[source], y[source], groups, time).folds
    for train, test, _ in folds:
        assert not set(source[train]) & set(source[test])
        assert not grouped or not set(groups[train]) & set(groups[test])
        assert not timed or time[train].max() < time[test].min()
        assert y[source][train].any()
    assert timed or sorted(np.concatenate([fold.test for fold in folds])) == list(range(220))


def test_a_sorted_table_is_stratified():
    X, y = noise()
    assert [y[fold.test].sum() for fold in split_of(X, y).folds] == [8] * 5


@pytest.mark.parametrize("repeat", ["nothing", "everything", "the rare rows"])
def test_noise_has_no_signal(repeat):
    X, y = noise(1000)
    if repeat == "everything":
        X, y = np.tile(X, (3, 1)), np.tile(y, 3)
    elif repeat == "the rare rows":
        X, y = RandomOverSampler(random_state=0).fit_resample(X[70:], y[70:])
    assert compare(X, y, **MEMORISING).verdict == "no_signal"


def test_resampling_noise_makes_no_signal():
    assert (
        compare(*noise(), **MEMORISING | {"samplers": ["smote", "random-over"]}).verdict
        == "no_signal"
    )


def test_groups_hide_what_only_tells_who_a_row_is():
    (X, y), groups = noise(100), np.arange(100).repeat(6)
    X, y = X[groups] + noise(600, seed=1)[0] / 100, y[groups]
    assert compare(X, y, groups="none", **MEMORISING).promise.scores.average_precision.value > 0.9
    assert compare(X, y, **MEMORISING).verdict == "no_signal"
    assert compare(X, y, groups=groups, **MEMORISING).verdict == "no_signal"


@pytest.mark.parametrize("repeats_of_each_column", [1, 12])
def test_a_table_of_few_distinct_rows_is_not_distorted(repeats_of_each_column):
    X = np.random.default_rng(0).integers(0, 2, (2000, 4))
    y = (X.sum(axis=1) == 4).astype(int)
    found = compare(np.tile(X, repeats_of_each_column), y, **MEMORISING)
    assert found.promise.scores.average_precision.value > 0.99


def test_a_sampler_sees_training_rows_only():
    seen = []

    class Watching:
        def fit_resample(self, X, y):
            seen.append(len(y))
            return X, y

    compare(*noise(), learners=GaussianNB(), samplers=Watching(), diagnosis=False)
    assert seen == [320] * 5


def test_a_leak_stays_out_unless_kept_and_then_comes_first():
    X, y = noise()
    frame = pd.DataFrame(X).assign(row=np.arange(400), refund=y * np.abs(X[:, 0]))
    found = compare(frame, y, learners="logistic", samplers=[])
    assert [each.name for each in found.left_out] == ["row", "refund"]
    assert not found.leaks and found.verdict == "no_signal"
    assert found.side_scores[0].columns == ("refund",)
    kept = compare(frame, y, learners="logistic", samplers=[], keep=["refund"])
    assert [leak.columns for leak in kept.leaks] == [("refund",)]
    assert str(kept).startswith("Suspected leak")
