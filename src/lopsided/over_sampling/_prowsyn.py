"""Over-sampling by layers of distance from the other classes."""

from collections.abc import Iterator

import numpy as np

from lopsided._data import Points
from lopsided._plan import Block
from lopsided._runtime.parameters import real, whole
from lopsided._runtime.typing import Label, NeighborsLike
from lopsided._sampling.fields import (
    Searching,
    Seeded,
    Synthesising,
    Targeted,
    constructor,
)
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.pairs import blend_pairs
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator
from lopsided._sampling.strategy import apportion
from lopsided.over_sampling._interpolation import class_rows
from lopsided.over_sampling.base import BaseOverSampler


@constructor
class ProWSyn(Synthesising, Searching, Seeded, Targeted, BaseOverSampler):
    """Peel the class into layers from the border inwards, and interpolate most in the outer ones.

    A layer is the rows still left that are among the nearest of some row of another class. A new
    row lies between two rows of one layer. From Barua, Islam and Murase, "ProWSyn", 2013.

    Parameters
    ----------
    {over_strategy}
    n_neighbors : int or estimator, default=5
        How many rows each foreign row peels off at a time.
    n_levels : int, default=5
        The most layers; the last takes all that remain.
    theta : float, default=1.0
        Each layer's rows weigh `exp(-theta)` times as much as those of the one before.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    levels_ : dict
        By class, the layer of each of its rows, from 0.
    nn_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = ProWSyn(random_state=0).fit_resample(*make_example("overlap"))
    >>> np.bincount(y).tolist()
    [474, 474]
    """

    _rules = {"n_neighbors": NEIGHBORS, "n_levels": whole(1), "theta": real(0)}

    n_neighbors: NeighborsLike = 5
    n_levels: int = 5
    theta: float = 1.0

    def _add(self, task: Task) -> Iterator[Block]:
        finder, points = Finder(self.n_neighbors, counts_itself=False), task.view.points()
        self.nn_ = finder.estimator
        self.levels_: dict[Label, np.ndarray] = {}
        for code, count in task.targets.items():
            pool, rng = class_rows(task, code), generator(self.random_state)
            levels = self._peel(finder, points, pool, np.flatnonzero(task.labels.codes != code))
            self.levels_[task.labels.label(code)] = levels
            base = np.arange(len(pool)).repeat(apportion(count, np.exp(-self.theta * levels)))
            partner = _partners(levels, base, rng)
            yield blend_pairs(task.view, pool, base, partner, rng.random_sample(count))

    def _peel(
        self, finder: Finder, points: Points, pool: np.ndarray, foreign: np.ndarray
    ) -> np.ndarray:
        levels, left = np.zeros(len(points), np.int64), pool
        for _ in range(self.n_levels - 1):
            if len(left):
                reached = np.zeros(len(points), bool)
                reached[finder.between(points, left, foreign)[1]] = True
                left = left[~reached[left]]
                levels[left] += 1
        return levels[pool]


def _partners(levels: np.ndarray, base: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """For each base row, another row of its layer; one alone in its layer joins the one before."""
    sizes = np.bincount(levels)
    for level in np.flatnonzero(sizes == 1):
        members = levels == level
        if members.sum() == 1:
            others = levels[~members]
            levels = np.where(members, others[np.abs(others - level).argmin()], levels)
    order, sizes = np.argsort(levels, kind="stable"), np.bincount(levels)
    start, size = (np.cumsum(sizes) - sizes)[levels[base]], sizes[levels[base]]
    return order[start + (order.argsort()[base] - start + rng.randint(1, size)) % size]
