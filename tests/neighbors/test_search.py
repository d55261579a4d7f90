from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from lopsided._data import Points, View, as_table
from lopsided._kernels import layout
from lopsided._neighbors import (
    ClassSearch,
    by_class,
    farthest_between,
    index,
    nearest_among,
    nearest_in,
    reduce_distances,
)
from lopsided._runtime.threads import using_jobs
from lopsided.neighbors import ExactNeighbors
from tests import naive

SHAPES = {
    "plain": lambda rng, size: rng.normal(size=size),
    "ties": lambda rng, size: rng.integers(0, 3, size).astype(float),
    "tenths": lambda rng, size: rng.integers(0, 9, size) / 10,
    "duplicates": lambda rng, size: rng.normal(size=(4, size[1]))[rng.integers(0, 4, size[0])],
    "near 1e7": lambda rng, size: 1e7 + rng.normal(size=size) * 1e-3,
    "two far groups": lambda rng, size: (
        rng.choice([-1e7, 1e7], (size[0], 1)) + rng.normal(size=size)
    ),
    "scales": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-9, 10, size[1]),
    "wild": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-140, 140, size),
    "tiny": lambda rng, size: rng.normal(size=size) * 1e-165,
    "one outlier": lambda rng, size: (
        rng.normal(size=size) * np.where(np.arange(size[0]) == 1, 1e40, 1)[:, None]
    ),
}


@st.composite
def points(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, categories = draw(st.integers(12, 300)), draw(st.sampled_from([0, 0, 1, 4]))
    width = draw(st.sampled_from([1, 2, 3, 8, 19, 40] + [0] * bool(categories)))
    numbers = SHAPES[draw(st.sampled_from(list(SHAPES)))](rng, (rows, width))
    codes = rng.integers(0, draw(st.sampled_from([2, 5, 200])), (rows, categories), np.int32)
    return Points(numbers, codes, draw(st.sampled_from([1e-6, 0.3, 1.0, 1e12])))


def tuned(leaf_size):
    """Small leaves, and threads for any amount of work, so that small tables use every path."""
    return mock.patch.multiple(index, leaf_size_for=lambda _: leaf_size, _WORTH_THREADS=0)


@given(points(), st.integers(1, 11), st.sampled_from([1, 5, 16, 17, 400]), st.integers(1, 4))
def test_lists_equal_a_naive_search(points, k, leaf_size, threads):
    with tuned(leaf_size), using_jobs(threads):
        found = nearest_among(points, k)
    np.testing.assert_array_equal(found.rows, naive.neighbors(points, k))
    expected = np.take_along_axis(naive.squared_distances(points), found.rows, axis=1)
    np.testing.assert_array_equal(found.squared, expected)


@given(points(), st.integers(1, 6), st.sampled_from([2, 16, 400]))
def test_queries_need_not_be_reference_rows(points, k, leaf_size):
    reference, queries = points.take(slice(0, None, 2)), points.take(slice(0, None, 3))
    with tuned(leaf_size):
        found = nearest_in(reference, queries, k)
    expected = np.argsort(naive.squared_distances(queries, reference), axis=1, kind="stable")
    np.testing.assert_array_equal(found.rows, expected[:, :k])


@given(points(), st.integers(1, 5), st.sampled_from([1, 3, 20]), st.integers(2, 5), st.booleans())
def test_classes_of_neighbors_are_exact(points, k, leaf_size, n_classes, crowded):
    rng = np.random.default_rng(len(points))
    classes = np.minimum(rng.geometric(0.75, len(points)) - 1, n_classes - 1)
    with tuned(leaf_size), mock.patch.object(by_class, "_LEAST_ROWS", 1 if crowded else 10):
        found = ClassSearch(points, classes, k).neighbors(np.arange(len(points))).rows
    expected = naive.neighbors(points, k)
    np.testing.assert_array_equal(classes[found], classes[expected])
    mixed = (classes[expected] != classes[:, None]).any(axis=1)
    np.testing.assert_array_equal(found[mixed], expected[mixed])


@given(st.integers(0, 1000), st.integers(1, 7), st.sampled_from([0, 2]), st.booleans())
def test_sparse_rows_give_the_same_lists(seed, k, categories, whole):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 3, (90, 40)) if whole else rng.normal(1e7, 1e6, (90, 40))
    numbers = sparse.csr_matrix(values * (rng.random((90, 40)) < 0.08), dtype=float)
    points = Points(numbers, rng.integers(0, 3, (90, categories), np.int32))
    expected = naive.neighbors(points, k)
    np.testing.assert_array_equal(nearest_among(points, k).rows, expected)
    classes = (rng.random(90) < 0.2).astype(int)
    with mock.patch.object(by_class, "_LEAST_ROWS", 10):
        found = ClassSearch(points, classes, k).neighbors(np.arange(90)).rows
    np.testing.assert_array_equal(classes[found], classes[expected])


