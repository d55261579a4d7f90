"""Under-sampling at random."""

import numpy as np

from lopsided._data import Table
from lopsided._plan import Plan
from lopsided._runtime.parameters import BOOLEAN
from lopsided._sampling.fields import Indexed, Seeded, constructor
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator
from lopsided.under_sampling._selection import class_by_class
from lopsided.under_sampling.base import BaseUnderSampler


@constructor
class RandomUnderSampler(Indexed, Seeded, BaseUnderSampler):
    """Keep rows of the common classes at random.

    >>> RandomUnderSampler(random_state=0).fit_resample([[1], [2], [3], [9]], [0, 0, 0, 1])
    ([[3], [9]], [0, 1])

    Parameters
    ----------
    sampling_strategy, random_state, keep_index
        As for every sampler.
    replacement : bool
        Whether a row may be drawn more than once.

    Attributes
    ----------
    sample_indices_ : the input rows kept
    """

    _rules = {"replacement": BOOLEAN}
    _selects_rows = _takes_blocks = True

    replacement: bool = False

    def _plan(self, task: Task) -> Plan:
        rng = generator(self.random_state)

        def choose(code: int, rows: np.ndarray) -> np.ndarray:
            count = task.targets[code]
            if self.replacement:
                return rows[rng.randint(0, len(rows), count)]
            return rng.permutation(rows)[:count].copy()

        return class_by_class(task, choose)

    def _keeps_index(self, table: Table) -> bool:
        # So does imbalanced-learn's, alone among its samplers, and programs rely on it.
        return self.keep_index or table.names is not None
