"""The standard measures against their definitions, written out over every pair of rows."""

from math import comb

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from lopsided.datasets import make_example
from lopsided.diagnosis import diagnose
from lopsided.diagnosis._complexity import imbalance_degree
from tests import naive
from tests.diagnosis.tables import blobs


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("separate", [(26, 2, 1), (474, 4, 0)]),
        ("overlap", [(26, 15, 7), (474, 41, 2)]),
        ("noise", [(40, 9, 15), (460, 38, 2)]),
        ("subclusters", [(27, 1, 2), (473, 10, 0)]),
    ],
)
def test_counts_of_the_examples(kind, expected):
    found = diagnose(*make_example(kind), k=3, scale=False)
    assert [(each.count, each.overlap, each.noise) for each in found.classes] == expected


@pytest.mark.parametrize("unit", [0.001, 1, 100, [1000, 0.1]])
@pytest.mark.parametrize(("kind", "clusters"), [("separate", 1), ("subclusters", 2)])
def test_clusters_of_the_examples_in_any_unit(kind, clusters, unit):
    X, y = make_example(kind)
    assert [each.clusters for each in diagnose(X * unit, y).classes] == [clusters, clusters]


@pytest.mark.parametrize("seed", range(8))
def test_measures_equal_their_definitions(seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(3, 300, p=[0.08, 0.27, 0.65])
    X = (rng.normal(size=(300, 2 + seed)) + y[:, None] / 2) * rng.uniform(0.1, 50, 2 + seed)
    found = diagnose(X, y)
    scaled = X / X.std(axis=0)
    distances = np.sqrt(naive.squared_distances(scaled)) + np.diag(np.full(300, np.inf))
    same = y[distances.argsort(axis=1)[:, :-1]] == y[:, None]
    to_others = np.where(y[:, None] != y, distances, np.inf)
    assert found.row_table()["nearest_other"].to_list() == to_others.argmin(axis=1).tolist()
    assert found.measures["components_95"] == PCA(0.95).fit(scaled).n_components_
    for each in found.classes:
        rows = y == each.label
        own, nearer = same[rows, :5].sum(axis=1), same[rows].argmax(axis=1)
        assert (each.overlap, each.noise) == (((own > 0) & (own < 5)).sum(), (own == 0).sum())
        types = [np.isin(own, counts).sum() for counts in ([4, 5], [2, 3], [1], [0])]
        assert list(each.types.values()) == types
        assert each.n3 == pytest.approx(np.mean(nearer > 0))
        ratio = distances[rows][:, rows].min(axis=1).sum() / to_others[rows].min(axis=1).sum()
        assert each.n2 == pytest.approx(ratio / (1 + ratio))
        areas = [abs(roc_auc_score(rows, column) - 0.5) + 0.5 for column in X.T]
        assert each.best_column == f"x{np.argmax(areas)}"
        assert each.best_column_auc == pytest.approx(max(areas))
        if (others := 300 - each.count) > each.count:
            drawn = each.count - 1
            errors = [1 - comb(others - count, drawn) / comb(others, drawn) for count in nearer]
            assert each.corrected_overlap == pytest.approx(np.mean(errors))
            share, weight = np.where(own > 0, own / 5, 1 / (nearer + 1)), others / each.count
            rises = weight * share / (1 - share + weight * share) - share
            assert each.imbalance_impact == pytest.approx(rises.mean())


def test_counts_are_exact_in_a_class_that_other_measures_sample():
    X, y = blobs(rare=100, common=3500, width=2, gap=2)
    X = X.round(1)
    own = (y[naive.neighbors(X, 5)] == y[:, None]).sum(axis=1)
    found = diagnose(X, y, scale=False)
    assert found.row_table()["overlap"].to_list() == ((own > 0) & (own < 5)).tolist()
    assert found.row_table()["noise"].to_list() == (own == 0).tolist()
    assert any("sample" in note for note in found.notes)


@pytest.mark.parametrize(("width", "gap"), [(2, 1), (2, 2), (10, 2), (10, 3)])
def test_corrected_overlap_ignores_the_ratio(width, gap):
    rare = [diagnose(*blobs(500, 500 * ratio, width, gap)).classes[0] for ratio in (1, 10, 100)]
    assert np.ptp([each.corrected_overlap for each in rare]) < 0.05
    assert rare[-1].noise > 3 * rare[0].noise


def test_imbalance_degree():
    assert imbalance_degree([50, 50]) == 0
    assert imbalance_degree([10, 90]) == pytest.approx(0.8)
    assert imbalance_degree([10, 20, 90]) == pytest.approx(1 + (0.75 + 0.5) / 2)


def test_intrinsic_dimension_sees_a_plane_among_many_columns():
    X, y = blobs(width=2, gap=1)
    found = diagnose(X @ np.random.default_rng(0).normal(size=(2, 20)), y)
    assert found.measures["intrinsic_dimension"] == pytest.approx(2, abs=0.3)


def test_a_clusterer_replaces_the_built_in_one():
    given = KMeans(3, n_init=1, random_state=0)
    found = diagnose(*blobs(common=5200), clusterer=given)
    assert [(each.clusters, sum(each.cluster_sizes)) for each in found.classes] == [
        (3, 100),
        (3, 5200),
    ]
    assert not hasattr(given, "labels_")
    X, y = make_example("subclusters")
    assert diagnose(X * 100, y, scale=False, clusterer=DBSCAN()).classes[0].clusters == 0
