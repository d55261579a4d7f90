"""Synthetic rows for a rare range of a number."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lopsided._data import Points, View
from lopsided._data.moments import moments
from lopsided._plan import Blend, Block
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.parameters import real
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling.fields import Searching, Synthesising, constructor
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import warn
from lopsided.over_sampling._smote import spread_evenly
from lopsided.regression._ranges import Jittered, RangeSampler, Target
lazy from lopsided._neighbors import reduce_distances


@constructor
class SMOTER(Synthesising, Searching, RangeSampler):
    """Under-sample the common ranges of y, and make rows between neighbours in the rare ones.

    A new row's target lies as far between its parents' as its numbers do, in the type of y. Each
    category comes from one of the two at random. From Torgo, Ribeiro, Pfahringer and Branco, "SMOTE
    for regression", 2013.

    Parameters
    ----------
    {ranges}
    k_neighbors : int or estimator, default=5
        How many neighbours of its own range a row may step towards.
    scale : bool, default=True
        Measure distance on standardised columns.
    {random_state}
    {metric}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    {ranges_}
    {provenance_}

    Examples
    --------
    >>> y = np.random.default_rng(0).lognormal(size=200)
    >>> sampler = SMOTER(random_state=0)
    >>> X_new, y_new = sampler.fit_resample(np.log(y)[:, None], y)
    >>> [(each.before, each.after) for each in sampler.ranges_]
    [(164, 100), (36, 100)]
    """

    _rules = RangeSampler._rules | {"k_neighbors": NEIGHBORS}

    k_neighbors: NeighborsLike = 5
    scale: bool = True

    def _add(
        self, view: View, target: Target, rows: np.ndarray, count: int, rng: np.random.RandomState
    ) -> Iterable[Block]:
        if len(rows) == 1:
            warn(f"The range of y at {target.values[rows[0]]:g} has 1 row, so it is repeated.")
            return super()._add(view, target, rows, count, rng)
        points = view.points(rows)
        near, base = Finder(self.k_neighbors).among(points), spread_evenly(len(rows), count, rng)
        neighbor = near[base, rng.randint(0, near.shape[1], count)]
        donors = dict.fromkeys(view.ignored, base)
        for column in view.categorical:
            donors[column] = np.where(rng.random_sample(count) < 0.5, base, neighbor)
        gap = rng.random_sample(count)
        between = Blend(pool=rows, base=base, neighbor=neighbor, gap=gap, donors=donors)
        return self._finish(view, target, points, between, rng)

    def _finish(
        self, view: View, target: Target, points: Points, between: Blend, rng: np.random.RandomState
    ) -> Iterable[Block]:
        return [between]


@constructor
class SMOGN(SMOTER):
    """SMOTER, but where the neighbour is too far for that, a copy of the row with Gaussian noise.

    Too far is at least half the median distance from the row to the others of its range. The noise
    is in numbers, dates and the target; categories are drawn from the range. The medians take time
    in the square of a rare range's rows. From Branco, Torgo and Ribeiro, "SMOGN", 2017.

    Parameters
    ----------
    {ranges}
    k_neighbors : int or estimator, default=5
        How many neighbours of its own range a row may step towards.
    perturbation : float, default=0.02
        The noise, as a share of each column's standard deviation in the range; or that half of the
        median distance, if it is less.
    scale : bool, default=True
        Measure distance on standardised columns.
    {random_state}
    {metric}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    {ranges_}
    {provenance_}

    Examples
    --------
    >>> y = np.random.default_rng(0).lognormal(size=200)
    >>> X_new, y_new = SMOGN(random_state=0).fit_resample(np.log(y)[:, None], y)
    >>> len(y_new), bool(np.median(y_new) > np.median(y))
    (200, True)
    """

    _rules = SMOTER._rules | {"perturbation": real(0)}

    perturbation: float = 0.02

    def _finish(
        self, view: View, target: Target, points: Points, between: Blend, rng: np.random.RandomState
    ) -> Iterable[Block]:
        safe, apart = _distances(points, between)
        far, pool = np.flatnonzero(apart >= safe), between.pool
        base, places = between.base[far], view.quantities
        numbers = view.numbers(pool)[:, places]
        numbers = numbers.toarray() if is_sparse(numbers) else numbers
        numbers = np.column_stack([numbers, target.values[pool]])
        values = rng.standard_normal((len(far), numbers.shape[1]))
        values *= np.minimum(safe[far], self.perturbation)[:, None] * moments(numbers).deviation
        values += numbers[base]
        noisy = Jittered(
            pool=pool,
            base=base,
            columns=[view.numeric[at] for at in places],
            values=values[:, :-1],
            target=values[:, -1],
        )
        drawn = {column: rng.randint(0, len(pool), len(far)) for column in view.categorical}
        return [between.select(np.flatnonzero(apart < safe)), replace(noisy, donors=drawn)]


def _distances(points: Points, pairs: Blend) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, whose bases rise: half the base's median distance, and the pair's own."""
    seeds, lines = np.unique(pairs.base, return_inverse=True)
    safe, apart = np.empty(len(seeds)), np.empty(len(pairs))
    # A row's 0 to itself sorts first, so the others' middle is one place further on.
    middle = [len(points) // 2, (len(points) + 1) // 2]

    def measure(span: slice, squared: np.ndarray) -> None:
        own = slice(*lines.searchsorted([span.start, span.stop]))
        apart[own] = squared[lines[own] - span.start, pairs.neighbor[own]]
        squared.partition(middle[1], axis=1)
        two = np.array([squared[:, : middle[0] + 1].max(axis=1), squared[:, middle[1]]])
        safe[span] = points.distances(two).mean(axis=0) / 2

    list(reduce_distances(points.take(seeds), points, measure))
    return safe[lines], points.distances(apart)
