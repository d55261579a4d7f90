"""Keeping rows by their distance to the rarest class."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lopsided._data import AnyPoints, BlockedTable, Points
from lopsided._data.blocked import by_block
from lopsided._plan import Plan
from lopsided._runtime.parameters import one_of
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling.fields import (
    Searching,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import Task, warn
from lopsided.under_sampling._selection import class_by_class, smallest
from lopsided.under_sampling.base import BaseUnderSampler
lazy from lopsided._neighbors import farthest_between


@constructor
class NearMiss(Threaded, Searching, Targeted, BaseUnderSampler):
    """Keep the rows that lie closest to the rarest class.

    From Mani and Zhang, "kNN approach to unbalanced data distributions", 2003.

    Parameters
    ----------
    {under_strategy}
    version : {1, 2, 3}, default=1
        1 keeps the rows closest to their nearest rare rows, and 2 those closest to their farthest.
        3 shortlists each rare row's nearest, and keeps those farthest from their nearest rare rows.
    n_neighbors : int or estimator, default=3
        How many rare rows a distance is averaged over.
    n_neighbors_ver3 : int or estimator, default=3
        How many rows each rare row shortlists.
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    nn_, nn_ver3_ : ExactNeighbors or estimator
        The neighbour searches.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> NearMiss(n_neighbors=1).fit_resample([[0], [4], [8], [9]], [0, 0, 0, 1])
    ([[8], [9]], [0, 1])
    """

    _rules = {"version": one_of(1, 2, 3), "n_neighbors": NEIGHBORS, "n_neighbors_ver3": NEIGHBORS}
    _selects_rows = _takes_blocks = True

    version: int = 1
    n_neighbors: NeighborsLike = 3
    n_neighbors_ver3: NeighborsLike = 3

    def _plan(self, task: Task) -> Plan:
        rare = task.labels.rows(task.labels.rarest)
        if isinstance(task.view.table, BlockedTable):
            task.view.table.hold(rare)
        finder, points = Finder(self.n_neighbors, counts_itself=False), task.view.whole_points()
        self.nn_ = finder.estimator

        def distance_to_rare(rows: np.ndarray) -> np.ndarray:
            measure = _to_farthest if self.version == 2 else _to_nearest
            return _measured(partial(measure, finder), points, rare, rows)

        def choose(code: int, rows: np.ndarray) -> np.ndarray:
            count = task.targets[code]
            if self.version != 3:
                return rows[smallest(distance_to_rare(rows), count)]
            shortlister = Finder(self.n_neighbors_ver3, counts_itself=False)
            self.nn_ver3_ = shortlister.estimator
            shortlist = np.unique(shortlister.between(points, rows, rare)[1])
            if len(shortlist) < count:
                warn(
                    f"NearMiss-3 shortlists only {len(shortlist):,} of the {count:,} rows wanted "
                    f"from class {task.labels.label(code)!r}. Raise `n_neighbors_ver3`."
                )
            return shortlist[smallest(-distance_to_rare(shortlist), count)]

        return class_by_class(task, choose)


def _measured(
    measure: Callable[[Points, np.ndarray, np.ndarray], np.ndarray],
    points: AnyPoints,
    rare: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """`measure(points, rare, rows)`, or in blocks, the same for each beside the rare rows."""
    if isinstance(points, Points):
        return measure(points, rare, rows)
    held = points.take(rare)

    def of_block(block: Points, chosen: np.ndarray) -> np.ndarray:
        both = Points.join([held, block.take(chosen)])
        return measure(both, np.arange(len(held)), np.arange(len(held), len(both)))

    return np.concatenate(list(points.visit(of_block, by_block(rows, points.table.starts))))


def _to_nearest(finder: Finder, points: Points, rare: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's summed distance to its nearest rare rows."""
    return np.einsum("ij->i", finder.between(points, rare, rows)[0])


def _to_farthest(finder: Finder, points: Points, rare: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's summed distance to its farthest rare rows."""

    k = min(finder.k, len(rare))
    if not finder.is_ours:
        tiles = np.array_split(rows, 1 + len(rows) * len(rare) // 2**22)
        lists = (finder.between(points, rare, tile, len(rare))[0] for tile in tiles if len(tile))
        return np.concatenate([distances[:, -k:].sum(axis=1) for distances in lists])
    return np.einsum("ij->i", points.distances(farthest_between(points, rare, rows, k).squared))
