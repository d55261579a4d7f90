"""Row numbers for PyTorch's DataLoader."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lopsided.batches import BalancedBatchSampler
from lopsided.exceptions import ParameterError
from lopsided.over_sampling import RandomOverSampler
from lopsided.under_sampling import NearMiss
from tests.samplers.catalogue import overlapping

X, Y = overlapping((30, 50, 400))


@given(st.integers(1, 100), st.integers(1, 4), st.integers(0, 5))
def test_ranks_share_out_an_epoch_in_balanced_batches(size, replicas, epoch):
    ranks = [
        BalancedBatchSampler(Y, size, num_replicas=replicas, rank=at) for at in range(replicas)
    ]
    for each in ranks:
        each.set_epoch(epoch)
    lengths, batches = [len(each) for each in ranks], [list(each) for each in ranks]
    assert [len(each) for each in batches] == lengths == [max(1, 90 // replicas // size)] * replicas
    rows = np.ravel(batches)
    assert len(set(rows)) == len(rows) > 90 - size * replicas
    assert all(np.ptp(np.bincount(Y[batch], minlength=3)) <= 1 for own in batches for batch in own)


def test_each_pass_is_a_new_epoch_and_set_epoch_repeats_one():
    sampler = BalancedBatchSampler(Y, 9)
    iter(sampler)  # An iterator that is never run uses up no epoch.
    first, second = list(sampler), list(sampler)
    assert set(np.ravel(first)) != set(np.ravel(second))
    sampler.set_epoch(0)
    assert list(sampler) == first and type(first[0][0]) is int


def test_another_sampler_chooses_the_rows():
    assert set(np.ravel(list(BalancedBatchSampler(Y, 12, sampler=RandomOverSampler())))) == set(
        range(480)
    )
    near = NearMiss()
    near.fit_resample(X, Y)
    assert set(np.ravel(list(BalancedBatchSampler(Y, 9, sampler=near, X=X)))) == set(
        near.sample_indices_
    )
    with pytest.raises(ParameterError, match="needs `X`"):
        BalancedBatchSampler(Y, sampler=near)
    with pytest.raises(ParameterError, match="rank"):
        BalancedBatchSampler(Y, rank=1)
