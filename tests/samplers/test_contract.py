"""What every sampler promises, on every container."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.utils.estimator_checks import check_estimator

from lopsided.exceptions import InputError, ParameterError
from tests.samplers.catalogue import (
    FRAME_CONTAINERS,
    MATRIX_CONTAINERS,
    NAMES,
    as_matrix,
    cells_of,
    mixed_table,
    names_where,
    overlapping,
    sampler_named,
    schema_of,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore::lopsided.exceptions.SamplingWarning",
    "ignore:SMOTEN reads every cell",
    "error::RuntimeWarning",
)
every_sampler = pytest.mark.parametrize("name", NAMES)
COUNTING = names_where(
    lambda each: each._sampling_type != "clean-sampling" and not hasattr(each, "smote")
)


@every_sampler
def test_every_container_gets_the_same_rows_back_in_its_own_type(name):
    X, y = overlapping()
    expected, expected_y = sampler_named(name).fit_resample(X, y)
    for container in MATRIX_CONTAINERS.values():
        given = container(X)
        X_out, y_out = sampler_named(name).fit_resample(given, y)
        assert type(X_out) is type(given)
        np.testing.assert_allclose(as_matrix(X_out), expected, atol=1e-12)
        np.testing.assert_array_equal(y_out, expected_y)


@every_sampler
@pytest.mark.parametrize("container", FRAME_CONTAINERS)
def test_mixed_columns_keep_their_types_cells_and_levels(name, container):
    table, y = mixed_table()
    X, sampler = FRAME_CONTAINERS[container](table), sampler_named(name, scale=True)
    before = cells_of(X)
    X_out, y_out = sampler.fit_resample(X, y)
    after, origin = cells_of(X_out), sampler.provenance_
    assert type(X_out) is type(X)
    assert schema_of(X_out) == schema_of(X)
    assert cells_of(X) == before
    np.testing.assert_array_equal(y_out, y[origin.base])
    kept = np.flatnonzero(~origin.synthetic)
    for column, cells in before.items():
        assert [after[column][row] for row in kept] == [cells[row] for row in origin.base[kept]]
    assert set(zip(after["text"], y_out, strict=True)) <= set(zip(before["text"], y, strict=True))
    assert set(after["empty"]) == {None}
    assert {cell.hour for cell in after["time"] if cell} == {21}
    assert all(abs(cell - 2**63) < 5000 for cell in after["huge"])


@every_sampler
@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "uint8", "int64", "bool", ">f8"])
def test_arrays_keep_their_dtype_and_kept_rows_their_bits(name, dtype):
    X, y = overlapping()
    X = (X > 0.5 if dtype == "bool" else np.abs(X * 25)).astype(dtype)
    X.flags.writeable = False
    sampler = sampler_named(name)
    X_out, _ = sampler.fit_resample(X, y)
    kept = ~sampler.provenance_.synthetic
    assert X_out.dtype == X.dtype
    assert X_out[kept].tobytes() == X[sampler.provenance_.base[kept]].tobytes()


@every_sampler
def test_provenance_rebuilds_the_output(name):
    X, y = overlapping((15, 30, 90))
    sampler = sampler_named(name)
    X_out, _ = sampler.fit_resample(X, y)
    origin = sampler.provenance_
    rebuilt = X[origin.base] + origin.gap[:, None] * (X[origin.neighbor] - X[origin.base])
    known = ~origin.synthetic | (origin.gap != 0)
    columns = [0, 2, 3]  # SMOTENC takes column 1 for a category.
    np.testing.assert_allclose(X_out[known][:, columns], rebuilt[known][:, columns])
    np.testing.assert_allclose(
        origin.carry_weights(y + 1.0)[~origin.synthetic], y[origin.base][~origin.synthetic] + 1
    )
    if hasattr(sampler, "sample_indices_"):
        np.testing.assert_array_equal(sampler.sample_indices_, origin.base)


@every_sampler
@pytest.mark.parametrize("index", [np.arange(120)[::-1] * 3, [f"id{n}" for n in range(120)]])
def test_on_request_kept_rows_keep_their_labels_and_added_rows_get_new_ones(name, index):
    X, y = overlapping()
    frame, sampler = pd.DataFrame(X, pd.Index(index, name="key")), sampler_named(name)
    sampler.set_params(keep_index=True)
    X_out, y_out = sampler.fit_resample(frame, pd.Series(y, frame.index, name="label"))
    added = sampler.provenance_.synthetic | sampler.provenance_.repeated
    pd.testing.assert_frame_equal(X_out[~added], frame.loc[X_out.index[~added]])
    pd.testing.assert_index_equal(X_out.index, y_out.index)
    assert X_out.index[added].is_unique
    assert not X_out.index[added].isin(frame.index).any()
    assert (X_out.index.name, y_out.name) == ("key", "label")


@every_sampler
def test_rows_do_not_depend_on_how_labels_are_spelt_or_held(name):
    X, y = overlapping()
    expected, codes = sampler_named(name).fit_resample(X, y)
    words = np.array(["fraud", "genuine"])
    for spell in [
        lambda y: y * 1000 - 7,
        lambda y: y.astype(bool),
        lambda y: y.astype(float),
        lambda y: words[y],
        lambda y: words[y].tolist(),
        lambda y: np.eye(2, dtype=int)[y],
        lambda y: pd.Series(words[y], dtype="category"),
        lambda y: pd.DataFrame({"label": words[y]}),
        lambda y: pl.Series(words[y]),
        lambda y: pa.array(words[y]),
    ]:
        X_out, y_out = sampler_named(name).fit_resample(X, spell(y))
        np.testing.assert_array_equal(X_out, expected)
        assert type(y_out) is type(spell(y))
        np.testing.assert_array_equal(np.asarray(y_out), np.asarray(spell(codes)))


@every_sampler
def test_swapping_two_labels_changes_only_the_order_of_rows(name):
    X, y = overlapping()
    one, other = (sampler_named(name).fit_resample(X, labels)[0] for labels in (y, 1 - y))
    np.testing.assert_allclose(np.sort(one, axis=0), np.sort(other, axis=0))


@pytest.mark.parametrize("name", COUNTING)
@pytest.mark.parametrize("apart", [0, 100])
def test_counts_are_exactly_as_asked(name, apart):
    X, y = overlapping((15, 30, 90))
    growing = sampler_named(name)._sampling_type == "over-sampling"
    for wanted in [{0: 16, 1: 77}, {0: 125, 1: 30}] if growing else [{1: 1, 2: 71}, {1: 30, 2: 9}]:
        sampler = sampler_named(name, sampling_strategy=wanted)
        counts = np.bincount(sampler.fit_resample(X + apart * y[:, None], y)[1])
        assert dict(enumerate(counts)) == {0: 15, 1: 30, 2: 90} | wanted


@every_sampler
@pytest.mark.parametrize(("counts", "width"), [((2, 40), 3), ((20, 100), 200), ((4, 5, 6, 60), 2)])
def test_no_class_is_erased_however_small_or_noisy(name, counts, width):
    y = np.arange(len(counts)).repeat(counts)
    X = np.random.default_rng(0).normal(size=(len(y), width))
    for strategy in "auto", "all":
        _, y_out = sampler_named(name, sampling_strategy=strategy).fit_resample(X, y)
        assert set(y_out) == set(y)


@every_sampler
def test_identical_rows_and_balanced_classes_are_no_obstacle(name):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        X_out, y_out = sampler_named(name).fit_resample(np.ones((40, 3)), np.arange(40) < 10)
    assert np.allclose(X_out, 1)
    assert set(y_out) == {False, True}
    X, y = overlapping((30, 30))
    assert 2 <= len(sampler_named(name).fit_resample(X, y)[1]) <= 60


@pytest.mark.parametrize("name", names_where(lambda each: hasattr(each, "scale")))
def test_scaling_makes_units_irrelevant(name):
    X, y = overlapping()
    X, units = X.round(1), np.array([1e-3, 1, 7, 1e6])
    one, other = (
        sampler_named(name, scale=True).fit_resample(each, y)[0] for each in (X, X * units)
    )
    np.testing.assert_allclose(one, other / units, atol=1e-7)


@pytest.mark.parametrize("name", names_where(lambda each: hasattr(each, "passthrough")))
def test_passthrough_columns_ride_along(name):
    X, y = overlapping()
    frame = pd.DataFrame(X).assign(
        id=np.arange(len(y)) * 1e6, note=[[row] for row in range(len(y))]
    )
    sampler = sampler_named(name, passthrough=["id", "note"])
    X_out, _ = sampler.fit_resample(frame, y)
    np.testing.assert_allclose(X_out[[0, 1, 2, 3]], sampler_named(name).fit_resample(X, y)[0])
    np.testing.assert_array_equal(X_out["id"], sampler.provenance_.base * 1e6)
    assert X_out["note"].tolist() == [[row] for row in sampler.provenance_.base]


@every_sampler
def test_a_fitted_sampler_survives_pickling(name):
    X, y = overlapping()
    sampler = sampler_named(name)
    expected, _ = sampler.fit_resample(X, y)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(sampler)).fit_resample(X, y)[0], expected
    )


@every_sampler
def test_bad_input_gets_a_clear_error(name):
    X, y = overlapping()
    for bad_X, bad_y, message in [
        (X[:0], y[:0], "no rows"),
        (X[:, 0], y, "Reshape"),
        (X, y[:-1], "120 rows but y has 119"),
        (X, np.zeros(120), "only 1 class"),
        (X, X[:, 0], "continuous"),
        (X, np.where(np.arange(120) == 3, np.nan, y), "blank"),
        (X, np.ones((120, 2)), "Multilabel"),
    ]:
        with pytest.raises(InputError, match=message):
            sampler_named(name).fit_resample(bad_X, bad_y)
    with pytest.raises(ParameterError, match="sampling_strategy"):
        sampler_named(name, sampling_strategy="rarest").fit_resample(X, y)


@every_sampler
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(name):
    sampler = sampler_named(name, categorical_features=[0])
    failed = [each for each in check_estimator(sampler, on_fail=None) if each["status"] == "failed"]
    assert not failed
