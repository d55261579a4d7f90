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

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    labels : list, optional
        The classes to score, in this order. By default all that occur, sorted.
    pos_label : label, optional
        The class to score when `average` is "binary". By default 1.
    average : {"binary", "micro", "macro", "weighted"} or None, optional
        None gives a value for each class. "micro" pools the counts, "macro" is the mean over
        classes, and "weighted" the mean by class size.
    warn_for : tuple of str, default=("sensitivity", "specificity")
        The rates that warn when they have no rows to count, and are taken as 0.
    sample_weight : array-like of shape (n_samples,), optional
        A weight for each row.

    Returns
    -------
    sensitivity, specificity : float or ndarray of shape (n_classes,)
        Arrays if `average` is None.
    support : ndarray of shape (n_classes,) or None
        Each class's rows; None with an average.

    Examples
    --------
    >>> sensitivity_specificity_support([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0])
    (array([0.75, 0.5 ]), array([0.5 , 0.75]), array([4, 2]))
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

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    labels : list, optional
        The classes to score, in this order. By default all that occur, sorted.
    pos_label : label, optional
        The class to score when `average` is "binary". By default 1.
    average : {"binary", "micro", "macro", "weighted"} or None, default="binary"
        None gives a value for each class. "micro" pools the counts, "macro" is the mean over
        classes, and "weighted" the mean by class size.
    sample_weight : array-like of shape (n_samples,), optional
        A weight for each row.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        From 0 to 1; an array if `average` is None.

    Examples
    --------
    >>> float(sensitivity_score([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0]))
    0.5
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

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    labels : list, optional
        The classes to score, in this order. By default all that occur, sorted.
    pos_label : label, optional
        The class to score when `average` is "binary". By default 1.
    average : {"binary", "micro", "macro", "weighted"} or None, default="binary"
        None gives a value for each class. "micro" pools the counts, "macro" is the mean over
        classes, and "weighted" the mean by class size.
    sample_weight : array-like of shape (n_samples,), optional
        A weight for each row.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        From 0 to 1; an array if `average` is None.

    Examples
    --------
    >>> float(specificity_score([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0]))
    0.75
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

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    labels : list, optional
        The classes to score, in this order. By default all that occur, sorted.
    pos_label : label, optional
        The class to score when `average` is "binary". By default 1.
    average : str or None, default="multiclass"
        "multiclass" is the geometric mean of the classes' sensitivities. Otherwise each class
        scores the root of its sensitivity times its specificity, and those scores are averaged as
        in `sensitivity_score`.
    sample_weight : array-like of shape (n_samples,), optional
        A weight for each row.
    correction : float, default=0.0
        With "multiclass", it stands in for a sensitivity of zero.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        From 0 to 1; an array if `average` is None.

    Examples
    --------
    >>> float(geometric_mean_score([0, 0, 0, 0, 1], [0, 1, 1, 1, 1]))
    0.5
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
