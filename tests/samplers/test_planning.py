"""Samplers of the user's own: as plans, and as imbalanced-learn's subclasses and wrappers."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone

from lopsided.base import Between, Keep, PlanningSampler, Repeat, SamplerMixin
from lopsided.exceptions import InputError
from lopsided.over_sampling import SMOTE
from lopsided.under_sampling import RandomUnderSampler
from tests.samplers.catalogue import FRAME_CONTAINERS, mixed_table, overlapping, schema_of


class Planned(PlanningSampler):
    def __init__(self, parts=()):
        self.parts = parts

    def plan(self, X, y):
        assert X.shape[0] == len(y)
        return self.parts


@pytest.mark.parametrize("container", FRAME_CONTAINERS)
def test_a_plan_is_written_in_any_container_with_provenance(container):
    table, y = mixed_table()
    X = FRAME_CONTAINERS[container](table)
    sampler = Planned([Keep(range(100)), Repeat([7]), Keep([]), Between([1, 2], [3, 4], [0.25, 1])])
    X_out, y_out = sampler.fit_resample(X, y)
    origin, numbers = sampler.provenance_, np.asarray(table["float"])
    assert schema_of(X_out) == schema_of(X)
    assert origin.base[-3:].tolist() == [7, 1, 2] and origin.neighbor[-3:].tolist() == [-1, 3, 4]
    assert origin.repeated.sum() == 1
    np.testing.assert_array_equal(y_out, y[origin.base])
    expected = [0.75 * numbers[1] + 0.25 * numbers[3], numbers[4]]
    np.testing.assert_allclose(np.asarray(X_out["float"])[-2:], expected)


@pytest.mark.parametrize(
    "part",
    [
        Keep([120]),
        Keep([-1]),
        Keep([0.5]),
        Keep([True]),
        Between([0], [1, 2], 0.5),
        Between([0], [1], np.nan),
    ],
)
def test_a_faulty_plan_is_refused(part):
    with pytest.raises(InputError):
        Planned([part]).fit_resample(*overlapping())


@pytest.mark.parametrize("hook", ["_generate_samples", "_validate_estimator", "_make_samples"])
def test_a_private_step_that_would_be_ignored_is_an_error(hook):
    mine = type("Mine", (SMOTE,), {hook: lambda *_: None})
    with pytest.raises(TypeError, match=f"{hook}.*_fit_resample"):
        mine().fit_resample(*overlapping())


def test_a_wrapper_can_set_the_counts():
    smote = SMOTE()
    smote.sampling_strategy_ = {0: 329}
    assert np.bincount(smote._fit_resample(*overlapping())[1]).tolist() == [349, 100]


@pytest.mark.parametrize("bases", [(BaseEstimator, SamplerMixin), (SamplerMixin, BaseEstimator)])
def test_the_mixin_goes_on_either_side(bases):
    mine = type("Mine", bases, {"_fit_resample": lambda _, X, y: (X[:50], y[:50])})
    assert len(clone(mine()).fit_resample(*overlapping())[1]) == 50


def test_a_ratio_holds_each_of_several_classes_against_the_extreme():
    X, y = overlapping((10, 60, 100))
    for sampler, counts in (SMOTE, [50, 60, 100]), (RandomUnderSampler, [10, 20, 20]):
        assert np.bincount(sampler(sampling_strategy=0.5).fit_resample(X, y)[1]).tolist() == counts
