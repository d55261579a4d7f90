"""Passes over blocks give what the search in memory gives, to the last bit."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lopsided import diagnose
from lopsided._data import View, as_table, read_labels, view_of
from lopsided._data.blocked import BlockedTable
from lopsided._data.dataset import build_dataset
from lopsided._data.moments import block_sums, join_sums, moments
from lopsided._neighbors import classes_in_blocks, mixed_lists, nearest_among, nearest_between


class Cut(BlockedTable):
    workers = 1

    def __init__(self, array, cuts, workers):
        self.blocks, self.workers = np.split(array, sorted(cuts)), workers
        super().__init__(as_table(array), [len(block) for block in self.blocks], 0)

    def run(self, work, given):
        return (work(self.blocks[at], each) for at, each in given.items())

    def join(self, blocks):
        return np.concatenate(blocks)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.lists(st.integers(0, 3000), max_size=8))
def test_moments_do_not_depend_on_blocks(seed, cuts):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(1e6, 1, (3000, 300))
    numbers[:, 0], numbers[:2000, 1], numbers[:, 2] = 0.1, np.nan, np.nan
    blocks = zip(np.split(numbers, sorted(cuts)), [0, *sorted(cuts)], strict=True)
    found = join_sums((block_sums(*each) for each in blocks), len(numbers))
    np.testing.assert_array_equal(found, moments(numbers))
    assert found.deviation[0] == found.deviation[2] == 0
    np.testing.assert_allclose(found.deviation[3:], numbers[:, 3:].std(axis=0), rtol=1e-9)
    np.testing.assert_allclose(found.mean[1], numbers[2000:, 1].mean())


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 999),
    cuts=st.lists(st.integers(0, 200), max_size=8),
    k=st.integers(1, 7),
    levels=st.sampled_from([2, 5, 1000]),
    rare=st.integers(1, 60),
    workers=st.integers(1, 3),
)
def test_lists_do_not_depend_on_blocks(seed, cuts, k, levels, rare, workers):
    rng = np.random.default_rng(seed)
    array = rng.integers(0, levels, (200, 3)).astype(float)
    classes = np.zeros(200, np.int8)
    classes[rng.choice(200, rare, replace=False)] = np.arange(rare) % 2 + 1
    settings = {"scale": True, "categorical": [2]}
    whole = View(as_table(array), **settings).points()
    blocked = view_of(Cut(array, cuts, workers), **settings).whole_points()
    rows, asked, counts = np.flatnonzero(classes), rng.random(200) < 0.8, np.bincount(classes)
    for search in (
        lambda points: nearest_among(points, k, rows),
        lambda points: nearest_between(points, np.flatnonzero(classes == 0), rows, k),
    ):
        np.testing.assert_equal(tuple(search(blocked)), tuple(search(whole)))

    mixed, true_lists = mixed_lists(whole, classes, counts, k, asked)
    listed, lists = mixed_lists(blocked, classes, counts, k, asked)
    np.testing.assert_array_equal(listed, mixed)
    np.testing.assert_array_equal(classes[lists.rows], classes[true_lists.rows])

    exact = rows[asked[rows]]  # These are listed even where they are not mixed.
    listed, lists = mixed_lists(blocked, classes, counts, k, asked, exact)
    np.testing.assert_array_equal(listed, np.union1d(mixed, exact))
    np.testing.assert_equal(tuple(lists), tuple(each[listed] for each in nearest_among(whole, k)))

    is_exact, every = rng.random(200) < 0.3, np.arange(200)
    lists = classes_in_blocks(blocked, classes == 0, every, k, is_exact)
    wanted = nearest_among(whole, k)
    np.testing.assert_array_equal(classes[lists.rows], classes[wanted.rows])
    np.testing.assert_array_equal(lists.rows[is_exact], wanted.rows[is_exact])


def test_many_batches_of_doubtful_rows_do_not_each_take_a_whole_pass(hold):
    hold(4)
    array, classes = np.random.default_rng(0).normal(size=(4000, 3)), np.zeros(4000, np.int8)
    classes[::200] = 1
    table, visited = Cut(array, range(20, 4000, 20), 1), []
    points, run = view_of(table).whole_points(), table.run
    table.run = lambda work, given: visited.extend(given) or run(work, given)
    search = classes, np.bincount(classes), 3, np.ones(4000, bool)
    rows, lists = mixed_lists(points, *search)
    wanted_rows, wanted = mixed_lists(View(as_table(array)).points(), *search)
    np.testing.assert_array_equal(rows, wanted_rows)
    np.testing.assert_array_equal(classes[lists.rows], classes[wanted.rows])
    assert len(visited) < 20 * len(table.blocks)  # There are about 70 batches.


def test_rare_rows_stop_once_their_neighbours_classes_are_certain():
    array, common = np.random.default_rng(0).normal(size=(4000, 3)), np.ones(4000, bool)
    common[[5, 2005]], array[[5, 2005], 0] = False, [-1, 1]
    table, visited = Cut(array, range(200, 4000, 200), 1), []
    points, run, rare = view_of(table).whole_points(), table.run, np.flatnonzero(~common)
    table.hold(rare)
    table.run = lambda work, given: visited.extend(given) or run(work, given)
    assert common[classes_in_blocks(points, common, rare, 3).rows].all()
    assert visited == [0]


def test_the_command_gives_one_diagnosis_whether_or_not_it_lists_rows(hold, monkeypatch):
    random = np.random.default_rng(0)
    y = random.random(6000) < 0.05
    array = random.normal(size=(6000, 4)) + y[:, None]
    hold(100)
    monkeypatch.setattr("lopsided.diagnosis._neighbourhoods._N2_WHOLE", 40)
    monkeypatch.setattr("lopsided.diagnosis._neighbourhoods._N2_SAMPLE", 20)
    dataset = build_dataset(Cut(array, range(500, 6000, 500), 1), read_labels(y))
    brief, full = (diagnose(replace(dataset, lists_rows=each), None) for each in (False, True))
    assert brief.to_dict() == full.to_dict()
    assert (brief.details.nearest_other != full.details.nearest_other).any()
