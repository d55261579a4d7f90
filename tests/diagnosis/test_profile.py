import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from lopsided._data import as_table
from lopsided._data.profile import profile_columns

ROWS = 400
rng = np.random.default_rng(0)
COLUMNS = {
    "line": (np.arange(ROWS), "id"),
    "shuffled": (rng.permutation(ROWS) + 1000.0, "id"),
    "account": (rng.choice(3 * ROWS, ROWS, replace=False), "id"),
    "customerID": (rng.choice(10**9, ROWS, replace=False), "id"),
    "token": ([f"{number:x}-K" for number in rng.choice(10**9, ROWS, replace=False)], "id"),
    "remark": ([f"called {number} times about it" for number in range(ROWS)], "text"),
    "cents": (rng.choice(10**8, ROWS, replace=False), "numeric"),
    "price index": (rng.choice(10**8, ROWS, replace=False), "numeric"),
    "weight": (rng.normal(size=ROWS), "numeric"),
    "age": (rng.integers(18, 90, ROWS), "numeric"),
    "shop_id": (rng.choice(["a", "b", "c"], ROWS), "categorical"),
    "paid": (rng.random(ROWS) < 0.5, "boolean"),
    "day": (np.datetime64("2020-01-01") + np.arange(ROWS), "datetime"),
    "one": (np.ones(ROWS), "constant"),
    "word": (["x"] * ROWS, "constant"),
    "empty": (np.full(ROWS, np.nan), "constant"),
    "one or blank": (np.where(np.arange(ROWS) < 30, np.nan, 1), "numeric"),
}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_kinds_blanks_and_reasons(frame):
    found = profile_columns(as_table(frame({name: cells for name, (cells, _) in COLUMNS.items()})))
    assert {each.name: each.kind for each in found} == {
        name: kind for name, (_, kind) in COLUMNS.items()
    }
    blanks = {each.name: each.missing for each in found if each.missing}
    assert blanks == {"empty": ROWS, "one or blank": 30}
    assert all(bool(each.reason) == each.left_out for each in found)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, sparse.csc_array])
def test_matrices_agree_with_frames(container):
    names = ["line", "shuffled", "account", "cents", "weight", "one", "empty", "one or blank"]
    matrix = np.column_stack([COLUMNS[name][0] for name in names])
    found = profile_columns(as_table(container(matrix)))
    assert [each.kind for each in found] == [COLUMNS[name][1] for name in names]
    assert [each.missing for each in found[-2:]] == [ROWS, 30]
