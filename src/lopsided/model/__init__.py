"""A classifier on raw columns, and the file that holds it.

A row passes through four steps. `cells` reads its columns as they were typed in training.
`encoding` turns them into numbers. Each of the `members`, a learner fitted after a treatment,
gives log-odds, and `calibration` joins these into probabilities. `rule` then decides.

Learners are fitted by scikit-learn and LightGBM, but kept as plain arrays (`predictors`), so a
saved model depends on neither library's formats.
"""

from lopsided.model._cells import InputColumn
from lopsided.model._classifier import TableClassifier, load_model
from lopsided.model._drift import DriftWarning

__all__ = ["DriftWarning", "InputColumn", "TableClassifier", "load_model"]
