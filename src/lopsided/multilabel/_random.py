"""Copying rows of rare labels, and dropping rows of common ones, at random."""

from collections import deque
from typing import Any

import numpy as np

from lopsided._data import View, take_rows
from lopsided._plan import Plan, Take
from lopsided._runtime.parameters import real
from lopsided._sampling.fields import Indexed, Seeded, constructor
from lopsided._sampling.seeds import generator
from lopsided._sampling.strategy import round_down
from lopsided.multilabel._label_sets import LabelSets, MultilabelSampler


@constructor
class MLRandomOverSampler(Indexed, Seeded, MultilabelSampler):
    """ML-ROS: copy a random row of each rare label in turn, until that label is no longer rare.

    A label is rare while its IRLbl is above the input's MeanIR. From Charte, Rivera, del Jesus and
    Herrera, "Addressing imbalance in multilabel classification", 2015.

    Parameters
    ----------
    share : float, default=0.25
        The most rows to add, as a share of the input's.
    {random_state}
    {keep_index}

    Attributes
    ----------
    rare_labels_ : ndarray of int
        The columns of y that were rare.
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> y = [[1, 0], [1, 0], [1, 0], [0, 1]]
    >>> MLRandomOverSampler().fit_resample([[1], [2], [3], [9]], y)[0]
    [[1], [2], [3], [9], [9]]
    """

    _rules = {"share": real(0, 100)}
    _selects_rows = True

    share: float = 0.25

    def _resample(self, view: View, sets: LabelSets) -> tuple[Plan, Any]:
        rng, n_rows = generator(self.random_state), view.table.n_rows
        turns = deque((label, sets.rows_with(label)) for label in sets.rare.tolist())
        counts, most, copies = sets.counts.tolist(), int(sets.counts.max()), list[int]()
        wanted = round_down(self.share * n_rows)
        while turns and len(copies) < wanted:
            label, rows = turns.popleft()
            copies.append(int(rows[int(rng.random_sample() * len(rows))]))
            for each in sets.labels_of(copies[-1]):
                counts[each] += 1
                most = max(most, counts[each])
            if most / counts[label] > sets.mean_ratio:
                turns.append((label, rows))
        plan = Plan(Take(range(n_rows)), Take(np.array(copies, np.int64), repeats=True))
        return plan, take_rows(sets.given, plan.sources)


@constructor
class MLRandomUnderSampler(Indexed, Seeded, MultilabelSampler):
    """ML-RUS: drop a random row of each common label in turn, until that label is not common.

    A label is common while its IRLbl, against the input's commonest label, is below the input's
    MeanIR. No row goes that has a rare label, or that would make a label rare. From Charte, Rivera,
    del Jesus and Herrera, "Addressing imbalance in multilabel classification", 2015.

    Parameters
    ----------
    share : float, default=0.25
        The most rows to drop, as a share of the input's.
    {random_state}
    {keep_index}

    Attributes
    ----------
    rare_labels_ : ndarray of int
        The columns of y that were rare.
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> y = [[1, 0], [1, 0], [1, 0], [0, 1]]
    >>> MLRandomUnderSampler(random_state=0).fit_resample([[1], [2], [3], [9]], y)[0]
    [[1], [2], [9]]
    """

    _rules = {"share": real(0, 1)}
    _selects_rows = True

    share: float = 0.25

    def _resample(self, view: View, sets: LabelSets) -> tuple[Plan, Any]:
        rng, n_rows = generator(self.random_state), view.table.n_rows
        kept = np.ones(n_rows, bool)
        turns = deque(iter(rng.permutation(sets.rows_with(at)).tolist()) for at in sets.common)
        counts, left = sets.counts.tolist(), round_down(self.share * n_rows)
        # Against the shrinking commonest label, the paper's rule could all but erase every one.
        fewest = max(counts) / sets.mean_ratio
        while turns and left:
            rows = turns.popleft()
            for row in rows:
                if not kept[row] or min(counts[at] for at in sets.labels_of(row)) - 1 < fewest:
                    continue
                kept[row], left = False, left - 1
                for each in sets.labels_of(row):
                    counts[each] -= 1
                turns.append(rows)
                break
        plan = Plan(Take(np.flatnonzero(kept)))
        return plan, take_rows(sets.given, plan.sources)
