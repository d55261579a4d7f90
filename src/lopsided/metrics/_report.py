"""A table of every rate for every class."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lopsided._runtime.parameters import BOOLEAN, check_parameters, one_of, whole
from lopsided._runtime.typing import VectorLike
from lopsided.exceptions import InputError, ParameterError
from lopsided.metrics._confusion import count_confusion
from lopsided.metrics._index_balanced import ALPHA, weigh_by_dominance

_RULES = {
    "digits": whole(0),
    "alpha": ALPHA,
    "output_dict": BOOLEAN,
    "zero_division": one_of("warn", 0, 1),
}
_SUMMARY = "avg / total"


def classification_report_imbalanced(
    y_true: VectorLike,
    y_pred: VectorLike,
    *,
    labels: VectorLike | None = None,
    target_names: Sequence[str] | np.ndarray | None = None,
    sample_weight: VectorLike | None = None,
    digits: int = 2,
    alpha: float = 0.1,
    output_dict: bool = False,
    zero_division: str | int = "warn",
) -> str | dict[str, Any]:
    """Precision, recall, specificity, F1, G-mean, index of balanced accuracy and support.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    labels, target_names : list, optional
        The classes to show, and the names to show them under.
    sample_weight : array-like of shape (n_samples,), optional
        A weight for each row.
    digits : int, default=2
        Decimal places in the text.
    alpha : float, default=0.1
        The weight of dominance in the index of balanced accuracy.
    output_dict : bool, default=False
        Return the unrounded numbers in a dict.
    zero_division : {"warn", 0, 1}, default="warn"
        The precision, recall or F1 of a class with no rows to count. "warn" gives 0.

    Returns
    -------
    str or dict
        The figures of each class, and their means by class size.

    Examples
    --------
    >>> report = classification_report_imbalanced([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0])
    >>> print(report)  # doctest: +NORMALIZE_WHITESPACE
                       pre       rec       spe        f1       geo       iba       sup
              0       0.75      0.75      0.50      0.75      0.61      0.38         4
              1       0.50      0.50      0.75      0.50      0.61      0.37         2
    avg / total       0.67      0.67      0.58      0.67      0.61      0.38         6
    """
    check_parameters("classification_report_imbalanced", locals(), _RULES)
    counts = count_confusion(y_true, y_pred, sample_weight).select(labels)
    names = _class_names(counts.labels, target_names)
    sensitivity = counts.sensitivity(0)
    specificity = counts.specificity("warn" if zero_division == "warn" else 0)
    geometric = np.sqrt(sensitivity * specificity)
    rates = {
        "pre": counts.precision(zero_division),
        "rec": counts.sensitivity(zero_division, name="Recall"),
        "spe": specificity,
        "f1": counts.f1(zero_division),
        "geo": geometric,
        "iba": weigh_by_dominance(geometric**2, sensitivity, specificity, alpha),
    }
    columns = rates | {"sup": counts.support}
    rows = [
        (name, {heading: column[index] for heading, column in columns.items()})
        for index, name in enumerate(names)
    ]
    means = {heading: counts.mean_by_support(column) for heading, column in rates.items()}
    total = counts.support.sum()
    if output_dict:
        averages = {f"avg_{heading}": mean for heading, mean in means.items()}
        return {**dict(rows), **averages, "total_support": total}
    return _as_text(rows, means | {"sup": total}, digits)


def _class_names(
    labels: list[object], target_names: Sequence[str] | np.ndarray | None
) -> list[str]:
    if target_names is None:
        return [str(label) for label in labels]
    if np.ndim(target_names) != 1:
        raise ParameterError(f"`target_names` must be a list, not {target_names!r}.")
    if len(target_names) != len(labels):
        mismatch = f"There are {len(target_names)} target_names for the labels {labels}."
        if len(target_names) < len(labels):
            raise InputError(mismatch)
        warnings.warn(f"{mismatch} Pass `labels` to pair them up.", UserWarning, stacklevel=3)
    return list(target_names)[: len(labels)]


def _as_text(
    rows: list[tuple[str, dict[str, float]]], summary: Mapping[str, float], digits: int
) -> str:
    width = max(digits, len(_SUMMARY), *(len(str(name)) for name, _ in rows))

    def line(name: str, cells: list[str]) -> str:
        return f"{name!s:>{width}}  " + " ".join(f"{cell:>9}" for cell in cells) + "\n"

    def cells(row: Mapping[str, float]) -> list[str]:
        return [str(value) if key == "sup" else f"{value:.{digits}f}" for key, value in row.items()]

    classes = "".join(line(name, cells(row)) for name, row in rows)
    return "\n".join([line("", list(summary)), classes, line(_SUMMARY, cells(summary))])
