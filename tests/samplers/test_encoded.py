"""Indicator columns, and column types that are easy to get wrong."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lopsided.over_sampling import SMOTE, RandomOverSampler
from tests.samplers.catalogue import (
    FRAME_CONTAINERS,
    MATRIX_CONTAINERS,
    as_matrix,
    cells_of,
    names_where,
    overlapping,
    sampler_named,
    schema_of,
)

pytestmark = pytest.mark.filterwarnings("ignore::lopsided.exceptions.SamplingWarning")


@pytest.mark.parametrize("one_hot", ["auto", [[2, 3, 4], [5, 6]], range(2, 7)])
@pytest.mark.parametrize("name", names_where(lambda each: hasattr(each, "one_hot")))
@pytest.mark.filterwarnings("ignore:SMOTEN reads every cell")
def test_each_group_of_indicators_keeps_one_level(name, one_hot):
    (X, y), rng = overlapping(width=2), np.random.default_rng(1)
    X = np.hstack([X, np.eye(3)[rng.integers(3, size=120)], np.eye(2)[rng.integers(2, size=120)]])
    for container in ("fortran", "csr_matrix", "polars", "pandas nullable"):
        sampler = sampler_named(name, one_hot=one_hot)
        made = as_matrix(sampler.fit_resample(MATRIX_CONTAINERS[container](X), y)[0])
        assert np.isin(made[:, 2:], (0, 1)).all()
        assert (made[:, 2:5].sum(axis=1) == 1).all() and (made[:, 5:].sum(axis=1) == 1).all()


def test_indicators_come_from_the_nearer_parent_and_nothing_else_changes():
    X, y = overlapping()
    X[:, 2:] = np.eye(2)[(X[:, 2] > 0).astype(int)]
    smote = SMOTE(random_state=0, one_hot="auto")
    made, plain = smote.fit_resample(X, y)[0], SMOTE(random_state=0).fit_resample(X, y)[0]
    np.testing.assert_array_equal(made, np.hstack([plain[:, :2], plain[:, 2:].round()]))


@pytest.mark.parametrize("container", ["arrow", "polars", "pandas", "pandas arrow", "objects"])
@pytest.mark.parametrize("sampler", [SMOTE(random_state=0), RandomOverSampler(shrinkage=1)])
def test_local_midnights_stay_midnights_across_clock_changes(container, sampler):
    X, y = overlapping()
    days = pd.date_range("2023-01-01", periods=120, freq="3D", tz="Europe/London", unit="s")
    table = pa.table({"x": X[:, 0] * 500, "day": pa.array(days)})
    if container == "objects":
        given = table.to_pandas().astype({"day": object})
    else:
        given = FRAME_CONTAINERS[container](table)
    made = cells_of(sampler.fit_resample(given, y)[0])["day"]
    assert {each.time() for each in made} == {dt.time()}
    assert len({each.date() for each in made}) > 130


@pytest.mark.parametrize("container", ["arrow", "pandas arrow"])
@pytest.mark.parametrize("name", ["SMOTE", "smoothed", "TomekLinks"])
def test_arrow_types_that_polars_lacks(container, name):
    X, y = overlapping()
    amounts, start = [Decimal(n) / 100 for n in range(120)], dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
    table = pa.table(
        {
            "x": X[:, 0],
            "at": pa.array(
                [start + dt.timedelta(n) for n in range(120)], pa.timestamp("us", "+05:30")
            ),
            "wide": pa.array(amounts, pa.decimal256(50, 2)),
            "narrow": pa.array(amounts, pa.decimal256(10, 2)),
            "top": pa.array([Decimal("9999999999999999.99")] * 120, pa.decimal128(18, 2)),
            "text": pa.array(["a", "b"] * 60, pa.string_view()),
        }
    )
    given, sampler = FRAME_CONTAINERS[container](table), sampler_named(name, scale=True)
    made = sampler.fit_resample(given, y)[0]
    assert schema_of(made) == schema_of(given)
    before, after = table.to_pydict(), pa.table(made).to_pydict()
    for place in np.flatnonzero(~sampler.provenance_.synthetic):
        row = sampler.provenance_.base[place]
        assert all(after[column][place] == before[column][row] for column in before)


def test_the_largest_decimal_in_polars():
    X, y = overlapping()
    top = pl.Series([Decimal("9999999999999999.99")] * 120, dtype=pl.Decimal(18, 2))
    made = SMOTE().fit_resample(pl.DataFrame({"x": X[:, 0], "top": top}), y)[0]
    assert made["top"].min() > 9_999_999_999_999_000
