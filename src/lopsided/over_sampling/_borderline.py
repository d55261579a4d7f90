"""SMOTE from the rows near the border between classes."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import BaseEstimator, clone
lazy from sklearn.svm import SVC

from lopsided._data import AnyPoints, Points
from lopsided._plan import Block, LazyBlock
from lopsided._runtime.parameters import has_methods, one_of, optional, real
from lopsided._runtime.typing import Label, NeighborsLike
from lopsided._sampling.fields import constructor
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator
from lopsided.over_sampling._interpolation import (
    BaseSMOTE,
    Neighborhoods,
    class_rows,
    draw,
    foreign_shares,
    neighborhoods,
    warn_of_plain_smote,
)


@constructor
class _BorderSMOTE(BaseSMOTE):
    _rules = BaseSMOTE._rules | {"m_neighbors": NEIGHBORS}

    m_neighbors: NeighborsLike = 10

    def _foreign_shares(self, task: Task, points: AnyPoints) -> dict[int, np.ndarray]:
        finder = Finder(self.m_neighbors)
        self.nn_m_ = finder.estimator
        return foreign_shares(finder, task, points)


def _in_danger(foreign: np.ndarray) -> np.ndarray:
    return (foreign >= 0.5) & (foreign < 1)


@constructor
class BorderlineSMOTE(_BorderSMOTE):
    """SMOTE from the rows in danger: half or more of their neighbours, but not all, are foreign.

    From Han, Wang and Mao, "Borderline-SMOTE", 2005.

    Parameters
    ----------
    {over_strategy}
    k_neighbors : int or estimator, default=5
        How many neighbours of its own class a row may step towards, or a search with `kneighbors`.
    m_neighbors : int or estimator, default=10
        How many neighbours decide whether a row is in danger.
    kind : {"borderline-1", "borderline-2"}, default="borderline-1"
        The second also steps towards rows of other classes, less than half of the way.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    in_danger_indices : dict
        By class, its input rows in danger.
    nn_k_, nn_m_ : ExactNeighbors or estimator
        The neighbour searches.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = BorderlineSMOTE(random_state=0).fit_resample(*make_example("overlap"))
    >>> np.bincount(y).tolist()
    [474, 474]
    """

    _rules = _BorderSMOTE._rules | {"kind": one_of("borderline-1", "borderline-2")}
    _takes_blocks = True

    kind: str = "borderline-1"

    def _add(self, task: Task) -> Iterator[Block | LazyBlock]:
        finder, points = self._own_class_finder(), task.view.whole_points()
        self.in_danger_indices: dict[Label, np.ndarray] = {}
        for code, foreign in self._foreign_shares(task, points).items():
            pool, count = class_rows(task, code, finder.k), task.targets[code]
            seeds = np.flatnonzero(_in_danger(foreign))
            if len(seeds):
                self.in_danger_indices[task.labels.label(code)] = pool[seeds]
            else:
                warn_of_plain_smote(task, code, "has no row on a border")
            if len(seeds) and self.kind == "borderline-2":
                yield self._towards_any_class(task, finder, points, pool[seeds], count)
            else:
                near = neighborhoods(finder, pool, points.take(pool), seeds if len(seeds) else None)
                yield draw(task.view, near, count, self.random_state)

    def _towards_any_class(
        self, task: Task, finder: Finder, points: AnyPoints, seeds: np.ndarray, count: int
    ) -> Block | LazyBlock:
        found, classes = finder.among(points, seeds), task.labels.codes
        foreign = classes[found] != classes[seeds[0]]
        pool = np.union1d(seeds, found)
        starts, ends = np.searchsorted(pool, seeds), np.searchsorted(pool, found)
        # A foreign neighbour's vote on categories goes to the seed, so no foreign level comes in.
        voters = np.where(foreign, starts[:, None], ends)
        near = Neighborhoods(pool, points.take(pool).codes, starts, ends, voters)
        return draw(task.view, near, count, self.random_state, np.where(foreign, 0.5, 1))


@constructor
class SVMSMOTE(_BorderSMOTE):
    """SMOTE from the support vectors: inwards from those in danger, outwards from the safe ones.

    From Nguyen, Cooper and Kamei, "Borderline over-sampling for imbalanced data
    classification", 2011.

    Parameters
    ----------
    {over_strategy}
    k_neighbors : int or estimator, default=5
        How many neighbours of its own class a row may step towards, or a search with `kneighbors`.
    m_neighbors : int or estimator, default=10
        How many neighbours decide whether a row is in danger.
    svm_estimator : estimator with `support_`, optional
        By default scikit-learn's SVC.
    out_step : float, default=0.5
        The longest step outwards, as a share of the distance to the neighbour.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    svm_estimator_ : estimator
        The fitted machine.
    nn_k_, nn_m_ : ExactNeighbors or estimator
        The neighbour searches.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = SVMSMOTE(random_state=0).fit_resample(*make_example("overlap"))
    >>> np.bincount(y).tolist()
    [474, 474]
    """

    _rules = _BorderSMOTE._rules | {
        "svm_estimator": optional(has_methods("fit", "predict")),
        "out_step": real(0, 1),
    }

    svm_estimator: BaseEstimator | None = None
    out_step: float = 0.5

    def _add(self, task: Task) -> Iterator[Block | LazyBlock]:
        finder, points = self._own_class_finder(), task.view.points()
        rng, supports = generator(self.random_state), self._support_vectors(task, points)
        for code, foreign in self._foreign_shares(task, points).items():
            pool, count = class_rows(task, code, finder.k), task.targets[code]
            own, usable = points.take(pool), supports[pool] & (foreign < 1)
            exposed, safe = usable & _in_danger(foreign), usable & ~_in_danger(foreign)
            inwards = int(rng.beta(10, 10) * (count + 1))
            if not usable.any():
                warn_of_plain_smote(task, code, "has no support vector that is not noise")
                exposed = ~usable
            if not (exposed.any() and safe.any()):
                inwards = count * exposed.any()
            for seeds, share, reach in (
                (exposed, inwards, 1),
                (safe, count - inwards, -self.out_step),
            ):
                if share:
                    near = neighborhoods(finder, pool, own, np.flatnonzero(seeds))
                    yield draw(task.view, near, share, self.random_state, reach)

    def _support_vectors(self, task: Task, points: Points) -> np.ndarray:
        given = self.svm_estimator
        self.svm_estimator_ = SVC(random_state=self.random_state) if given is None else clone(given)
        supports = np.zeros(len(points), bool)
        if task.targets:
            self.svm_estimator_.fit(points.as_matrix(), task.labels.as_array())
            if not hasattr(self.svm_estimator_, "support_"):
                raise RuntimeError("`svm_estimator` must have a `support_` attribute once fitted.")
            supports[self.svm_estimator_.support_] = True
        return supports
