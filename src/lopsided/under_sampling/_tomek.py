"""Removing Tomek links."""

from collections.abc import Iterable

import numpy as np

from lopsided._data import AnyPoints, Labels
from lopsided._plan import Plan, Take
from lopsided._runtime.typing import Label, VectorLike
from lopsided._sampling.cleaning import sparing_classes
from lopsided._sampling.fields import (
    Searching,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.sampler import Task
from lopsided.under_sampling._selection import check_rare_rows_fit, targeted
from lopsided.under_sampling.base import BaseCleaningSampler
lazy from lopsided._neighbors import class_search


@constructor
class TomekLinks(Threaded, Searching, Targeted, BaseCleaningSampler):
    """Remove rows that are the nearest neighbour of their own nearest, which is of another class.

    Only the ends of a link that are in a chosen class go. From Tomek, "Two modifications of
    CNN", 1976.

    Parameters
    ----------
    {clean_strategy}
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> TomekLinks().fit_resample([[0], [1], [5], [6]], [0, 0, 0, 1])
    ([[0], [1], [6]], [0, 0, 1])
    """

    _selects_rows = _takes_blocks = True

    def _plan(self, task: Task) -> Plan:
        check_rare_rows_fit(task)
        return Plan(Take(without_links(task.view.whole_points(), task.labels, targeted(task))))

    @staticmethod
    def is_tomek(y: VectorLike, nn_index: VectorLike, class_type: Iterable[Label]) -> np.ndarray:
        """Mark the rows that are in a link.

        Parameters
        ----------
        y : array-like of shape (n_samples,)
            The labels.
        nn_index : array-like of int
            Each row's nearest other row.
        class_type : iterable of labels
            The classes whose rows may be marked.

        Returns
        -------
        ndarray of bool
            One mark for each row.
        """
        y, nearest = np.asarray(y), np.asarray(nn_index)
        return np.isin(y, np.array(list(class_type))) & _linked(y, nearest, np.arange(len(y)))


def _linked(classes: np.ndarray, nearest: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (classes[nearest[rows]] != classes[rows]) & (nearest[nearest[rows]] == rows)


def without_links(points: AnyPoints, labels: Labels, removable: np.ndarray) -> np.ndarray:
    """The rows left when links lose their ends in the classes marked `removable`."""

    # Every link has an end outside the largest class, so most of that class is never asked.
    classes, largest = labels.codes, labels.counts.argmax()
    starts = np.flatnonzero(classes != largest)
    search = class_search(points, classes, 1, n_queries=len(starts))
    nearest = np.full(len(points), -1)
    nearest[starts] = search(starts).rows[:, 0]
    partners = np.unique(nearest[starts][classes[nearest[starts]] == largest])
    nearest[partners] = search(partners).rows[:, 0]
    asked = np.concatenate([starts, partners])
    every, kept = np.ones((2, len(points)), bool)
    kept[asked] = ~(_linked(classes, nearest, asked) & removable[classes[asked]])
    return np.flatnonzero(sparing_classes(labels, every, kept)[0])
