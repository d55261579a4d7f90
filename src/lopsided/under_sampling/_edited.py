"""Removing rows whose neighbours disagree with them, once or in rounds."""

from collections.abc import Iterable

import numpy as np

from lopsided._data import BlockedPoints, Labels
from lopsided._plan import Plan
from lopsided._runtime.parameters import BOOLEAN, one_of, whole
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling import strategy
from lopsided._sampling.cleaning import sparing_classes
from lopsided._sampling.fields import (
    Searching,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import Task
from lopsided._sampling.votes import agreeing, majority_vote
from lopsided.under_sampling._selection import check_rare_rows_fit, class_by_class, targeted
from lopsided.under_sampling.base import BaseCleaningSampler


class Editor:
    """A table that loses rows round by round. Only rows that lost a neighbour are searched again.

    That also holds for a list that is right only in its classes: while its rows remain, they are
    still nearer than any row of another class.
    """

    def __init__(self, task: Task, finder: Finder) -> None:
        check_rare_rows_fit(task)
        self._finder, self._points, self._labels = finder, task.view.whole_points(), task.labels
        self.kept = np.ones(len(task.labels), bool)
        self._known = np.zeros(len(task.labels), bool)
        # A table in blocks is edited once, so its lists need not be kept.
        listed = 0 if isinstance(self._points, BlockedPoints) else len(task.labels)
        self._lists = np.zeros((listed, min(finder.k, listed - 1) if listed else 0), np.int64)

    def neighbors(self, rows: np.ndarray) -> np.ndarray:
        if len(unknown := rows[~self._known[rows]]):
            members = np.flatnonzero(self.kept)
            search = self._finder.by_class(self._points, self._labels, members, len(unknown))
            found = search(unknown)
            self._lists = self._lists[:, : found.shape[1]]
            self._lists[unknown], self._known[unknown] = found, True
        return self._lists.take(rows, axis=0)

    def outvoted(self, removable: np.ndarray, k: int, kind: str) -> np.ndarray:
        """The rows of the removable classes that their k neighbours disagree with."""
        classes = self._labels.codes
        if isinstance(self._points, BlockedPoints):
            rows, near = self._finder.mixed(self._points, self._labels, removable[classes])
        else:
            rows = np.flatnonzero(self.kept & removable[classes])
            near = self.neighbors(rows)[:, :k]
        if kind == "mode":
            return rows[majority_vote(self._labels, near) != classes[rows]]
        return rows[agreeing(classes[near], classes[rows]) < near.shape[1]]

    def remove(self, rows: np.ndarray) -> bool:
        """Drop rows, unless a class would vanish; return whether that had to be prevented."""
        after = self.kept.copy()
        after[rows] = False
        self.kept, spared = sparing_classes(self._labels, self.kept, after)
        for column in self._lists.T:
            self._known &= self.kept[column]
        return spared


@constructor
class _Editing(Threaded, Searching, Targeted, BaseCleaningSampler):
    _rules = {"n_neighbors": NEIGHBORS, "kind_sel": one_of("all", "mode")}
    _selects_rows = True

    n_neighbors: NeighborsLike = 3
    kind_sel: str = "all"

    def _finder(self) -> Finder:
        finder = Finder(self.n_neighbors)
        self.nn_ = finder.estimator
        return finder

    def _edit(
        self, task: Task, finder: Finder, sizes: Iterable[int], *, settle: bool, overtake: bool
    ) -> tuple[Plan, int]:
        """Edit once for each neighbourhood size; return the plan and the rounds run.

        With `settle`, stop at a round that removes nothing. Without `overtake`, stop once another
        class is smaller than the rarest was.
        """
        labels, editor, rounds = task.labels, Editor(task, finder), 0
        for size in sizes:
            dropped = editor.outvoted(targeted(task), size, self.kind_sel)
            spared, rounds = editor.remove(dropped), rounds + 1
            left = Labels(labels.codes[editor.kept], labels.classes)
            overtaken = np.delete(left.counts, labels.rarest).min() < labels.counts.min()
            if spared or (settle and not len(dropped)) or (overtaken and not overtake):
                break
            task = task._replace(
                targets=strategy.resolve(self.sampling_strategy, left, strategy.CLEAN)
            )
        everyone = task._replace(targets=dict.fromkeys(range(len(labels.classes)), 0))
        return class_by_class(everyone, lambda _, rows: rows[editor.kept[rows]]), rounds

    def _show_one_round(self, k: int) -> None:
        self.enn_ = EditedNearestNeighbours(
            sampling_strategy=self.sampling_strategy, n_neighbors=k, kind_sel=self.kind_sel
        )


@constructor
class EditedNearestNeighbours(_Editing):
    """Remove rows whose nearest neighbours are not of their class.

    From Wilson, "Asymptotic properties of nearest neighbor rules using edited data", 1972.

    Parameters
    ----------
    {clean_strategy}
    n_neighbors : int or estimator, default=3
        How many neighbours judge a row.
    kind_sel : {"all", "mode"}, default="all"
        Whether a row stays only if all its neighbours agree with it, or if the most of them do.
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    nn_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, 0, 0, 1, 0, 1]
    >>> EditedNearestNeighbours(n_neighbors=2).fit_resample(X, y)
    ([[0], [1], [2], [7], [9]], [0, 0, 0, 1, 1])
    """

    _takes_blocks = True

    def _plan(self, task: Task) -> Plan:
        finder = self._finder()
        return self._edit(task, finder, [finder.k], settle=True, overtake=False)[0]


@constructor
class RepeatedEditedNearestNeighbours(_Editing):
    """Edit until no row goes, or another class has become smaller than the rarest.

    From Tomek, "An experiment with the edited nearest-neighbor rule", 1976.

    Parameters
    ----------
    {clean_strategy}
    n_neighbors : int or estimator, default=3
        How many neighbours judge a row.
    kind_sel : {"all", "mode"}, default="all"
        Whether a row stays only if all its neighbours agree with it, or if the most of them do.
    max_iter : int, default=100
        The most rounds.
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    n_iter_ : int
        The rounds run.
    enn_ : EditedNearestNeighbours
        An unfitted sampler for one round.
    nn_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = RepeatedEditedNearestNeighbours().fit_resample(*make_example("overlap"))
    >>> len(y) < 500
    True
    """

    _rules = _Editing._rules | {"max_iter": whole(1)}

    max_iter: int = 100

    def _plan(self, task: Task) -> Plan:
        finder = self._finder()
        self._show_one_round(finder.k)
        sizes = (finder.k for _ in range(self.max_iter))
        plan, self.n_iter_ = self._edit(task, finder, sizes, settle=True, overtake=False)
        return plan


@constructor
class AllKNN(_Editing):
    """Edit with one neighbour, then two, and so on up to `n_neighbors`.

    From Tomek, "An experiment with the edited nearest-neighbor rule", 1976.

    Parameters
    ----------
    {clean_strategy}
    n_neighbors : int or estimator, default=3
        How many neighbours judge a row.
    kind_sel : {"all", "mode"}, default="all"
        Whether a row stays only if all its neighbours agree with it, or if the most of them do.
    allow_minority : bool, default=False
        Whether to go on once another class has become smaller than the rarest.
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    enn_ : EditedNearestNeighbours
        An unfitted sampler for the last round.
    nn_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = AllKNN().fit_resample(*make_example("overlap"))
    >>> len(y) < 500
    True
    """

    _rules = _Editing._rules | {"allow_minority": BOOLEAN}

    allow_minority: bool = False

    def _plan(self, task: Task) -> Plan:
        finder = self._finder()
        sizes = range(1, finder.k + 1)
        plan, rounds = self._edit(task, finder, sizes, settle=False, overtake=self.allow_minority)
        self._show_one_round(rounds)
        return plan
