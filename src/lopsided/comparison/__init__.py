"""Find by experiment which treatment helps, and end in a decision and a model.

The guards first find what would flatter any model. The rows are then split once for all candidates
(`_candidates`). `_screening` has each tried on every fold (`_trials`), and
keeps only their log-odds on unseen rows. All else is arithmetic on those: `_out_of_fold` calibrates
and decides, `_fold_scorer` scores with intervals, and `_selection` chooses, then replays
its choice without each fold to learn what the choosing is worth.
"""

from lopsided._folds.splits import Folds
from lopsided._scoring.groups import GroupScore
from lopsided.comparison._estimator import AutoClassifier
from lopsided.comparison._experiment import compare
from lopsided.comparison.result import (
    Candidate,
    ClassCount,
    Comparison,
    Counts,
    Curves,
    Decision,
    Interval,
    Leak,
    LeftOut,
    Promise,
    Scores,
    SideScore,
    Treatment,
)
from lopsided.model._record import Driver, Effect

__all__ = [
    "AutoClassifier", "Candidate", "ClassCount", "Comparison", "Counts", "Curves", "Decision",
    "Driver", "Effect", "Folds", "GroupScore", "Interval", "Leak", "LeftOut", "Promise", "Scores",
    "SideScore", "Treatment", "compare",
]  # fmt: skip
