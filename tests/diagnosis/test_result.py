"""What goes in, and what comes out."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from lopsided.diagnosis import diagnose
from lopsided.diagnosis.result import SEVERITIES
from lopsided.exceptions import InputError, ParameterError
from tests.diagnosis.tables import blobs, finding, serious

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def check_whole(found, rows):
    plain = found.to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    assert (
        " ".join(each.code for each in found.factors)
        == "imbalance overlap small_sample subclusters noise dimensionality outliers"
    )
    ranks = [SEVERITIES.index(each.severity) for each in found.findings]
    assert ranks == sorted(ranks, reverse=True)
    assert all(each.message and each.advice and each.severity != "none" for each in found.findings)
    assert len(found.row_table()) == found.rows == rows
    assert (found.coordinates.shape, found.coordinates.dtype) == ((rows, 2), np.float32)
    assert np.isfinite(found.coordinates[found.class_codes >= 0]).all()
    assert np.isfinite(found.details.outlier_score[found.class_codes >= 0]).all()


@pytest.mark.parametrize(
    "container",
    [
        np.ndarray.tolist,
        sparse.csr_matrix,
        pd.DataFrame,
        pl.DataFrame,
        lambda X: pa.table(list(X.T), list("abcd")),
    ],
)
def test_containers_agree(container):
    X, y = blobs(gap=2)
    expected, found = diagnose(X, y), diagnose(container(X), y)
    check_whole(found, len(y))
    assert [each.types for each in found.classes] == [each.types for each in expected.classes]
    assert serious(found) == serious(expected) == {"overlap"}


@pytest.mark.parametrize("seed", range(150))
def test_any_small_untidy_table_gets_a_whole_result(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([2, 3, 5, 12, 30, 80, 250]))
    y = np.minimum(rng.geometric(rng.uniform(0.4, 0.97), rows), 5)
    y[0] = 0
    columns = {
        "flag": np.arange(rows) % 2 == 0,
        "mostly zero": np.where(np.arange(rows) == 1, 1e9, 0),
        "level": ["a", "b", *rng.choice(["a", "b", None], rows - 2)],
        "gappy": np.append(np.where(rng.random(rows - 2) < 0.5, np.nan, 1.5), [np.nan, 2]),
        "one or blank": np.where(np.arange(rows) % 2, np.nan, 1),
        "number": rng.standard_cauchy(rows),
        "day": np.datetime64("2020-01-01") + np.arange(rows) % 40,
        "copy of label": y,
    }
    chosen = rng.choice(list(columns), rng.integers(1, 4), replace=False)
    X = pd.DataFrame({name: columns[name] for name in chosen})
    found = diagnose(X, y, scale=bool(seed % 3), positive=y[-1] if seed % 4 == 0 else None)
    check_whole(found, rows)
    assert sum(each.count for each in found.classes) == rows


def test_wide_sparse_rows():
    X = sparse.random(600, 5000, density=0.004, format="lil", random_state=0)
    y = np.arange(600) < 60
    X[:60, 4321] = 1
    found = diagnose(X.tocsr(), y)
    check_whole(found, 600)
    assert "dimensionality" in serious(found)
    assert finding(found, "leakage").columns == ("x4321",)


def test_blank_labels_keep_their_rows_and_the_index():
    X, y = blobs()
    frame = pd.DataFrame(X, index=np.arange(len(y))[::-1] * 10)
    labels = pd.Series(np.where(y, "yes", "no"), frame.index).mask(np.arange(len(y)) % 10 == 0)
    found = diagnose(frame, labels)
    check_whole(found, len(y))
    rows = found.row_table()
    assert rows.index.equals(frame.index)
    assert rows["label"].fillna("").tolist() == labels.fillna("").tolist()
    assert rows.iloc[::10].drop(columns="row").isna().all(axis=None)
    assert np.isnan(found.coordinates[::10]).all()
    known = rows.dropna(subset="label")
    partners = labels.iloc[known["nearest_other"].to_numpy(int)]
    assert partners.map({"yes": "no", "no": "yes"}).tolist() == known["label"].tolist()
    assert "110 rows" in finding(found, "blank_labels").message
    from_polars = diagnose(X, pl.Series(labels.to_numpy(object, na_value=None).tolist()))
    assert from_polars.row_table()["type"].null_count() == 110


def test_the_map_shows_classes_that_no_line_parts_and_no_tail_flattens():
    random = np.random.default_rng(0)
    X = np.column_stack([random.uniform(-1, 1, (3000, 2)), random.standard_cauchy((3000, 3))])
    y = X[:, 0] * X[:, 1] > 0.5
    coordinates = diagnose(X, y).coordinates
    assert roc_auc_score(y, coordinates[:, 0]) > 0.98
    low, first, third, high = np.quantile(coordinates, [0.005, 0.25, 0.75, 0.995], axis=0)
    assert (third - first > 0.03 * (high - low)).all()


def test_results_repeat_and_survive_pickling():
    X, y = blobs(common=4000, gap=2)
    found = diagnose(X, y, n_jobs=1)
    assert pickle.loads(pickle.dumps(found)) == diagnose(X, y, n_jobs=2)
    assert repr(found) == "<Diagnosis of 4,100 rows at 40 to 1: overlap, imbalance>"


@pytest.mark.parametrize(
    ("X", "y", "options", "words"),
    [
        ([[0.5], [1.5]], [1, 1], {}, "only 1 class"),
        ([[0.5], [1.5]], [0, 1, 1], {}, "2 rows"),
        ([[0.5], [1e200]], [0, 1], {}, "within"),
        ([[0.5], [0.5]], [0, 1], {}, "No column is left"),
        ([[0.5], [1.5]], [0, 1], {"positive": 7}, "no class 7"),
        (np.linspace(0, 1, 50)[:, None], np.arange(50), {}, "not classes"),
    ],
)
def test_bad_input(X, y, options, words):
    with pytest.raises(InputError, match=words):
        diagnose(X, y, **options)


@pytest.mark.parametrize("options", [{"k": 0}, {"scale": "yes"}, {"clusterer": 3}, {"n_jobs": 0}])
def test_bad_parameters(options):
    with pytest.raises(ParameterError, match=next(iter(options))):
        diagnose(*blobs(), **options)
