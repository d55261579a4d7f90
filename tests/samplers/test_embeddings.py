"""Cosine distance, columns of vectors, and arrays of images."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import NearestNeighbors

import lopsided
from lopsided.batches import BalancedBatchGenerator
from lopsided.exceptions import ParameterError
from lopsided.neighbors import ExactNeighbors
from lopsided.over_sampling import SMOTE
from lopsided.under_sampling import EditedNearestNeighbours, NearMiss
from tests.samplers.catalogue import NAMES, names_where, overlapping, sampler_named

pytestmark = pytest.mark.filterwarnings("ignore::lopsided.exceptions.SamplingWarning")


@given(st.integers(0, 1000), st.sampled_from([np.asarray, sparse.csr_matrix]))
def test_cosine_neighbours_are_those_of_every_pair(seed, container):
    rng = np.random.default_rng(seed)
    X, queries = (rng.normal(size=(n, 400)) * (rng.random((n, 400)) < 0.015) for n in (90, 20))
    X[0] = 0
    queries[:, 0] = 1
    fitted = ExactNeighbors(4, metric="cosine").fit(container(X))
    distances, rows = fitted.kneighbors(container(queries))
    every = cosine_distances(queries, X)
    np.testing.assert_allclose(distances, np.sort(every)[:, :4], atol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(every, rows, axis=1), distances, atol=1e-12)


@pytest.mark.parametrize("name", names_where(lambda each: hasattr(each, "metric")))
def test_under_cosine_the_length_of_a_row_changes_no_choice(name):
    if name in ("SMOTEN", "SMOTENC", "SMOTEENN", "SMOTETomek", "SMOTEIPF"):
        lengths = 4.0  # These measure categories, or rows that they have interpolated.
    else:
        lengths = 2.0 ** np.random.default_rng(0).integers(-5, 5, (120, 1))
    (X, y), chosen = overlapping(), []
    for table in (X, X * lengths):
        sampler = sampler_named(name, metric="cosine")
        sampler.fit_resample(table, y)
        chosen.append([sampler.provenance_.base, sampler.provenance_.neighbor])
    np.testing.assert_array_equal(*chosen)


@pytest.mark.parametrize(
    ("cls", "name", "k", "options"),
    [
        (SMOTE, "k_neighbors", 6, {"random_state": 0}),
        (EditedNearestNeighbours, "n_neighbors", 4, {}),
        (NearMiss, "n_neighbors", 3, {}),
        (NearMiss, "n_neighbors", 3, {"version": 2}),
    ],
)
def test_cosine_gives_the_rows_of_a_cosine_estimator(cls, name, k, options):
    X, y = overlapping(width=9)
    ours = cls(metric="cosine", **options).fit_resample(X, y)[0]
    for finder in (NearestNeighbors, ExactNeighbors):
        other = cls(**{name: finder(n_neighbors=k, metric="cosine")}, **options)
        np.testing.assert_array_equal(ours, other.fit_resample(X, y)[0])
    with pytest.raises(ParameterError, match="metric"):
        cls(metric="manhattan").fit_resample(X, y)


def _in_polars(X, dtype):
    return pl.DataFrame({"emb": pl.Series([None, *X[1:].tolist()], dtype=dtype)})


VECTORS = {
    "polars array": lambda X: _in_polars(X, pl.Array(pl.Float32, 4)),
    "polars list": lambda X: _in_polars(X, pl.List(pl.Float64)),
    "arrow": lambda X: _in_polars(X, pl.Array(pl.Float32, 4)).to_arrow(),
    "pandas arrays": lambda X: pd.DataFrame({"emb": [None, *X[1:].astype(np.float32)]}),
    "pandas lists": lambda X: pd.DataFrame({"emb": [np.nan, *X[1:].tolist()]}),
}


def _vectors(frame):
    cells = frame["emb"].to_pylist() if hasattr(frame, "num_rows") else frame["emb"].to_list()
    return np.array([each if np.ndim(each) else [np.nan] * 4 for each in cells], float)


@pytest.mark.parametrize("container", VECTORS)
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_column_of_vectors_is_measured_and_interpolated_as_its_coordinates(container, metric):
    X, y = overlapping()
    y[0] = 0
    frame, smote = VECTORS[container](X), SMOTE(metric=metric, random_state=0)
    made = smote.fit_resample(frame, y)[0]
    np.testing.assert_allclose(_vectors(made), smote.fit_resample(_vectors(frame), y)[0], atol=1e-6)
    assert type(made["emb"][130]) is type(frame["emb"][1])
    assert str(getattr(made, "schema", "")) == str(getattr(frame, "schema", ""))


@pytest.mark.parametrize("name", NAMES)
def test_every_sampler_takes_vectors_beside_other_columns(name):
    X, y = overlapping()
    frame = pl.DataFrame({"a": X[:, 0], "b": X[:, 1].round(), "emb": X, "tags": [["x"]] * 120})
    made, labels = sampler_named(name, scale=True).fit_resample(frame, y)
    assert made.schema == frame.schema and len(made) == len(labels)


def test_diagnose_finds_classes_that_differ_only_in_direction():
    rng = np.random.default_rng(0)
    y = np.arange(400) < 60
    X = (rng.normal(size=(400, 8)) * 0.05 + 1 + 0.5 * np.outer(y, [1, -1] * 4)) * np.exp(
        rng.normal(0, 6, (400, 1))
    )

    def safe(table, **options):
        return (lopsided.diagnose(table, y, **options).row_table()["type"] == "safe").mean()

    assert safe(X, metric="cosine", scale=False) == 1 > safe(X)
    assert safe(pl.DataFrame({"emb": X}), metric="cosine") == 1


@pytest.mark.parametrize("name", NAMES)
def test_images_come_back_as_images(name):
    X, y = overlapping(width=12)
    X = (X * 30 + 120).astype(np.uint8)
    made = sampler_named(name).fit_resample(X.reshape(-1, 2, 3, 2), y)[0]
    assert made.shape[1:] == (2, 3, 2) and made.dtype == np.uint8
    np.testing.assert_array_equal(made.reshape(-1, 12), sampler_named(name).fit_resample(X, y)[0])


def test_sequences_in_lists_and_in_batches():
    X, y = overlapping(width=6)
    stack = X.reshape(-1, 3, 2)
    assert np.shape(SMOTE().fit_resample(stack.tolist(), y)[0]) == (200, 3, 2)
    assert SMOTE().fit_resample(list(stack), y)[0].shape == (200, 3, 2)
    batches = BalancedBatchGenerator(stack, y, sampler=NearMiss(), batch_size=8)
    np.testing.assert_array_equal(batches[0][0], stack[batches.indices_[:8]])


def test_a_pickled_sampler_holds_no_rows_but_a_pickled_search_does():
    X, y = overlapping()
    for sampler in (NearMiss(), SMOTE(), EditedNearestNeighbours()):
        sampler.fit_resample(X, y)
        assert X[y == 0][0].tobytes() not in pickle.dumps(sampler)
    search = ExactNeighbors().fit(X)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(search)).kneighbors(), search.kneighbors()
    )