@given(st.integers(0, 1000), st.booleans())
def test_blanks_and_categories_follow_their_definition(seed, scale):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(80, 3)) * [1, 5, 20]
    numbers[rng.random((80, 3)) < 0.1] = np.nan
    colours = rng.choice(np.array(["red", "green", None]), 80)
    frame = pd.DataFrame(numbers).assign(colour=colours)
    if scale:
        numbers = numbers / np.nanstd(numbers, axis=0)
    mean, variance, blank = (
        np.nanmean(numbers, axis=0),
        np.nanvar(numbers, axis=0),
        np.isnan(numbers),
    )
    expected = (
        naive.squared_distances(np.where(blank, mean, numbers))
        + (blank[:, None] != blank[None]) @ variance
        + (colours[:, None] != colours[None]) * np.median(variance)
    )
    np.fill_diagonal(expected, np.inf)
    found = nearest_among(View(as_table(frame), scale=scale).points(), 4)
    np.testing.assert_allclose(found.squared, np.sort(expected)[:, :4], rtol=1e-5, atol=1e-6)


@given(points(), st.integers(1, 4), st.booleans())
def test_the_farthest_rows(points, k, as_sparse):
    reference, rows = np.arange(0, len(points), 3), np.arange(len(points))
    every = naive.squared_distances(points, points.take(reference))
    if as_sparse and np.abs(points.numbers).max(initial=0) < 100:
        points = Points(sparse.csr_matrix(points.numbers), points.codes, points.mismatch)
    found = farthest_between(points, reference, rows, k)
    np.testing.assert_allclose(found.squared, -np.sort(-every)[:, :k], atol=1e-13 * every.max())


@given(points())
def test_tiles_hold_every_distance(points):
    tiles = reduce_distances(points, points, lambda _, squared: squared)
    np.testing.assert_array_equal(np.vstack(list(tiles)), naive.squared_distances(points))


def test_identical_rows_leave_the_tree():
    """Otherwise each would be compared with all the others."""
    numbers = np.random.default_rng(0).normal(size=(3, 5))[np.arange(30_000) % 3]
    points = Points.of_numbers(numbers)
    nodes = index.TreeIndex(index.kernel_rows(points), np.arange(30_000), 4, 30_000).tree.nodes
    leaves = nodes[nodes[:, layout.CHILD] == 0]
    assert (leaves[:, layout.STOP] - leaves[:, layout.START]).sum() == 3 * 5
    assert nearest_among(points, 4).rows[[0, 29_999]].tolist() == [[3, 6, 9, 12], [2, 5, 8, 11]]


def test_a_lopsided_tree_stays_within_its_stack():
    points = Points.of_numbers(np.diag(1.5 ** np.arange(300.0))[:, ::-1].copy())
    with tuned(1):
        found = nearest_among(points, 2)
    np.testing.assert_allclose(found.squared, np.sort(naive.squared_distances(points))[:, 1:3])


@pytest.mark.parametrize(
    "container", [np.asarray, np.asfortranarray, sparse.csc_array, pd.DataFrame]
)
def test_the_estimator_agrees_with_scikit_learn(container):
    X = np.random.default_rng(1).normal(size=(5_000, 6))
    ours, theirs = ExactNeighbors(3).fit(container(X)), NearestNeighbors(n_neighbors=3).fit(X)
    for queries in None, X[:50] + 0.1:
        np.testing.assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries))
    graphs = (each.kneighbors_graph(X[:9], mode="distance").toarray() for each in (ours, theirs))
    np.testing.assert_allclose(*graphs)


@pytest.mark.parametrize(
    ("X", "queries", "message"),
    [
        ([[0.0], [np.nan]], None, "without blanks"),
        ([[0.0], [np.inf]], None, "'x0' holds inf"),
        ([[0.0]], None, "Cannot find 1 neighbours among 0 rows"),
        ([[0.0], [1.0]], [[0.0, 1.0]], "has 2 features"),
    ],
)
def test_bad_input_is_refused(X, queries, message):
    with pytest.raises(ValueError, match=message):
        ExactNeighbors(1).fit(X).kneighbors(queries)
