"""Corners of the containers that the samplers' contract does not reach."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lopsided._data import Kind, View, as_table, read_labels
from lopsided.exceptions import InputError
from lopsided.over_sampling import SMOTE, SMOTENC
from tests.samplers.catalogue import FRAME_CONTAINERS, mixed_table, overlapping


def test_every_container_gives_the_same_points():
    table, _ = mixed_table()
    first, *others = (
        View(as_table(make(table)), scale=True).points() for make in FRAME_CONTAINERS.values()
    )
    for points in others:
        np.testing.assert_allclose(points.numbers, first.numbers, atol=1e-8)
        np.testing.assert_array_equal(points.codes, first.codes)


def test_objects_are_read_by_what_they_hold():
    rows = [
        [1, 1.5, True, "a", dt.date(2020, 1, 1), 1, 10**30],
        [None, 2, None, None, None, "b", 1],
    ]
    assert [kind[0] for kind in as_table(rows).kinds] == list("nnbcdcc")
    assert as_table(pd.DataFrame({"a": pd.period_range("2020", periods=2)})).kinds == [
        Kind.CATEGORICAL
    ]


def test_long_frames_give_the_rows_of_arrays():
    X, y = overlapping((50, 70_000), 3)
    expected, _ = SMOTE(random_state=0).fit_resample(X, y)
    for frame in pd.DataFrame(X), pl.DataFrame(X):
        np.testing.assert_array_equal(SMOTE(random_state=0).fit_resample(frame, y)[0], expected)


def test_repeated_column_names_and_a_multi_index_survive():
    X, y = overlapping()
    index = pd.MultiIndex.from_product([range(60), ["x", "y"]], names=["day", "shop"])
    frame = pd.DataFrame(X, index).astype({0: "float32"}).set_axis(list("aabb"), axis=1)
    X_out, _ = SMOTE(keep_index=True).fit_resample(frame, y)
    pd.testing.assert_frame_equal(X_out[:120], frame)
    assert X_out.index.is_unique


@pytest.mark.parametrize("index", [pd.date_range("2020", periods=120), np.arange(120) / 2])
def test_other_indexes_get_labels_that_cannot_pass_for_real_ones(index):
    X, y = overlapping()
    labels = SMOTE(keep_index=True).fit_resample(pd.DataFrame(X, index), y)[0].index
    assert list(labels[:120]) == list(index)
    assert labels[120] == "synthetic_0"


def test_arrow_views_and_chunks():
    X, y = overlapping()
    table = pa.table({"x": X[:, 0], "word": pa.array(["a", "b"] * 60, pa.string_view())})
    table = pa.concat_tables([table[:7], table[7:]])
    assert SMOTE().fit_resample(table, y)[0][:120].equals(table)


def test_a_blank_parent_leaves_the_base_rows_cell():
    X, y = overlapping()
    X[::3, 0] = np.nan
    smote = SMOTE(random_state=0)
    X_out, _ = smote.fit_resample(X, y)
    np.testing.assert_array_equal(np.isnan(X_out), np.isnan(X[smote.provenance_.base]))


def test_a_mistyped_column_gets_the_nearest_name():
    X, y = overlapping(width=2)
    with pytest.raises(InputError, match="Did you mean 'region'"):
        SMOTENC(["regoin"]).fit_resample(pd.DataFrame(X, columns=["age", "region"]), y)


def test_labels_with_blanks_and_many_classes():
    labels = read_labels([None, *"zyxwvutsrqponmlkjihg", "z"], allow_blank=True)
    assert labels.codes[0] == -1
    assert labels.rows(labels.code_of("z")).tolist() == [1, 21]
    assert labels.label(labels.rarest_first[0]) == "y"
