"""Sensitivity, specificity and their geometric mean."""

import warnings
from collections.abc import Collection
from numbers import Real

import numpy as np

from lopsided._runtime.parameters import check_parameters, instance_of, one_of, optional, real
from lopsided._runtime.typing import Label, VectorLike
from lopsided.exceptions import InputError
from lopsided.metrics._confusion import Confusion, Score, count_confusion

_AVERAGES = ("binary", "micro", "macro", "weighted")
_RULES = {
    "average": optional(one_of(*_AVERAGES)),
    "pos_label": optional(instance_of(str, Real, np.bool_)),
    "warn_for": instance_of(tuple, list, set, np.ndarray),
}
_GEOMETRIC_RULES = _RULES | {
    "average": optional(one_of(*_AVERAGES, "multiclass")),
    "correction": real(0),
}


def sensitivity_specificity_support(
    y_true: VectorLike,
    y_pred: VectorLike,
    *,
    labels: VectorLike | None = None,
    pos_label: Label = None,
    average: str | None = None,
    warn_for: Collection[str] = ("sensitivity", "specificity"),
    sample_weight: VectorLike | None = None,
) -> tuple[Score, Score, np.ndarray | int | None]:
    """Each class's sensitivity, specificity and number of rows.

    >>> sensitivity_specificity_support([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0])
    (array([0.75, 0.5 ]), array([0.5 , 0.75]), array([4, 2]))

    Parameters
    ----------
    y_true, y_pred : one label for each row
    labels : list, optional
        The classes to score, in this order. By default all that occur, sorted.
    pos_label : label, optional
        The class to score when `average` is "binary". By default 1.
    average : None, "binary", "micro", "macro" or "weighted"
        None gives a value for each class. "micro" pools the counts, "macro" is the mean over
        classes, and "weighted" the mean by class size. With an average, the support is None.
    warn_for : tuple of str
        The rates that warn when they have no rows to count, and are taken as 0.
    sample_weight : one weight for each row, optional
    """
    check_parameters("sensitivity_specificity_support", locals(), _RULES)
    counts = _scored(count_confusion(y_true, y_pred, sample_weight), labels, pos_label, average)
    if counts is None:
        return 0.0, 0.0, 0
    sensitivity = counts.sensitivity("warn" if "sensitivity" in warn_for else 0)
    specificity = counts.specificity("warn" if "specificity" in warn_for else 0)
    return (
        _averaged(sensitivity, counts, average),
        _averaged(specificity, counts, average),
        counts.support if average is None else None,
    )


def sensitivity_score(
    y_true: VectorLike,
    y_pred: VectorLike,
    *,
    labels: VectorLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: VectorLike | None = None,
) -> Score:
    """The share of a class's rows that are predicted as that class (its recall).

    >>> float(sensitivity_score([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0]))
    0.5

    The parameters are those of `sensitivity_specificity_support`.
    """
    check_parameters("sensitivity_score", locals(), _RULES)
    counts = _scored(count_confusion(y_true, y_pred, sample_weight), labels, pos_label, average)
    return 0.0 if counts is None else _averaged(counts.sensitivity(), counts, average)


def specificity_score(
    y_true: VectorLike,
    y_pred: VectorLike,
    *,
    labels: VectorLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: VectorLike | None = None,
) -> Score:
    """The share of the rows outside a class that are not predicted as that class.

    >>> float(specificity_score([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0]))
    0.75

    The parameters are those of `sensitivity_specificity_support`.
    """
    check_parameters("specificity_score", locals(), _RULES)
    counts = _scored(count_confusion(y_true, y_pred, sample_weight), labels, pos_label, average)
    return 0.0 if counts is None else _averaged(counts.specificity(), counts, average)


def geometric_mean_score(
    y_true: VectorLike,
    y_pred: VectorLike,
    *,
    labels: VectorLike | None = None,
    pos_label: Label = None,
    average: str | None = "multiclass",
    sample_weight: VectorLike | None = None,
    correction: float = 0.0,
) -> Score:
    """The G-mean, which is high only if every class is recognised.

    >>> float(geometric_mean_score([0, 0, 0, 0, 1], [0, 1, 1, 1, 1]))
    0.5

    With `average="multiclass"` it is the geometric mean of the classes' sensitivities, where
    `correction` stands in for a sensitivity of zero. Otherwise each class scores the root of its
    sensitivity times its specificity, and those scores are averaged as in
    `sensitivity_specificity_support`.
    """
    check_parameters("geometric_mean_score", locals(), _GEOMETRIC_RULES)
    every_class = count_confusion(y_true, y_pred, sample_weight)
    if average == "multiclass":
        recall = every_class.select(labels).sensitivity(name="Recall")
        recall[recall == 0] = correction
        # Logarithms keep a product over many classes from underflowing.
        return np.exp(np.log(recall).mean()) if recall.all() else np.float64(0)
    counts = _scored(every_class, labels, pos_label, average)
    if counts is None:
        return np.float64(0)
    return _averaged(np.sqrt(counts.sensitivity(0) * counts.specificity()), counts, average)


def _scored(
    counts: Confusion, labels: VectorLike | None, pos_label: Label, average: str | None
) -> Confusion | None:
    """The counts that `average` is taken over; None if the only label is not the positive one."""
    if average == "binary":
        if len(counts.labels) > 2:
            raise InputError(
                f"average='binary' needs two classes, and there are {len(counts.labels)}. "
                "Choose None, 'micro', 'macro' or 'weighted'."
            )
        # Not in the signatures: a scorer refuses two classes that lack the default it finds there.
        pos_label = 1 if pos_label is None else pos_label
        if pos_label in counts.labels:
            return counts.select([pos_label])
        if len(counts.labels) == 1:
            return None
        raise InputError(f"pos_label={pos_label!r} is not one of the labels, {counts.labels}.")
    if pos_label not in (None, 1):
        warnings.warn(
            f"pos_label={pos_label!r} has no effect with average={average!r}: "
            "use labels=[pos_label] to specify a single class.",
            UserWarning,
            stacklevel=3,
        )
    chosen = counts.select(labels)
    return chosen.pooled() if average == "micro" else chosen


def _averaged(scores: np.ndarray, counts: Confusion, average: str | None) -> Score:
    if average is None:
        return scores
    return counts.mean_by_support(scores) if average == "weighted" else scores.mean()
