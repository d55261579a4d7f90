"""A classifier on raw columns, and the file that holds it.

A row passes through four steps. The schema reads its cells as they were read in training.
`_encoding` turns them into numbers. Each of the `_members`, a learner fitted after a treatment,
gives log-odds, and `_calibration` joins these into probabilities. `_rule` then decides.

Built-in `_learners` are kept as plain arrays (`_predictors`), so a saved model depends on no other
library's format.
"""

lazy from lopsided.model._classifier import InputColumn, TableClassifier, load_model
lazy from lopsided.model._drift import DriftWarning
lazy from lopsided.model._explanation import Explanation
lazy from lopsided.model._learners.own import RawColumns

__all__ = [
    "DriftWarning",
    "Explanation",
    "InputColumn",
    "RawColumns",
    "TableClassifier",
    "load_model",
]
