import pickle
import runpy
import sys
from importlib.machinery import ModuleSpec
from itertools import islice
from types import ModuleType

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import lopsided.keras
import lopsided.tensorflow
from lopsided.batches import BalancedBatchGenerator, balanced_batch_generator
from lopsided.over_sampling import SMOTE, RandomOverSampler
from tests.support import run_with_imblearn

rows = np.arange(100.0)
X, y = np.column_stack([rows, -rows]), (rows % 5 == 0).astype(int)


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, pl.DataFrame, sparse.coo_array])
@pytest.mark.parametrize(("sampler", "each"), [(None, 20), (RandomOverSampler(), 80)])
def test_an_epoch_is_balanced_and_keeps_rows_labels_and_weights_together(container, sampler, each):
    batches = BalancedBatchGenerator(
        container(X), y, sample_weight=rows, sampler=sampler, batch_size=8, random_state=0
    )
    X_seen, y_seen, weights = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    assert np.bincount(y_seen).tolist() == [each, each]
    assert_array_equal(X_seen, X[weights.astype(int)])
    assert_array_equal(y_seen, y[weights.astype(int)])


def test_one_hot_labels_stay_one_hot():
    X_batch, y_batch = BalancedBatchGenerator(X, np.eye(2)[y], random_state=0)[0]
    assert_array_equal(y_batch, np.eye(2)[y[X_batch[:, 0].astype(int)]])


def test_indexing_is_that_of_a_sequence():
    batches = BalancedBatchGenerator(sparse.csr_array(X), y, batch_size=12, keep_sparse=True)
    assert len(batches) == 3
    assert sparse.issparse(batches[0][0])
    assert_array_equal(batches[-1][0].toarray(), batches[2][0].toarray())
    with pytest.raises(IndexError):
        batches[3]


def test_too_few_rows_for_a_batch_still_make_one():
    assert [len(labels) for _, labels in BalancedBatchGenerator(X, y, batch_size=64)] == [40]


def test_the_generator_gives_the_batches_of_imbalanced_learn():
    expected = run_with_imblearn(
        """
        from imblearn.tensorflow import balanced_batch_generator
        batches, steps = balanced_batch_generator(*given, batch_size=12, random_state=0)
        result = steps, [next(batches)[0].tolist() for _ in range(9)]
        """,
        (X, y),
    )
    batches, steps = lopsided.tensorflow.balanced_batch_generator(
        X, y, batch_size=12, random_state=0
    )
    assert (steps, [batch.tolist() for batch, _ in islice(batches, 9)]) == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sampler": SMOTE()}, "sample_indices_"),
        ({"batch_size": 0}, "batch_size"),
        ({"sample_weight": [1]}, "inconsistent"),
    ],
)
def test_bad_input_is_refused_before_the_first_batch(options, words):
    with pytest.raises(ValueError, match=words):
        balanced_batch_generator(X, y, **options)


def test_the_keras_class_can_be_sent_to_a_worker():
    batches = lopsided.keras.BalancedBatchGenerator(X, y)
    assert_array_equal(pickle.loads(pickle.dumps(batches))[0][0], batches[0][0])


def test_the_keras_class_derives_from_and_initialises_the_sequence_of_keras(monkeypatch):
    class Sequence:
        def __init__(self):
            self.workers = 1

    for name in ("keras", "keras.utils"):
        module = ModuleType(name)
        module.__spec__, module.Sequence = ModuleSpec(name, None), Sequence
        monkeypatch.setitem(sys.modules, name, module)
    batches = runpy.run_path(lopsided.keras.__file__)["BalancedBatchGenerator"](X, y)
    assert isinstance(batches, Sequence)
    assert batches.workers == 1
