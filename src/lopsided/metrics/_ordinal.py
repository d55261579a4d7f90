"""An error for classes that have an order (Baccianella, Esuli and Sebastiani, 2009)."""

import numpy as np

from lopsided._runtime.typing import VectorLike
from lopsided.exceptions import InputError
from lopsided.metrics._labels import check_weights, encode_pair


def macro_averaged_mean_absolute_error(
    y_true: VectorLike, y_pred: VectorLike, *, sample_weight: VectorLike | None = None
) -> np.float64:
    """The mean absolute error within each true class, averaged over the classes.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels, which are ordered numbers.
    sample_weight : array-like of shape (n_samples,), optional
        A weight for each row.

    Returns
    -------
    float
        0 if every row is right.

    Examples
    --------
    >>> float(macro_averaged_mean_absolute_error([1, 1, 1, 3], [1, 1, 1, 1]))
    1.0
    """
    labels, true, predicted = encode_pair(y_true, y_pred)
    if labels.dtype.kind == "U":
        raise InputError("An absolute error needs labels that are numbers, and these are text.")
    weights = check_weights(sample_weight, len(true))
    ranks = labels.astype(np.float64)
    errors = np.abs(ranks[true] - ranks[predicted])
    support = np.bincount(true, weights)
    totals = np.bincount(true, errors if weights is None else errors * weights)
    return (totals[support > 0] / support[support > 0]).mean()
