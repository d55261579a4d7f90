import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from lopsided._runtime import threads
from lopsided.neighbors import ExactNeighbors

X = np.random.default_rng(0).normal(size=(4_000, 12))


def lists(_=None):
    return ExactNeighbors(3, n_jobs=2).fit(X).kneighbors(return_distance=False)


def test_several_threads_can_search_at_once():
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(lists, range(4))), [lists()] * 4)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_forked_child_can_search():
    expected = lists()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(lists).get(120), expected)


def test_a_joblib_worker_keeps_to_its_share_of_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert threads.thread_count() == 1
    with threads.using_jobs(3):
        assert threads.thread_count() == 3
        assert list(threads.in_threads(lambda _: threads.thread_count(), range(3))) == [1, 1, 1]


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass():
    results = check_estimator(ExactNeighbors(), on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []
