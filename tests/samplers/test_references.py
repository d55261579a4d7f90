"""Samplers beside references short enough to check against their papers by eye."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from lopsided import over_sampling as over
from lopsided import under_sampling as under
from lopsided.metrics.pairwise import ValueDifferenceMetric
from tests import naive
from tests.samplers.catalogue import NAMES, overlapping, sampler_named
from tests.support import shared_file

pytestmark = pytest.mark.filterwarnings("ignore::lopsided.exceptions.SamplingWarning")


@st.composite
def tables(draw):
    """Two overlapping classes, of which 0 is the rare; half the time full of ties."""
    X, y = overlapping((draw(st.integers(12, 30)), 120), 2, draw(st.integers(0, 10_000)))
    return X.round() if draw(st.booleans()) else X, y


def kept_by(sampler, X, y):
    sampler.fit_resample(X, y)
    return sorted(sampler.sample_indices_)


def origin_of(sampler, X, y):
    """The new rows' cells, base rows, neighbours and gaps."""
    made, origin = sampler.fit_resample(X, y)[0][len(y) :], sampler.provenance_
    return made, origin.base[len(y) :], origin.neighbor[len(y) :], origin.gap[len(y) :]


def edited(X, y, rows, k):
    near = naive.neighbors(X[rows], k)
    return rows[(y[rows] == 0) | (y[rows][near] == 1).all(axis=1)]


@given(tables())
def test_editing(table):
    X, y = table
    every = np.arange(len(y))
    assert kept_by(under.EditedNearestNeighbours(), X, y) == list(edited(X, y, every, 3))
    for sampler, sizes in (
        (under.AllKNN(), [1, 2, 3]),
        (under.RepeatedEditedNearestNeighbours(), [3] * 12),
    ):
        rows = every
        for k in sizes:
            after = edited(X, y, rows, k)
            rows = after if y[rows].sum() >= (y == 0).sum() and y[after].any() else rows
        assert kept_by(sampler, X, y) == list(rows)


@given(tables())
def test_tomek_links(table):
    X, y = table
    near = naive.neighbors(X, 1)[:, 0]
    expected = [row for row in range(len(y)) if y[near[row]] == y[row] or near[near[row]] != row]
    assert kept_by(under.TomekLinks(sampling_strategy="all"), X, y) == expected


@given(tables())
def test_neighbourhood_cleaning(table):
    X, y = table
    near, gone = naive.neighbors(X, 3), set()
    for row in range(len(y)):
        if (y[near[row]] == y[row]).sum() < 2:
            gone |= {row} if y[row] else {other for other in near[row] if y[other]}
    assert kept_by(under.NeighbourhoodCleaningRule(), X, y) == sorted(set(range(len(y))) - gone)


@given(tables(), st.sampled_from([1, 2]))
def test_near_miss(table, version):
    X, y = table
    distances = np.sort(np.sqrt(naive.squared_distances(X, X[y == 0])))
    score = (distances[:, :3] if version == 1 else distances[:, -3:]).sum(axis=1)
    kept = [row for row in kept_by(under.NearMiss(version=version), X, y) if y[row]]
    np.testing.assert_allclose(np.sort(score[kept]), np.sort(score[y == 1])[: (y == 0).sum()])


@given(st.integers(0, 1000), st.sampled_from([1, 3]), st.booleans())
def test_condensing(seed, k, by_classifier):
    X, y = overlapping((20, 150 if by_classifier else 300), 2, seed)
    common = np.flatnonzero(y)
    store, size = (
        [*np.flatnonzero(y == 0), common[np.random.RandomState(0).randint(len(common))]],
        0,
    )
    while len(store) > size:  # Hart passes over the rest until none moves.
        size = len(store)
        for row in np.setdiff1d(common, store):
            near = naive.squared_distances(X[[row]], X[store])[0].argsort()[:k]
            if y[store][near].mean() < 0.5:
                store.append(row)
    given = KNeighborsClassifier(k) if by_classifier and seed < 100 else k
    sampler = under.CondensedNearestNeighbour(n_neighbors=given, random_state=0)
    assert kept_by(sampler, X, y) == sorted(store)


@given(tables(), st.booleans())
def test_smote_steps_towards_a_near_row_of_the_class(table, evenly):
    X, y = table
    rare = np.flatnonzero(y == 0)
    near = dict(zip(rare, rare[naive.neighbors(X[rare], 5)], strict=True))
    _, base, neighbor, gap = origin_of(over.SMOTE(evenly=evenly, random_state=0), X, y)
    assert all(end in near[start] for start, end in zip(base, neighbor, strict=True))
    assert ((gap >= 0) & (gap < 1)).all()
    assert not evenly or np.ptp(np.bincount(base, minlength=len(y))[rare]) <= 1


@given(tables())
def test_adasyn_and_borderline_start_from_the_hard_rows(table):
    X, y = table
    weights = y[naive.neighbors(X, 5)].sum(axis=1) * (y == 0)
    base = origin_of(over.ADASYN(random_state=0), X, y)[1]
    assert (
        np.abs(np.bincount(base, minlength=len(y)) - weights / weights.sum() * len(base)).max() < 1
    )
    foreign = y[naive.neighbors(X, 10)].sum(axis=1)
    danger = set(np.flatnonzero((y == 0) & (foreign >= 5) & (foreign < 10)))
    assert not danger or set(origin_of(over.BorderlineSMOTE(random_state=0), X, y)[1]) <= danger


