"""Score the test rows of some folds, allowing for the luck of training."""

import numpy as np

from lopsided._folds.recency import effective_rows
from lopsided._folds.splits import Split
from lopsided._scoring.scorer import Judged, Scorer
from lopsided.comparison._goal import Goal


class FoldScorer(Scorer):
    """Its arguments follow `rows`: the test rows of `folds`, one fold after another."""

    def __init__(self, split: Split, folds: tuple[int, ...], codes: np.ndarray, goal: Goal) -> None:
        self.rows = rows = split.rows_of(folds)
        judged = Judged(
            codes[rows],
            goal.weights[rows],
            goal.costs[rows, codes[rows]] if goal.priced else None,
            split.groups[rows],
            split.blocks[rows],
            goal.positive,
            len(goal.stated),
        )
        tested = len(rows) / float(np.mean([len(split.folds[n].train) for n in folds]))
        luck = tested / len(folds)
        if split.effective_rows:
            # The final model rests on the last few rows, so its luck is its own and no fold's.
            luck = effective_rows(judged.weights) / split.effective_rows
        # Nadeau and Bengio's correction, as the folds' models share most of their training rows.
        super().__init__(judged, luck=luck, paired_luck=tested)
