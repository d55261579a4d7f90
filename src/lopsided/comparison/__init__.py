"""Find by experiment which treatment helps, and end in a decision and a model.

`problem` and `goal` read the input. `units` and `folds` split it once for all candidates, which
`field` lists. `race` tries each quickly, then the promising ones in full (`trials`), and keeps only
their log-odds on unseen rows. All else is arithmetic on those: `evidence` calibrates and decides,
`judge` scores with `jackknife` intervals, and `selection` chooses, then replays its choice without
each fold to learn what the choosing is worth.
"""

from lopsided.comparison._experiment import compare
from lopsided.comparison.result import (
    Candidate,
    ClassCount,
    Comparison,
    Curves,
    Decision,
    Folds,
    Interval,
    Leak,
    LeftOut,
    Promise,
    Scores,
    Treatment,
)

__all__ = [
    "Candidate", "ClassCount", "Comparison", "Curves", "Decision", "Folds", "Interval", "Leak",
    "LeftOut", "Promise", "Scores", "Treatment", "compare",
]  # fmt: skip
