"""Scores that do not let a large class hide the errors on a rare one."""

from lopsided.metrics._index_balanced import make_index_balanced_accuracy
from lopsided.metrics._ordinal import macro_averaged_mean_absolute_error
from lopsided.metrics._rates import (
    geometric_mean_score,
    sensitivity_score,
    sensitivity_specificity_support,
    specificity_score,
)
from lopsided.metrics._report import classification_report_imbalanced

__all__ = [
    "classification_report_imbalanced",
    "geometric_mean_score",
    "macro_averaged_mean_absolute_error",
    "make_index_balanced_accuracy",
    "sensitivity_score",
    "sensitivity_specificity_support",
    "specificity_score",
]
