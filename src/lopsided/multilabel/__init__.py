"""Resampling where a row can have several labels, given as columns of 0 and 1."""

from lopsided.multilabel._label_sets import imbalance_ratio_per_label, mean_imbalance_ratio
from lopsided.multilabel._random import MLRandomOverSampler, MLRandomUnderSampler
from lopsided.multilabel._smote import MLSMOTE

__all__ = [
    "MLSMOTE",
    "MLRandomOverSampler",
    "MLRandomUnderSampler",
    "imbalance_ratio_per_label",
    "mean_imbalance_ratio",
]
