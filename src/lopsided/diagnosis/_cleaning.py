"""A sampler that drops the rows whose labels the diagnosis doubts."""

import numpy as np

from lopsided._data.dataset import build_dataset
from lopsided._plan import Plan, Take
from lopsided._runtime.typing import SamplingStrategy
from lopsided._sampling.cleaning import sparing_classes
from lopsided._sampling.fields import (
    Indexed,
    Seeded,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.sampler import Task
from lopsided.diagnosis._guards.checks import run_checks
from lopsided.diagnosis._learnt import LabelDoubts, learn_classes
from lopsided.diagnosis._study import Study
from lopsided.under_sampling._selection import targeted
from lopsided.under_sampling.base import BaseCleaningSampler


@constructor
class SuspectRemover(Threaded, Seeded, Indexed, Targeted, BaseCleaningSampler):
    """Remove the rows whose label is probably wrong, by a quick model that never saw them.

    Nothing goes where wrong labels cannot be told from overlap, but for rows that are all but sure.

    Parameters
    ----------
    sampling_strategy : str or list, default="all"
        The classes that may lose rows.
    {random_state}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    sample_indices_ : ndarray of int
        The input rows kept.
    chances_ : ndarray of shape (n_samples,)
        Each input row's chance of a wrong label.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("noise")
    >>> len(SuspectRemover(random_state=0).fit_resample(X, y)[1]) < len(y)
    True
    """

    sampling_strategy: SamplingStrategy = "all"

    _selects_rows = True

    def _plan(self, task: Task) -> Plan:
        dataset = build_dataset(task.view.table, task.labels, random_state=self.random_state)
        study = Study(dataset, scale=True)
        doubts = LabelDoubts.of(
            study, learn_classes(study, run_checks(dataset, study=study), study.is_far)
        )
        self.chances_ = doubts.chances
        kept = ~(doubts.misplaced & targeted(task)[task.labels.codes])
        return Plan(Take(np.flatnonzero(sparing_classes(task.labels, np.ones_like(kept), kept)[0])))
