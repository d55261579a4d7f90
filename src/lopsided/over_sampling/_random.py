"""Over-sampling by repeating rows."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from lopsided._data.moments import moments
from lopsided._plan import Block, LazyBlock, Literal, Take
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.parameters import either, instance_of, optional, real
from lopsided._runtime.typing import Columns
from lopsided._sampling.draws import below, drawn_rows
from lopsided._sampling.fields import (
    Indexed,
    Seeded,
    Synthesising,
    Targeted,
    constructor,
)
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator
from lopsided.exceptions import InputError
from lopsided.over_sampling.base import BaseOverSampler


@constructor
class RandomOverSampler(Synthesising, Indexed, Seeded, Targeted, BaseOverSampler):
    """Repeat rows of the rare classes, chosen at random.

    Parameters
    ----------
    {over_strategy}
    shrinkage : float or dict by class, optional
        Adds Gaussian noise to the copies' numbers and dates, at this multiple of Silverman's
        bandwidth: the smoothed bootstrap of Menardi and Torelli, 2014.
    {random_state}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    shrinkage_ : dict or None
        The factor of each class.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> RandomOverSampler(random_state=0).fit_resample([[1], [2], [3], [9]], [0, 0, 0, 1])
    ([[1], [2], [3], [9], [9], [9]], [0, 0, 0, 1, 1, 1])
    """

    _rules = {"shrinkage": optional(either(real(0), instance_of(Mapping)))}
    _selects_rows = _takes_blocks = True

    shrinkage: float | Mapping[Any, float] | None = None
    passthrough: Columns | None = None

    def _add(self, task: Task) -> Iterator[Block | LazyBlock]:
        self.shrinkage_ = self._shrinkage_by_class()
        rng = generator(self.random_state)
        for code, count in task.targets.items():
            pool = task.labels.rows(code)
            if self.shrinkage_ is None:
                copies = partial(_copies, pool)
                yield drawn_rows(task.view.table, pool, count, rng, [below(len(pool))], copies)
            else:
                yield _smoothed(task, pool, count, self.shrinkage_[task.labels.label(code)], rng)

    def _shrinkage_by_class(self) -> Mapping[Any, float] | None:
        if self.shrinkage is None:
            return None
        if not isinstance(self.shrinkage, Mapping):
            return dict.fromkeys(self.sampling_strategy_, self.shrinkage)
        for label in self.sampling_strategy_:
            if not real(0).accepts(self.shrinkage.get(label)):
                raise InputError(f"`shrinkage` needs a factor of at least 0 for class {label!r}.")
        return self.shrinkage


def _copies(pool: np.ndarray, drawn: Iterator[np.ndarray]) -> Take:
    return Take(pool[next(drawn)], repeats=True)


def _smoothed(
    task: Task, pool: np.ndarray, count: int, shrinkage: float, rng: np.random.RandomState
) -> Block | LazyBlock:
    view, places = task.view, task.view.quantities
    numbers = view.numbers(pool)[:, places]
    width = len(places)
    bandwidth = (4 / ((width + 2) * len(task.labels))) ** (1 / (width + 4))
    spread = shrinkage * bandwidth * moments(numbers).deviation
    columns = [view.numeric[at] for at in places]

    def noise(rng: np.random.RandomState, span: slice) -> np.ndarray:
        return rng.standard_normal((span.stop - span.start, width))

    def make(drawn: Iterator[np.ndarray]) -> Literal:
        base, values = drawn
        values *= spread
        values += (numbers.toarray() if is_sparse(numbers) else numbers)[base]
        return Literal(pool=pool, base=base, columns=columns, values=values)

    return drawn_rows(view.table, pool, count, rng, [below(len(pool)), noise], make)
