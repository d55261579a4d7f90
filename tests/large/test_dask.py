"""Dask frames and arrays, on Dask's own threads."""

import datetime as dt
from contextlib import suppress

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import average_precision_score
from sklearn.neighbors import NearestNeighbors

import lopsided
from lopsided._runtime import memory
from lopsided.combine import SMOTEENN
from lopsided.ensemble import RUSBoostClassifier
from lopsided.exceptions import InputError
from lopsided.over_sampling import ADASYN, SMOTE, SMOTEN, KMeansSMOTE
from lopsided.under_sampling import (
    AllKNN,
    ClusterCentroids,
    NearMiss,
    RandomUnderSampler,
    TomekLinks,
)
from tests.large.tables import SAMPLERS, mixed, partitioned

pytestmark = pytest.mark.filterwarnings("ignore::lopsided.exceptions.SamplingWarning")
CUTS = [0, 3, 40, 40, 500, 896]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", SAMPLERS)
def test_a_frame_gives_the_rows_that_it_does_in_memory(name, classes, hold):
    hold(100)
    X, y = mixed(classes=classes)
    in_memory, in_blocks = clone(SAMPLERS[name]), clone(SAMPLERS[name])
    expected = in_memory.set_params(keep_index=True).fit_resample(X, y)
    lazy = in_blocks.fit_resample(partitioned(X, CUTS), partitioned(y, [450]))
    assert isinstance(lazy[0], dd.DataFrame) and isinstance(lazy[1], dd.Series)
    found = dask.compute(*lazy)
    pd.testing.assert_frame_equal(found[0], expected[0], check_exact=True)
    pd.testing.assert_series_equal(found[1], expected[1])
    np.testing.assert_array_equal(in_blocks.provenance_.base, in_memory.provenance_.base)


@pytest.mark.parametrize("name", SAMPLERS)
def test_an_array_gives_the_rows_that_it_does_in_memory(name, hold):
    hold(10)
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(900, 4)).astype(np.float32), np.where(rng.random(900) < 0.1, "a", "b")
    X[:, 1] = X[:, 1].round()
    lazy = clone(SAMPLERS[name]).fit_resample(da.from_array(X, (250, 2)), partitioned(y, CUTS))
    assert all(isinstance(each, da.Array) for each in lazy)
    expected = clone(SAMPLERS[name]).fit_resample(X, y)
    for found, wanted in zip(dask.compute(*lazy), expected, strict=True):
        np.testing.assert_array_equal(found, wanted, strict=True)


def test_unknown_categories_and_a_date_index_survive():
    X, y = mixed()
    X = X.set_index(pd.date_range("2024", periods=len(X))).fillna({"region": "west"})
    lazy = partitioned(X, CUTS).astype({"region": "category"})
    found, labels = dask.compute(*SMOTE(random_state=0).fit_resample(lazy, y.to_numpy()))
    expected, _ = SMOTE(random_state=0, keep_index=True).fit_resample(X, y.to_numpy())
    assert found["region"].dtype == "category" and np.ptp(np.bincount(labels)) == 0
    assert found["region"].tolist() == expected["region"].tolist()
    assert found.index.tolist() == expected.index.tolist()


def never(block):
    raise AssertionError("The table was read.")


@pytest.mark.parametrize(
    ("sampler", "fitting"),
    [
        (KMeansSMOTE(), "SMOTE, "),
        (SMOTEN(), "SMOTE, "),
        (SMOTEENN(), "SMOTE, "),
        (ClusterCentroids(), "NearMiss"),
        (AllKNN(), "TomekLinks"),
        (lopsided.FunctionSampler(func=lambda X, y: (X, y)), "SMOTE, "),
    ],
)
def test_other_samplers_refuse_before_reading_and_name_one_that_fits(sampler, fitting):
    X = da.ones((10, 2)).map_blocks(never, meta=np.ones((0, 2)))
    with pytest.raises(InputError, match=fitting):
        sampler.fit_resample(X, X[:, 0])


def test_nothing_else_collects_the_table():
    X = da.ones((10, 2)).map_blocks(never, meta=np.ones((0, 2)))
    with pytest.raises(InputError, match="in memory"):
        RUSBoostClassifier().fit(X, np.arange(10) % 2)


def test_a_rare_class_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "fits", lambda size: size < 100_000)
    X, y = da.ones((9000, 4), chunks=1000), np.arange(9000) % 3 == 0
    for work in SMOTE().fit_resample, TomekLinks().fit_resample, lopsided.diagnose:
        with pytest.raises(InputError, match="rare rows"):
            work(X.cumsum(axis=0) / 7, y)
    assert len(RandomUnderSampler().fit_resample(X, y)[1]) == 6000


def test_bad_input_is_named():
    X, y = mixed()
    shuffled = partitioned(X, [450]).map_partitions(lambda part: part.sample(frac=1), meta=X[:0])
    for sampler, table, labels, cause in [
        (SMOTE(), shuffled, y, "persist"),
        (SMOTE(), partitioned(X, CUTS), y[1:], "inconsistent"),
        (SMOTE(), partitioned(X, CUTS), y.where(y.index > 0), "blank"),
        (SMOTE(), partitioned(X[:0], []), y[:0], "no rows"),
        (ADASYN(n_neighbors=NearestNeighbors()), partitioned(X, CUTS), y, "your own"),
    ]:
        with pytest.raises(InputError, match=cause):
            sampler.fit_resample(table, labels)


def test_a_small_table_gets_the_diagnosis_that_it_does_in_memory():
    X, y = mixed(classes=3)
    y = y.where(y.index % 50 > 0)
    found = lopsided.diagnose(partitioned(X, CUTS), partitioned(y, CUTS))
    assert found.to_dict() == lopsided.diagnose(X, y).to_dict()


