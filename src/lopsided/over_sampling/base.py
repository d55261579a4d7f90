"""The base class of over-samplers."""

from collections.abc import Iterable

import numpy as np

from lopsided._data import BlockedTable
from lopsided._plan import Block, LazyBlock, Plan, Take
from lopsided._sampling.sampler import BaseSampler, Task

__all__ = ["BaseOverSampler"]


class BaseOverSampler(BaseSampler):
    """The base class of samplers that add rows.

    Subclass it as you would `lopsided.base.BaseSampler`.

    Parameters
    ----------
    sampling_strategy : str, float, dict, list or callable, default="auto"
        Which classes change, and to what size.

    Attributes
    ----------
    sampling_strategy_ : dict
        For each class chosen, the rows to add.

    Examples
    --------
    >>> from lopsided.over_sampling import SMOTE
    >>> isinstance(SMOTE(), BaseOverSampler)
    True
    """

    _sampling_type = "over-sampling"

    def _plan(self, task: Task) -> Plan:
        wanted = {code: count for code, count in task.targets.items() if count}
        if isinstance(task.view.table, BlockedTable):
            task.view.table.check_holds(int(task.labels.counts[list(wanted)].sum()))
            task.view.table.hold(np.flatnonzero(np.isin(task.labels.codes, list(wanted))))
        added = self._add(task._replace(targets=wanted))
        return Plan(Take(range(len(task.labels))), *added)

    def _add(self, task: Task) -> Iterable[Block | LazyBlock]:
        raise NotImplementedError(f"{type(self).__name__} must define `_fit_resample(X, y)`.")
