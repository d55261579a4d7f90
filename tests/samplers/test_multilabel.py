"""Multilabel samplers beside references written from Charte and others' papers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lopsided import compare, diagnose
from lopsided.exceptions import InputError
from lopsided.multilabel import (
    MLSMOTE,
    MLRandomOverSampler,
    MLRandomUnderSampler,
    imbalance_ratio_per_label,
    mean_imbalance_ratio,
)
from tests import naive

pytestmark = pytest.mark.filterwarnings("ignore::lopsided.exceptions.SamplingWarning")
seeds = st.integers(0, 10_000)


def table(seed):
    rng = np.random.default_rng(seed)
    y = rng.random((150, 6)) < [0.6, 0.4, 0.2, 0.1, 0.05, 0.04]
    y[:2] = True
    return rng.normal(size=(150, 3)), y.astype(int)


def irlbl(y, label):
    return max(y[:, each].sum() for each in range(y.shape[1])) / y[:, label].sum()


def mean_ir(y):
    return np.mean([irlbl(y, label) for label in range(y.shape[1])])


@given(seeds)
def test_the_measures(seed):
    y = table(seed)[1]
    with_empty = np.column_stack([y, np.zeros(150)])
    assert imbalance_ratio_per_label(with_empty).tolist() == [
        *(irlbl(y, at) for at in range(6)),
        np.inf,
    ]
    assert mean_imbalance_ratio(with_empty) == pytest.approx(mean_ir(y))


@given(seeds, st.sampled_from(["ranking", "union", "intersection"]), st.integers(1, 6))
def test_mlsmote(seed, labels, k):
    X, y = table(seed)
    sampler = MLSMOTE(k_neighbors=k, labels=labels, random_state=0)
    X_out, y_out = sampler.fit_resample(X, y)
    origin, made = sampler.provenance_, 150
    for label in (each for each in range(6) if irlbl(y, each) > mean_ir(y)):
        bag = np.flatnonzero(y[:, label])
        for row, near in zip(bag, bag[naive.neighbors(X[bag], min(k, len(bag) - 1))], strict=True):
            shares = y[[row, *near]].mean(axis=0)
            rule = {"ranking": shares > 0.5, "union": shares > 0, "intersection": shares == 1}
            end, gap = origin.neighbor[made], origin.gap[made]
            assert origin.base[made] == row and end in near and 0 <= gap < 1
            np.testing.assert_allclose(X_out[made], X[row] + gap * (X[end] - X[row]))
            np.testing.assert_array_equal(y_out[made], rule[labels])
            made += 1
    assert made == len(y_out) == len(X_out)
    np.testing.assert_array_equal(y_out[:150], y)


@given(seeds, st.sampled_from([0.1, 0.9]))
def test_random_over_sampling(seed, share):
    X, y = table(seed)
    rng, rows, mean = np.random.RandomState(0), list(range(150)), mean_ir(y)
    bags = {at: np.flatnonzero(y[:, at]) for at in range(6) if irlbl(y, at) > mean}
    while bags and len(rows) < round(150 * (1 + share)):
        for label, bag in list(bags.items())[: round(150 * (1 + share)) - len(rows)]:
            rows.append(bag[int(rng.random_sample() * len(bag))])
            if irlbl(y[rows], label) <= mean:
                del bags[label]
    made = MLRandomOverSampler(share=share, random_state=0).fit_resample(X, y)
    np.testing.assert_array_equal(np.hstack(made), np.hstack([X, y])[rows])


@given(seeds, st.sampled_from([0.1, 0.9]))
def test_random_under_sampling(seed, share):
    X, y = table(seed)
    rng, rows, mean = np.random.RandomState(0), list(range(150)), mean_ir(y)
    most = y.sum(axis=0).max()
    bags = {at: rng.permutation(np.flatnonzero(y[:, at])) for at in range(6) if irlbl(y, at) < mean}
    while bags and len(rows) > round(150 * (1 - share)):
        for label, bag in list(bags.items()):
            is_at_edge = most / (y[rows].sum(axis=0) - 1) > mean
            left = [row for row in bag if row in rows and not y[row, is_at_edge].any()]
            if left and len(rows) > round(150 * (1 - share)):
                rows.remove(left[0])
            if not left:
                del bags[label]
    made = MLRandomUnderSampler(share=share, random_state=0).fit_resample(X, y)
    np.testing.assert_array_equal(np.hstack(made), np.hstack([X, y])[rows])


@pytest.mark.parametrize(
    "y",
    [
        [0, 1, 1],
        [[0], [1], [1]],
        [[0, 2]] * 3,
        [["a", "b"]] * 3,
        [[0], [0, 1], []],
        [[np.nan, 1]] * 3,
    ],
)
def test_labels_in_another_form_are_refused(y):
    with pytest.raises(InputError, match="MultiLabelBinarizer"):
        MLSMOTE().fit_resample([[1], [2], [3]], y)


@pytest.mark.parametrize("function", [diagnose, compare])
def test_diagnose_and_compare_say_that_they_are_for_classes(function):
    X, y = table(0)
    with pytest.raises(InputError, match=r"lopsided\.multilabel"):
        function(X, y)
    with pytest.raises(InputError, match=r"lopsided\.regression"):
        function(X, X[:, 0])
