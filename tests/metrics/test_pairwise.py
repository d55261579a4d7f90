import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import check_estimator

from lopsided._neighbors import value_difference
from lopsided.metrics.pairwise import ValueDifferenceMetric

random = np.random.default_rng(0)
X = random.integers([2, 5, 9], size=(40, 3))
y = random.choice(["a", "b", "c"], 40)


def shares(column, code):
    labels = y[X[:, column] == code]
    return np.array([(labels == label).sum() / max(len(labels), 1) for label in "abc"])


@pytest.mark.parametrize(("k", "r"), [(1, 1), (1, 2), (2, 1), (3, 2)])
@pytest.mark.parametrize("tile_cells", [1, 20, 2**16])
def test_equals_the_definition_for_any_tile(k, r, tile_cells, monkeypatch):
    monkeypatch.setattr(value_difference, "_TILE_CELLS", tile_cells)

    def distance(a, b):
        return sum(np.linalg.norm(shares(j, a[j]) - shares(j, b[j]), k) ** r for j in range(3))

    expected = [[distance(a, b) for b in X[:6]] for a in X[5:16]]
    metric = ValueDifferenceMetric(k=k, r=r).fit(X, y)
    assert_allclose(metric.pairwise(X[5:16], X[:6]), expected)


def test_class_shares_are_kept_even_for_a_category_with_no_rows():
    metric = ValueDifferenceMetric(n_categories=[3, 5, 9]).fit(X, y)
    assert_allclose(metric.proba_per_class_[0], [shares(0, 0), shares(0, 1), [0, 0, 0]])


def test_needs_little_memory_beyond_its_output():
    many_levels = np.arange(3000).reshape(-1, 2)
    metric = ValueDifferenceMetric().fit(many_levels, np.arange(1500) % 7)
    tracemalloc.start()
    distances = metric.pairwise(many_levels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * distances.nbytes


@pytest.mark.parametrize(
    ("rows", "words"),
    [([[0] * 4], "4 columns"), ([[0] * 2], "2 columns"), ([[2, 0, 0]], "code 2"), (-X, "Negative")],
)
def test_rows_that_do_not_fit_are_refused(rows, words):
    metric = ValueDifferenceMetric().fit(X, y)
    for tables in [(rows,), (X, rows)]:
        with pytest.raises(ValueError, match=words):
            metric.pairwise(*tables)


def test_passes_the_estimator_checks():
    results = check_estimator(ValueDifferenceMetric(), on_fail=None, on_skip=None)
    assert [result for result in results if result["status"] == "failed"] == []
