"""Editing that also clears the surroundings of misjudged rare rows."""

import numpy as np
from sklearn.base import BaseEstimator, clone

from lopsided._plan import Plan, Take
from lopsided._runtime.parameters import has_methods, optional, real
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling.fields import (
    Searching,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import BaseSampler, Task
from lopsided._sampling.votes import majority_vote
from lopsided.under_sampling._edited import EditedNearestNeighbours, Editor
from lopsided.under_sampling._selection import targeted
from lopsided.under_sampling.base import BaseCleaningSampler


@constructor
class NeighbourhoodCleaningRule(Threaded, Searching, Targeted, BaseCleaningSampler):
    """Remove outvoted rows, and the neighbours that outvote a row of the rarest class.

    No row votes for itself. From Laurikkala, "Improving identification of difficult small classes
    by balancing class distribution", 2001.

    Parameters
    ----------
    {clean_strategy}
    n_neighbors : int or estimator, default=3
        How many neighbours vote on a row.
    edited_nearest_neighbours : sampler, optional
        Finds the outvoted rows. By default, editing by majority vote with `n_neighbors`.
    threshold_cleaning : float, default=0.5
        Neighbours go only from classes larger than this multiple of the rarest.
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    classes_to_clean_ : list
        The classes that pass that threshold.
    edited_nearest_neighbours_ : sampler
        The one that found the outvoted rows.
    nn_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [20], [21], [22], [23]], [0, 0, 0, 0, 0, 1, 0, 0]
    >>> NeighbourhoodCleaningRule().fit_resample(X, y)
    ([[0], [1], [2], [3], [21]], [0, 0, 0, 0, 1])
    """

    _rules = {
        "edited_nearest_neighbours": optional(has_methods("fit_resample")),
        "n_neighbors": NEIGHBORS,
        "threshold_cleaning": real(0, above=True),
    }
    _selects_rows = True

    edited_nearest_neighbours: BaseEstimator | None = None
    n_neighbors: NeighborsLike = 3
    threshold_cleaning: float = 0.5

    def _plan(self, task: Task) -> Plan:
        # A classifier's count is of voters, so it does not include the row itself.
        finder = Finder(self.n_neighbors, counts_itself=not hasattr(self.n_neighbors, "predict"))
        labels, editor, self.nn_ = task.labels, Editor(task, finder), finder.estimator
        cleanable = targeted(task) & (labels.counts > labels.counts.min() * self.threshold_cleaning)
        self.classes_to_clean_ = labels.classes[cleanable].tolist()
        if self.edited_nearest_neighbours is None:
            editor.neighbors(np.arange(len(labels)))  # One search serves both steps.
        near = editor.neighbors(labels.rows(labels.rarest))
        misleading = near[majority_vote(labels, near) != labels.rarest].ravel()
        misleading = misleading[cleanable[labels.codes[misleading]]]
        editor.remove(np.append(self._outvoted(task, editor, finder.k), misleading))
        return Plan(Take(np.flatnonzero(editor.kept)))

    def _outvoted(self, task: Task, editor: Editor, k: int) -> np.ndarray:
        table, labels = task.view.table, task.labels
        if self.edited_nearest_neighbours is None:
            sampler = EditedNearestNeighbours(
                sampling_strategy=self.sampling_strategy, n_neighbors=k, kind_sel="mode"
            )
            outvoted = editor.outvoted(targeted(task), k, "mode")
            sampler.sample_indices_ = np.delete(np.arange(len(labels)), outvoted)
        elif isinstance(sampler := clone(self.edited_nearest_neighbours), BaseSampler):
            sampler._fit_plan(table, labels, task.view)
        else:
            sampler.fit_resample(table.data, labels.as_array())
        self.edited_nearest_neighbours_ = sampler
        return np.delete(np.arange(len(labels)), sampler.sample_indices_)
