"""Samplers that users write."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lopsided import FunctionSampler, show_versions
from lopsided.base import BaseSampler, is_sampler
from lopsided.over_sampling import SMOTE
from lopsided.utils.estimator_checks import estimator_checks_generator, parametrize_with_checks
from tests.samplers.catalogue import FRAME_CONTAINERS, cells_of, mixed_table, overlapping, schema_of


class EveryOther(BaseSampler):
    _sampling_type = "under-sampling"

    def _fit_resample(self, X, y, start=0):
        return X[start::2], y[start::2]


@pytest.mark.parametrize("container", FRAME_CONTAINERS)
def test_a_subclass_works_on_arrays_and_returns_the_callers_types(container):
    table, y = mixed_table()
    X = FRAME_CONTAINERS[container](table.select(["float", "code", "flag", "text", "date"]))
    sampler = EveryOther()
    X_out, y_out = sampler.fit_resample(X, pd.Series(y, dtype="category"), start=1)
    assert schema_of(X_out) == schema_of(X)
    assert cells_of(X_out) == {name: cells[1::2] for name, cells in cells_of(X).items()}
    pd.testing.assert_series_equal(y_out, pd.Series(y[1::2], dtype="category"))
    assert sampler.sampling_strategy_ == {1: 20}
    assert is_sampler(sampler)


def test_a_subclass_of_one_of_ours_can_call_it():
    class Rounded(SMOTE):
        def _fit_resample(self, X, y):
            X, y = super()._fit_resample(X, y)
            return X.round(), y

    X, y = overlapping()
    expected = SMOTE(random_state=0).fit_resample(X, y)[0].round()
    np.testing.assert_array_equal(Rounded(random_state=0).fit_resample(X, y)[0], expected)


def test_a_function_can_skip_validation_and_take_arguments():
    def head(X, y, rows):
        return X[:rows], y[:rows]

    sampler = FunctionSampler(func=head, kw_args={"rows": 1}, validate=False)
    assert sampler.fit_resample(["some text", "more"], [0.5, 1.5]) == (["some text"], [0.5])


def test_a_function_can_refuse_sparse_input():
    with pytest.raises(TypeError, match="dense data is required"):
        FunctionSampler(accept_sparse=False).fit_resample(sparse.eye(2, format="csr"), [0, 1])


@parametrize_with_checks([EveryOther(), SMOTE(), FunctionSampler()])
def test_sound_samplers_pass_the_checks(estimator, check):
    check(estimator)


def test_the_checks_catch_a_careless_sampler():
    def careless(X, y):
        X *= 2
        return X.astype(float)[y != 0], y[y != 0]

    failures = []
    for estimator, check in estimator_checks_generator(FunctionSampler(func=careless)):
        try:
            check(estimator)
        except AssertionError as error:
            failures.append(str(error).split(maxsplit=1)[1])
    assert failures[:3] == ["lost or invented a class.", "changed its input.", "changed a dtype."]


def test_versions_can_be_shown(capsys):
    show_versions()
    assert f"numpy: {np.__version__}" in capsys.readouterr().out
