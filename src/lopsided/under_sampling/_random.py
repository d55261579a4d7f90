"""Under-sampling at random."""

import numpy as np

from lopsided._data import Table
from lopsided._plan import Plan
from lopsided._runtime.parameters import BOOLEAN
from lopsided._sampling.fields import (
    Indexed,
    Seeded,
    Targeted,
    constructor,
)
from lopsided._sampling.sampler import Task, warn
from lopsided._sampling.seeds import generator
from lopsided.exceptions import ParameterError
from lopsided.under_sampling._selection import class_by_class, targeted
from lopsided.under_sampling.base import BaseUnderSampler


@constructor
class RandomUnderSampler(Indexed, Seeded, Targeted, BaseUnderSampler):
    """Keep rows of the common classes at random.

    With `fit_resample(X, y, groups=...)`, each subject is kept or dropped whole, to the nearest
    count. One with a row of a class that is not to shrink is always kept.

    Parameters
    ----------
    {under_strategy}
    replacement : bool, default=False
        Whether a row may be drawn more than once.
    {random_state}
    {keep_index}

    Attributes
    ----------
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> RandomUnderSampler(random_state=0).fit_resample([[1], [2], [3], [9]], [0, 0, 0, 1])
    ([[3], [9]], [0, 1])
    """

    _rules = {"replacement": BOOLEAN}
    _selects_rows = _takes_blocks = _takes_groups = True

    replacement: bool = False

    def _plan(self, task: Task) -> Plan:
        rng = generator(self.random_state)
        if task.groups is not None:
            if self.replacement:
                raise ParameterError("`groups` are kept or dropped whole, without `replacement`.")
            kept = _whole_groups(task, task.groups, rng)[task.groups]
            return class_by_class(task, lambda _, rows: rows[kept[rows]])

        def choose(code: int, rows: np.ndarray) -> np.ndarray:
            count = task.targets[code]
            if self.replacement:
                return rows[rng.randint(0, len(rows), count)]
            return rng.permutation(rows)[:count].copy()

        return class_by_class(task, choose)

    def _keeps_index(self, table: Table) -> bool:
        # So does imbalanced-learn's, alone among its samplers, and programs rely on it.
        return self.keep_index or table.names is not None


def _whole_groups(task: Task, groups: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Whether each group stays. A group is drawn, or not, with the rarest class that it holds."""
    labels, count = task.labels, int(groups.max()) + 1
    kept = np.bincount(groups[~targeted(task)[labels.codes]], minlength=count) > 0
    decided = kept.copy()
    for code in (each for each in labels.rarest_first.tolist() if each in task.targets):
        sizes, wanted = np.bincount(groups[labels.rows(code)], minlength=count), task.targets[code]
        drawn, have = rng.permutation(np.flatnonzero((sizes > 0) & ~decided)), sizes[kept].sum()
        if have > wanted:
            warn(
                f"Subjects that must stay hold {have:,} rows of class {labels.label(code)!r}, "
                f"more than the {wanted:,} asked for."
            )
        totals = have + np.append(0, sizes[drawn].cumsum())
        taken = max(int(np.abs(totals - wanted).argmin()), int(have == 0 < wanted))
        kept[drawn[:taken]], decided[drawn] = True, True
    return kept
