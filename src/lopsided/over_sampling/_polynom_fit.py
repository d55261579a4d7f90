"""Over-sampling along a figure drawn through the class."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial import chebyshev

from lopsided._data import View
from lopsided._data.moments import moments
from lopsided._plan import Block, Literal
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.parameters import one_of, whole
from lopsided._runtime.typing import Columns
from lopsided._sampling.fields import (
    Indexed,
    Seeded,
    Synthesising,
    Targeted,
    constructor,
)
from lopsided._sampling.pairs import blend_pairs
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator
from lopsided.over_sampling._interpolation import class_rows
from lopsided.over_sampling._smote import spread_evenly
from lopsided.over_sampling.base import BaseOverSampler


@constructor
class PolynomFitSMOTE(Synthesising, Indexed, Seeded, Targeted, BaseOverSampler):
    """Space new rows evenly along lines, or a curve, through the rows of the class.

    It measures no distances. From Gazzah and Ben Amara, "New oversampling approaches based on
    polynomial fitting for imbalanced data sets", 2008.

    Parameters
    ----------
    {over_strategy}
    topology : {"star", "bus", "mesh", "polynomial"}, default="star"
        Lines from each row to the class's mean, from each row to the next, or between all pairs; or
        a polynomial in the row's position, fitted to each column.
    degree : int, default=3
        The degree of that polynomial.
    {random_state}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> sampler = PolynomFitSMOTE(sampling_strategy={1: 4})
    >>> sampler.fit_resample([[0.0], [8.0], [20.0], [21.0]], [1, 1, 0, 0])[0][4:]
    [[2.0], [6.0]]
    """

    _rules = {"topology": one_of("star", "bus", "mesh", "polynomial"), "degree": whole(1)}

    topology: str = "star"
    degree: int = 3
    passthrough: Columns | None = None

    def _add(self, task: Task) -> Iterator[Block]:
        for code, count in task.targets.items():
            pool, rng = class_rows(task, code), generator(self.random_state)
            if self.topology == "star":
                yield _star(task.view, pool, *_along(spread_evenly(len(pool), count, rng)))
            elif self.topology == "mesh":
                yield blend_pairs(task.view, pool, *_mesh(len(pool), count, rng))
            else:
                base, gap = _along(spread_evenly(len(pool) - 1, count, rng))
                if self.topology == "bus":
                    yield blend_pairs(task.view, pool, base, base + 1, gap)
                else:
                    yield _curve(task.view, pool, base + gap, self.degree)


def _along(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rising line numbers, and gaps that cut each line into equal parts."""
    _, starts, uses = np.unique(lines, return_index=True, return_counts=True)
    return lines, (np.arange(1, len(lines) + 1) - starts.repeat(uses)) / (uses + 1).repeat(uses)


def _mesh(size: int, count: int, rng: np.random.RandomState) -> tuple[np.ndarray, ...]:
    n_pairs = size * (size - 1) // 2
    # Listing every pair would take memory in the square of the class's size.
    few = n_pairs > 10 * count
    lines = np.sort(rng.randint(0, n_pairs, count)) if few else spread_evenly(n_pairs, count, rng)
    firsts = np.arange(size).cumsum()
    second = np.searchsorted(firsts, lines, side="right")
    return lines - firsts[second - 1], second, _along(lines)[1]


def _filled_numbers(view: View, pool: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class's numbers with its means for blanks, and those means."""
    numbers = view.numbers(pool)
    numbers = numbers.toarray() if is_sparse(numbers) else numbers
    mean = moments(numbers).mean
    return np.where(np.isnan(numbers), mean, numbers), mean


def _star(view: View, pool: np.ndarray, base: np.ndarray, gap: np.ndarray) -> Literal:
    numbers, mean = _filled_numbers(view, pool)
    values = (numbers - mean)[base]
    values *= 1 - gap[:, None]
    values += mean
    return Literal(pool=pool, base=base, columns=view.numeric, values=values)


def _curve(view: View, pool: np.ndarray, positions: np.ndarray, degree: int) -> Literal:
    numbers, last = _filled_numbers(view, pool)[0], len(pool) - 1
    degree = min(degree, last)
    fitted = np.linalg.lstsq(chebyshev.chebvander(np.linspace(-1, 1, len(pool)), degree), numbers)
    values = chebyshev.chebvander(2 * positions / last - 1, degree) @ fitted[0]
    base = np.rint(positions).astype(np.int64)
    return Literal(pool=pool, base=base, columns=view.numeric, values=values)
