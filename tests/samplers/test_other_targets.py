"""The contract of samplers, for those whose target is a set of labels or a number."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.tree import DecisionTreeRegressor

from lopsided import multilabel, regression
from lopsided.pipeline import make_pipeline
from tests.samplers.catalogue import (
    FRAME_CONTAINERS,
    MATRIX_CONTAINERS,
    as_matrix,
    cells_of,
    mixed_table,
    overlapping,
    schema_of,
)

_RANDOM = np.random.default_rng(0)
TARGETS = {
    multilabel: (_RANDOM.random((120, 4)) < [0.7, 0.5, 0.3, 0.08]).astype(int),
    regression: _RANDOM.lognormal(size=120),
}
every_sampler = pytest.mark.parametrize(
    ("sampler", "y"),
    [
        pytest.param(getattr(module, name)(random_state=0), y, id=name)
        for module, y in TARGETS.items()
        for name in module.__all__
        if name[0].isupper()
    ],
)
VECTORS = [
    np.ndarray.tolist,
    pd.Series,
    pl.Series,
    pa.array,
    pd.DataFrame,
    lambda y: pd.Series(y, dtype="Float64"),
]


@every_sampler
def test_every_container_gets_the_same_rows_back_in_its_own_type(sampler, y):
    X = overlapping()[0]
    expected = sampler.fit_resample(X, y)
    for container in MATRIX_CONTAINERS.values():
        made = pickle.loads(pickle.dumps(clone(sampler))).fit_resample(container(X), y)[0]
        assert type(made) is type(container(X))
        np.testing.assert_allclose(as_matrix(made), expected[0], atol=1e-12)
    for container in MATRIX_CONTAINERS.values() if y.ndim == 2 else VECTORS:
        made = sampler.fit_resample(X, container(y))[1]
        assert isinstance(made, type(container(y)) | pa.ChunkedArray)
        assert str(getattr(made, "dtypes", "")) == str(getattr(container(y), "dtypes", ""))
        np.testing.assert_allclose(as_matrix(made).reshape(expected[1].shape), expected[1])
    assert sampler.fit_resample(X.reshape(-1, 2, 2), y)[0].shape[1:] == (2, 2)


@every_sampler
@pytest.mark.parametrize("container", FRAME_CONTAINERS)
def test_mixed_columns_keep_their_types_cells_and_levels(sampler, y, container):
    X = FRAME_CONTAINERS[container](mixed_table()[0])
    before, made = cells_of(X), sampler.fit_resample(X, y)[0]
    after, origin = cells_of(made), sampler.provenance_
    assert schema_of(made) == schema_of(X) and cells_of(X) == before
    assert set(after["text"]) <= set(before["text"])
    for at in np.flatnonzero(~origin.synthetic):
        assert all(after[name][at] == before[name][origin.base[at]] for name in before)


@every_sampler
@pytest.mark.parametrize("keep_index", [False, True])
def test_rows_and_targets_share_an_index(sampler, y, keep_index):
    index = np.arange(120)[::-1] * 2
    given = pd.DataFrame(overlapping()[0], index), (pd.Series, pd.DataFrame)[y.ndim - 1](y, index)
    X_out, y_out = clone(sampler).set_params(keep_index=keep_index).fit_resample(*given)
    assert X_out.index.equals(y_out.index) and X_out.index.is_unique
    assert X_out.index.equals(pd.RangeIndex(len(X_out))) != keep_index


@every_sampler
def test_a_pipeline_resamples_for_fitting_only_and_carries_weights(sampler, y):
    X = overlapping()[0]
    pipeline = make_pipeline(clone(sampler), DecisionTreeRegressor())
    pipeline.fit(X, y, decisiontreeregressor__sample_weight=np.full(120, 2.0))
    assert pipeline[-1].tree_.weighted_n_node_samples[0] == 2 * len(sampler.fit_resample(X, y)[1])
    assert pipeline.predict(X).shape == y.shape
