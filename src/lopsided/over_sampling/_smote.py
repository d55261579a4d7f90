"""SMOTE, on any mix of columns."""

from collections.abc import Iterator

import numpy as np

from lopsided._data import Points
from lopsided._plan import Block, LazyBlock
from lopsided._runtime.parameters import BOOLEAN
from lopsided._sampling.fields import constructor
from lopsided._sampling.finder import Finder
from lopsided._sampling.sampler import Task, warn
from lopsided._sampling.seeds import generator
from lopsided.exceptions import InputError
from lopsided.over_sampling._interpolation import (
    BaseSMOTE,
    Neighborhoods,
    class_rows,
    draw,
    draw_from_each,
    neighborhoods,
)


@constructor
class SMOTE(BaseSMOTE):
    """Make rows on the lines between rare rows and their nearest rare neighbours.

    Numbers, dates and booleans are interpolated and rounded to their type. A category takes the
    level most common among the neighbours. Where either parent is blank, the first one's cell is
    kept. From Chawla, Bowyer, Hall and Kegelmeyer, "SMOTE", 2002.

    With `fit_resample(X, y, groups=...)`, a row's neighbours come from other subjects.

    Parameters
    ----------
    {over_strategy}
    k_neighbors : int or estimator, default=5
        How many neighbours of its own class a row may step towards, or a search with `kneighbors`.
    evenly : bool, default=False
        Start from every row equally often, as the paper does, and not from rows drawn at random.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    nn_k_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = SMOTE(random_state=0).fit_resample(*make_example("overlap"))
    >>> np.bincount(y).tolist()
    [474, 474]
    """

    _rules = BaseSMOTE._rules | {"evenly": BOOLEAN}
    _takes_blocks = _takes_groups = True

    evenly: bool = False

    def _add(self, task: Task) -> Iterator[Block | LazyBlock]:
        finder = self._own_class_finder()
        for code, count in task.targets.items():
            pool = class_rows(task, code, finder.k)
            points = self._points_of_class(task, code)
            if task.groups is None:
                near = neighborhoods(finder, pool, points)
            else:
                found = _from_other_subjects(finder, points, task.groups[pool], task, code)
                near = Neighborhoods(pool, points.codes, np.arange(len(pool)), found)
            if not self.evenly:
                yield draw(task.view, near, count, self.random_state)
                continue
            rng = generator(self.random_state)
            yield draw_from_each(task.view, near, even_uses(len(pool), count, rng), rng)

    def _points_of_class(self, task: Task, code: int) -> Points:
        return task.view.points(task.labels.rows(code))


def _from_other_subjects(
    finder: Finder, points: Points, groups: np.ndarray, task: Task, code: int
) -> np.ndarray:
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    others, label = len(groups) - int(sizes.max()), task.labels.label(code)
    if not others:
        raise InputError(f"Class {label!r} is all one subject, and new rows are made between 2.")
    if others < min(finder.k, len(groups) - 1):
        warn(f"Class {label!r} has {others} rows outside its largest subject, so {others} serve.")
    return finder.from_other_groups(points, groups, min(finder.k, others))


def even_uses(choices: int, count: int, rng: np.random.RandomState) -> np.ndarray:
    """How often each choice is used in `count` draws, if all are equally, give or take one."""
    uses = np.full(choices, count // choices)
    uses[rng.permutation(choices)[: count % choices]] += 1
    return uses


def spread_evenly(choices: int, count: int, rng: np.random.RandomState) -> np.ndarray:
    """Those draws, rising."""
    return np.arange(choices).repeat(even_uses(choices, count, rng))
