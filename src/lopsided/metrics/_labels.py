"""Check true and predicted labels, and turn them into codes without sorting the rows."""

from numbers import Real
from typing import Any

import numpy as np

from lopsided._runtime.typing import VectorLike
from lopsided.exceptions import InputError, ParameterError

# Whole numbers this close together serve as their own codes.
_DENSE_SPAN = 4096
_SAMPLED_ROWS = 64


def encode_pair(
    y_true: VectorLike, y_pred: VectorLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sorted labels, and each row's position among them. Some of the labels may have no row."""
    true, predicted = _column(y_true, "y_true"), _column(y_pred, "y_pred")
    if len(true) != len(predicted):
        raise InputError(f"y_true has {len(true)} rows but y_pred has {len(predicted)}.")
    true_labels, true_codes = _encode(true, "y_true")
    predicted_labels, predicted_codes = _encode(predicted, "y_pred")
    if (true_labels.dtype.kind == "U") != (predicted_labels.dtype.kind == "U"):
        raise InputError("One of y_true and y_pred holds text and the other numbers.")
    if true_labels.dtype == predicted_labels.dtype and np.array_equal(
        true_labels, predicted_labels
    ):
        return true_labels, true_codes, predicted_codes
    labels = np.union1d(true_labels, predicted_labels)
    return (
        labels,
        labels.searchsorted(true_labels)[true_codes],
        labels.searchsorted(predicted_labels)[predicted_codes],
    )


def check_weights(sample_weight: VectorLike | None, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = _column(sample_weight, "sample_weight").astype(np.float64, copy=False)
    if len(weights) != n_rows:
        raise InputError(f"sample_weight has {len(weights)} values for {n_rows} rows.")
    if not (weights.min() >= 0 and 0 < weights.max() < np.inf):
        raise InputError("sample_weight must be finite, not negative, and not all zero.")
    return weights


def _column(values: VectorLike, name: str) -> np.ndarray:
    column = np.asarray(values)
    if column.ndim == 0:
        raise ParameterError(f"{name} must be an array with one value a row, not {values!r}.")
    if column.shape[1:] not in ((), (1,)):
        raise InputError(
            f"{name} has shape {column.shape}; these metrics take one value a row, not several "
            "labels or a probability for each class."
        )
    if not len(column):
        raise InputError(f"{name} is empty.")
    return column.reshape(-1)


def _encode(column: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    kind = column.dtype.kind
    if kind in "OT":
        return _encode_objects(column.tolist(), name)
    if kind == "f":
        _check_whole(column, name)
    if kind in "biuf":
        low, high = int(column.min()), int(column.max())
        if high - low < _DENSE_SPAN and max(-low, high) < 2**53:
            codes = column.astype(np.intp, copy=False)
            labels = np.arange(low, high + 1).astype(column.dtype)
            # Narrow floats cannot tell large neighbouring whole numbers apart.
            if kind != "f" or max(-low, high) <= 2048:
                return labels, codes - low if low else codes
    elif kind != "U":
        raise InputError(f"{name} must hold text or whole numbers, not {column.dtype}.")
    return _encode_by_search(column)


def _encode_by_search(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A sample finds the common labels, so only the rows of the others are sorted."""
    labels = np.unique(column[:: max(1, len(column) // _SAMPLED_ROWS)])
    codes = labels.searchsorted(column)
    missed = np.flatnonzero(labels.take(codes, mode="clip") != column)
    if not len(missed):
        return labels, codes
    complete = np.union1d(labels, column[missed])
    codes = complete.searchsorted(labels).take(codes, mode="clip")
    codes[missed] = complete.searchsorted(column[missed])
    return complete, codes


def _encode_objects(values: list[Any], name: str) -> tuple[np.ndarray, np.ndarray]:
    distinct = set(values)
    if not any(all(isinstance(label, kind) for label in distinct) for kind in (str, Real)):
        raise InputError(f"{name} must be all text or all whole numbers, with no blanks.")
    position = {label: code for code, label in enumerate(sorted(distinct))}
    labels = np.array(list(position))
    if labels.dtype.kind == "f":
        _check_whole(labels, name)
    return labels, np.fromiter(map(position.__getitem__, values), np.intp, len(values))


def _check_whole(column: np.ndarray, name: str) -> None:
    if not np.isfinite(column).all():
        raise InputError(f"{name} holds a blank or infinite value.")
    if (np.rint(column) != column).any():
        raise InputError(f"{name} holds continuous values; pass class labels, not probabilities.")
