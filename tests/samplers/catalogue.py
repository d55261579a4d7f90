"""Every sampler and container, for the suites that run on all of them."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from lopsided import combine, over_sampling, under_sampling

_PLAIN = {
    name: getattr(module, name)()
    for module in (over_sampling, under_sampling, combine)
    for name in module.__all__
    if name != "SMOTENC"
}
_VARIANTS = {
    "SMOTENC": over_sampling.SMOTENC([1]),
    "SMOTE-evenly": over_sampling.SMOTE(evenly=True),
    "SMOTE-cosine": over_sampling.SMOTE(metric="cosine", one_hot="auto"),
    "smoothed": over_sampling.RandomOverSampler(shrinkage=1),
    "Borderline-2": over_sampling.BorderlineSMOTE(kind="borderline-2"),
    "mesh": over_sampling.PolynomFitSMOTE(topology="mesh"),
    "polynomial": over_sampling.PolynomFitSMOTE(topology="polynomial"),
    "SMOTEIPF": over_sampling.SMOTEIPF(n_partitions=3, patience=1, tolerance=0.5),
    "NearMiss-2": under_sampling.NearMiss(version=2),
    "NearMiss-3": under_sampling.NearMiss(version=3, n_neighbors_ver3=90),
    "ClusterCentroids": under_sampling.ClusterCentroids(voting="soft"),
    "hard centroids": under_sampling.ClusterCentroids(voting="hard"),
    "InstanceHardnessThreshold": under_sampling.InstanceHardnessThreshold(
        estimator=RandomForestClassifier(5), cv=2
    ),
}
NAMES = list(_PLAIN | _VARIANTS)


def sampler_named(name, **parameters):
    """A seeded sampler, with those of the parameters that it takes."""
    sampler = clone((_PLAIN | _VARIANTS)[name])
    given = {"random_state": 0} | parameters
    return sampler.set_params(**{key: given[key] for key in given.keys() & sampler.get_params()})


def names_where(test):
    return [name for name in NAMES if test(sampler_named(name))]


def overlapping(counts=(20, 100), width=4, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(len(counts)).repeat(counts))
    return rng.normal(size=(len(y), width)) + 0.8 * y[:, None], y


def _names(X):
    return [f"c{at}" for at in range(X.shape[1])]


MATRIX_CONTAINERS = {
    "fortran": np.asfortranarray,
    "objects": lambda X: X.astype(object),
    "list": np.ndarray.tolist,
    "csr_matrix": sparse.csr_matrix,
    "csc_array": sparse.csc_array,
    "pandas": lambda X: pd.DataFrame(X, columns=_names(X)),
    "pandas nullable": lambda X: pd.DataFrame(X, dtype="Float64"),
    "pandas sparse": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    "polars": lambda X: pl.DataFrame(X, schema=_names(X)),
    "arrow": lambda X: pa.table(list(X.T), names=_names(X)),
}


def as_matrix(X):
    return X.toarray() if sparse.issparse(X) else np.asarray(X, float)


def mixed_table():
    """An Arrow table of the columns that real tables have, most with blanks, and its labels."""
    X, y = overlapping()
    rng, n = np.random.default_rng(1), len(y)
    days = rng.integers(0, 900, n).tolist()
    noon = dt.datetime(2020, 1, 1, 12, tzinfo=dt.UTC)

    def gappy(values, kind):
        return pa.array([None if rng.random() < 0.1 else value for value in values], kind)

    columns = {
        "float": pa.array(X[:, 0]),
        "code": pa.array(rng.integers(0, 3, n) + 10 * y, pa.int8()),
        "float32": gappy(X[:, 1].tolist(), pa.float32()),
        "count": gappy(rng.integers(0, 5, n).tolist(), pa.int64()),
        "huge": pa.array((2**63 + 1 + rng.integers(0, 3, n).astype(object)).tolist(), pa.uint64()),
        "flag": pa.array(rng.random(n) < 0.5),
        "maybe": gappy((rng.random(n) < 0.5).tolist(), pa.bool_()),
        "text": gappy([f"{'ab'[code]}{rng.integers(3)}" for code in y], pa.string()),
        "level": gappy(rng.choice(["x", "y", "z"], n).tolist(), pa.string()).dictionary_encode(),
        "date": gappy([noon.date() + dt.timedelta(day) for day in days], pa.date32()),
        "time": gappy([noon + dt.timedelta(day) for day in days], pa.timestamp("ns", "Asia/Tokyo")),
        "wait": gappy([dt.timedelta(minutes=day) for day in days], pa.duration("s")),
        "money": gappy([Decimal(day) / 100 for day in days], pa.decimal128(7, 2)),
        "empty": pa.array([None] * n, pa.float64()),
    }
    return pa.table(columns), y


_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
FRAME_CONTAINERS = {
    "arrow": lambda table: table,
    "arrow batch": lambda table: table.to_batches()[0],
    "polars": pl.DataFrame,
    "pandas": pa.Table.to_pandas,
    "pandas nullable": lambda table: table.to_pandas(types_mapper=_NULLABLE.get),
    "pandas arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}


def schema_of(frame):
    return frame.dtypes.to_dict() if isinstance(frame, pd.DataFrame) else frame.schema


def cells_of(frame):
    """Each column as a list of Python values, with None for blanks."""
    if isinstance(frame, pd.DataFrame):
        return {name: [None if pd.isna(cell) else cell for cell in frame[name]] for name in frame}
    return pa.table(frame).to_pydict()