@given(st.integers(0, 1000))
def test_smotenc_takes_the_commonest_level_among_the_neighbours(seed):
    numbers, y = overlapping((25, 80), 3, seed)
    level = np.random.default_rng(seed).integers(0, 4, len(y))
    rare = np.flatnonzero(y == 0)
    squared = naive.squared_distances(numbers[rare])
    squared += (level[rare, None] != level[rare]) * np.median(numbers[rare].std(axis=0)) ** 2
    near = dict(zip(rare, rare[squared.argsort()[:, 1:6]], strict=True))
    made, base, _, _ = origin_of(
        over.SMOTENC([3], random_state=0), np.column_stack([numbers, level]), y
    )
    for cell, start in zip(made[:, 3], base, strict=True):
        votes = Counter(level[near[start]])
        assert votes[cell] == max(votes.values())


@pytest.mark.parametrize("counts", [(60, 200), (60, 200, 200)])
def test_smoten_takes_the_mode_of_a_row_and_its_neighbours(counts):
    y = np.arange(len(counts)).repeat(counts)
    X = np.random.default_rng(0).integers(0, 6, (len(y), 7))
    near = ValueDifferenceMetric().fit(X, y).pairwise(X[:60]).argsort(kind="stable")[:, :6]
    made, base, _, _ = origin_of(over.SMOTEN(random_state=0), X, y)
    assert made.tolist() == [
        [np.bincount(cells).argmax() for cells in X[near[row]].T] for row in base
    ]


@given(st.integers(0, 1000))
def test_prowsyn_peels_layers_and_stays_within_them(seed):
    X, y = overlapping((40, 100), 2, seed)
    X += 3 * y[:, None]
    levels, left = np.zeros(len(y), int), np.flatnonzero(y == 0)
    for _ in range(4):
        left = np.delete(left, naive.squared_distances(X[y == 1], X[left]).argsort()[:, :5].ravel())
        levels[left] += 1
    _, base, neighbor, _ = origin_of(over.ProWSyn(random_state=0), X, y)
    weights = np.exp(-levels) * (y == 0)
    assert np.abs(np.bincount(base, minlength=len(y)) - 60 * weights / weights.sum()).max() < 1
    assert (base != neighbor).all()
    assert (levels[base] == levels[neighbor]).all() or 1 in np.bincount(levels[y == 0])


@pytest.mark.parametrize(
    ("topology", "wanted", "expected"),
    [
        ("star", 6, [2.5, 4, 8.5]),
        ("bus", 7, [1, 2, 6, 9]),
        ("mesh", 6, [1.5, 6, 7.5]),
        ("polynomial", 5, [0.75, 6.75]),
    ],
)
def test_polynom_fit(topology, wanted, expected):
    X, y = [[0.0], [3.0], [12.0]] + [[50.0]] * 9, [1] * 3 + [0] * 9
    sampler = over.PolynomFitSMOTE(sampling_strategy={1: wanted}, topology=topology)
    np.testing.assert_allclose(np.ravel(sampler.fit_resample(X, y)[0][12:]), expected)


@pytest.mark.parametrize("voting", ["majority", "consensus"])
def test_the_partitioning_filter_drops_wrong_labels_and_little_else(voting):
    X, y = overlapping((100, 400))
    X += 6 * y[:, None]
    wrong = np.flatnonzero(y == 0)[:6]
    y[wrong] = 1
    sampler = over.SMOTEIPF(estimator=GaussianNB(), voting=voting, random_state=0)
    sampler.fit_resample(X, y)
    assert set(range(500)) - set(sampler.provenance_.base) == set(wrong)
    assert sampler.n_iter_ == 4


# By cosine, rows that share no column are all 1 apart, and rounding decides among them.
@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("SMOTEN", "SMOTE-cosine")])
def test_very_sparse_tables_give_the_rows_of_dense_ones(name):
    rng, y = np.random.default_rng(0), np.arange(90) >= 20
    columns = rng.integers(0, 400, 90 * 4)
    X = sparse.csr_matrix((rng.random(360) + 1, (np.arange(90).repeat(4), columns)), (90, 400))
    X_out, y_out = sampler_named(name).fit_resample(X, y)
    expected, expected_y = sampler_named(name).fit_resample(X.toarray(), y)
    np.testing.assert_array_equal(np.unique(y_out), np.unique(expected_y))
    # scikit-learn's estimators take other paths on sparse input, which round differently.
    if not any("estimator" in key for key in sampler_named(name).get_params()):
        np.testing.assert_allclose(X_out.toarray(), expected, atol=1e-12)


def test_the_fraud_table():
    import polars as pl

    X = pl.read_parquet(shared_file("tables/creditcard_fraud.parquet"))
    y = X.drop_in_place("Class")
    assert len(under.RandomUnderSampler().fit_resample(X, y)[0]) == 984
    assert len(over.SMOTE().fit_resample(X, y)[0]) == 568_630