@pytest.mark.parametrize("scale", [True, False])
def test_a_large_table_is_diagnosed_with_exact_neighbours_and_copies(scale, hold):
    X, y = mixed(6000)
    X["id"], X["late"], y = X.index, X.index == 5999, y.where(y.index % 50 > 0)
    expected = lopsided.diagnose(X, y, scale=scale)
    hold(200)
    found = lopsided.diagnose(partitioned(X, CUTS), y, scale=scale)
    assert found.to_dict() == lopsided.diagnose(partitioned(X, [3000]), y, scale=scale).to_dict()
    assert (found.rows, found.columns) == (expected.rows, expected.columns)
    assert found.measures["duplicate_rows"] == expected.measures["duplicate_rows"] > 0
    for ours, theirs in zip(found.classes, expected.classes, strict=True):
        for name in "label", "count", "overlap", "noise", "types", "n3":
            assert getattr(ours, name) == getattr(theirs, name)
        assert sum(ours.cluster_sizes) == pytest.approx(sum(theirs.cluster_sizes), rel=0.05)
        assert ours.corrected_overlap == pytest.approx(theirs.corrected_overlap, abs=0.12)
    listed, columns = found.row_table(), ["row", "label", "type", "nearest_other"]
    assert len(listed) < 2000 and any("too large to hold" in note for note in found.notes)
    assert listed[columns].equals(expected.row_table()[columns].iloc[listed["row"]])


def test_counts_of_the_common_class_are_estimated_where_they_would_take_too_long(hold, monkeypatch):
    X, y = mixed(6000)
    rare, common = lopsided.diagnose(X, y).classes
    hold(300)
    monkeypatch.setattr("lopsided.diagnosis._neighbourhoods._MOST_PAIRS", 0)
    found = lopsided.diagnose(partitioned(X, CUTS), y)
    assert found.classes[0].types == rare.types
    assert found.classes[1].overlap == pytest.approx(common.overlap, rel=0.15)
    assert sum(found.classes[1].types.values()) == common.count


@pytest.mark.parametrize("goal", [{"miss_cost": 30}, {"capacity": 0.02}])
def test_a_comparison_on_a_sample_stands_for_the_whole_table(goal, hold):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_200_000, 3))
    y = (2 * X[:, 0] + rng.logistic(size=len(X)) > 6.5).astype(int)
    (X, new), (y, truth) = np.split(X, [200_000]), np.split(y, [200_000])
    hold(2000)
    options = {"learners": ["logistic"], "samplers": ["smote-partial", "enn"], "diagnosis": False}
    found = lopsided.compare(da.from_array(X, (30_000, 3)), y, **goal, **options)
    assert found.rows == len(X) and found.classes[0].count == y.sum()
    assert any("stand for the whole table" in note for note in found.notes)
    assert found.chance == pytest.approx(y.mean())
    given, flags = found.model.predict_proba(new)[:, 1], found.model.predict(new)
    assert given.mean() == pytest.approx(truth.mean(), rel=0.1)
    promised = [
        (found.promise.scores.average_precision, average_precision_score(truth, given)),
        (found.promise.scores.precision, truth[flags == 1].mean()),
        (found.promise.flagged_per_1000, 1000 * flags.mean()),
    ]
    if "miss_cost" in goal:
        promised += [(found.promise.scores.cost, np.where(truth, 30 * (1 - flags), flags).mean())]
    for interval, value in promised:
        assert interval.low < value < interval.high
    again = lopsided.model.TableClassifier(**found.recipe).fit(X, y).predict_proba(new)[:, 1]
    assert again.mean() == pytest.approx(truth.mean(), rel=0.1)


def _keyed():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    return dd.from_pandas(pd.DataFrame({"key": np.arange(600) % 37, "x": x, "y": x > 1}), 4)


REORDERINGS = {
    "shuffle": lambda frame: frame.shuffle("key"),
    "set_index": lambda frame: frame.set_index("key"),
    "merge": lambda frame: frame.merge(dd.from_pandas(pd.DataFrame({"key": range(37)}), 3)),
}


@pytest.mark.parametrize("name", REORDERINGS)
def test_rows_that_were_shuffled_get_their_own_labels_or_are_refused(name):
    def labels_are_right(X, y):
        X, y = dask.compute(*RandomUnderSampler().fit_resample(X, y))
        return ((X["x"] > 1).to_numpy() == y.to_numpy()).all()

    frame = REORDERINGS[name](_keyed())
    for X, y in (frame[["x"]], frame["y"]), (frame[["x"]], frame["y"].compute()):
        with pytest.raises(InputError, match="Persist the whole frame"):
            labels_are_right(X, y)
    for _ in range(3):
        with suppress(InputError):
            assert labels_are_right(frame[["x"]].persist(), frame["y"].persist())
    whole = frame.persist()
    assert labels_are_right(whole[["x"]], whole["y"])
    assert labels_are_right(_keyed()[["x"]].persist(), _keyed()["y"].persist())


def test_objects_vectors_and_cosine_in_blocks():
    X = _keyed().compute()
    y = X.pop("y")
    X["day"] = [dt.date(2024, 1, 1) + dt.timedelta(n) for n in range(600)]
    X["emb"] = list(np.random.default_rng(1).normal(size=(600, 3)))
    X["flag"] = X["key"] % 2.0
    with dask.config.set({"dataframe.convert-string": False}):
        lazy = dd.from_pandas(X, 3)
    options = {"metric": "cosine", "scale": True, "keep_index": True}
    for sampler in (ADASYN(random_state=0, one_hot="auto", **options), NearMiss(**options)):
        expected = sampler.fit_resample(X, y)[0]
        pd.testing.assert_frame_equal(sampler.fit_resample(lazy, y)[0].compute(), expected)
