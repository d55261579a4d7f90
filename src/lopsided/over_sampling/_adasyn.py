"""Over-sampling in proportion to how hard each row is."""

from collections.abc import Iterator

import numpy as np

from lopsided._plan import Block, LazyBlock
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling.fields import (
    Searching,
    Seeded,
    Synthesising,
    Targeted,
    constructor,
)
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import Task, warn
from lopsided._sampling.seeds import generator
from lopsided._sampling.strategy import apportion
from lopsided.over_sampling._interpolation import (
    class_rows,
    draw_from_each,
    foreign_shares,
    neighborhoods,
)
from lopsided.over_sampling.base import BaseOverSampler


@constructor
class ADASYN(Synthesising, Searching, Seeded, Targeted, BaseOverSampler):
    """SMOTE that starts from each row in proportion to its share of foreign neighbours.

    From He, Bai, Garcia and Li, "ADASYN", 2008.

    Parameters
    ----------
    {over_strategy}
    n_neighbors : int or estimator, default=5
        How many neighbours weigh a row, and how many of its own class it may step towards.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    nn_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = ADASYN(random_state=0).fit_resample(*make_example("overlap"))
    >>> np.bincount(y).tolist()
    [474, 474]
    """

    _rules = {"n_neighbors": NEIGHBORS}
    _takes_blocks = True

    n_neighbors: NeighborsLike = 5

    def _add(self, task: Task) -> Iterator[Block | LazyBlock]:
        finder, points = Finder(self.n_neighbors), task.view.whole_points()
        self.nn_, rng = finder.estimator, generator(self.random_state)
        for code, weights in foreign_shares(finder, task, points).items():
            pool, count = class_rows(task, code, finder.k), task.targets[code]
            if not weights.any():
                label = task.labels.label(code)
                warn(f"Class {label!r} has no neighbour in another class, so its rows weigh alike.")
                weights = np.ones(len(pool))
            uses = apportion(count, weights)
            seeds = np.flatnonzero(uses)
            near = neighborhoods(finder, pool, points.take(pool), seeds)
            yield draw_from_each(task.view, near, uses[seeds], rng)
