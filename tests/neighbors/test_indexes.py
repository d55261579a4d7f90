"""Every index gives the same lists, to the last bit."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lopsided._data import Points
from lopsided._neighbors import choice
from lopsided._neighbors.flat import FlatIndex
from lopsided._neighbors.index import TreeIndex, empty_lists, kernel_rows
from lopsided._neighbors.plain import PlainIndex
from lopsided._runtime.threads import using_jobs

SHAPES = {
    "gaussian": lambda X, rng: X,
    "ties": lambda X, rng: (X > 1).astype(float),
    "copies": lambda X, rng: X[rng.integers(9, size=len(X))],
    "far from zero": lambda X, rng: X + 1e9,
    "tiny": lambda X, rng: X * 1e-90,
    "heavy tails": lambda X, rng: X * np.exp(rng.normal(0, 9, (len(X), 1))),
    "one stray": lambda X, rng: np.vstack([X[:-1], X[-1] * 1e100]),
    "one column": lambda X, rng: X * np.append(1e7, np.ones(X.shape[1] - 1)),
    "far clusters": lambda X, rng: X + 1e5 * X[rng.integers(3, size=len(X))],
    "near ties": lambda X, rng: X.round() + X * 1e-7,
}


def lists_by(make, rows, parts, asked, k):
    lists = empty_lists(asked, k, own_rows=True)
    for members in parts:
        index = make(rows, members)
        index.improve(rows, lists, *index.arrange(rows, asked), start_at_home=True)
    return lists.squared, lists.found


@pytest.mark.parametrize("shape", SHAPES)
@given(st.integers(0, 10**6), st.integers(1, 150), st.integers(1, 30), st.integers(0, 2))
def test_the_flat_and_plain_indexes_agree_with_the_tree(shape, seed, width, k, case):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(130, 300))
    X, every = SHAPES[shape](rng.normal(size=(count, width)), rng), np.arange(count)
    rows = kernel_rows(Points.of_numbers(X))
    given = rows, [every[::2], every[1::2]] if case == 2 else [every], every[:: 1 + 2 * case % 4], k
    expected = lists_by(lambda *each: TreeIndex(*each, k, count), *given)
    for make in (PlainIndex, lambda *each: FlatIndex(*each, k)):
        np.testing.assert_array_equal(lists_by(make, *given), expected)


@given(st.integers(0, 10**6))
def test_the_plain_index_counts_categories(seed):
    rng, every = np.random.default_rng(seed), np.arange(80)
    points = Points(
        rng.normal(size=(80, seed % 11)), rng.integers(3, size=(80, 2), dtype="i4"), 0.7
    )
    given = kernel_rows(points), [every], every, 4
    expected = lists_by(lambda *each: TreeIndex(*each, 4, 80), *given)
    np.testing.assert_array_equal(lists_by(PlainIndex, *given), expected)


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_wide_table_takes_the_flat_index_on_any_number_of_threads(jobs, monkeypatch):
    monkeypatch.setattr(choice, "spares_compiling", lambda *_: False)
    points, every = (
        Points.of_numbers(np.random.default_rng(0).normal(size=(1500, 301))),
        np.arange(1500),
    )
    given = kernel_rows(points), [every], every, 5
    assert isinstance(choice.build_index(points, given[0], every, 5, 1500), FlatIndex)
    with using_jobs(jobs):
        found = lists_by(lambda *each: FlatIndex(*each, 5), *given)
    np.testing.assert_array_equal(found, lists_by(lambda *each: TreeIndex(*each, 5, 1500), *given))


def test_a_small_first_run_compiles_nothing_and_gives_the_same_rows(tmp_path):
    script = """
import sys, numpy as np
from lopsided import _kernels
from lopsided.combine import SMOTEENN
_kernels._before_compiling.seconds = float(sys.argv[1])
X, y = np.random.default_rng(0).normal(size=(300, 9)).astype("f4"), np.arange(300) % 9 == 0
print(SMOTEENN(random_state=0).fit_resample(X, y)[0].tobytes().hex())
"""

    def run(patience, **settings):
        return subprocess.check_output(
            [sys.executable, "-c", script, patience], env=os.environ | settings
        )

    assert run("1", NUMBA_CACHE_DIR=str(tmp_path)) == run("0")
    assert not list(tmp_path.rglob("*.nbc"))
