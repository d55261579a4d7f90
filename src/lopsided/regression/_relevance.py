"""How much each value of a target matters, from 0 to 1."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lopsided._data import Kind, as_column, as_table
from lopsided._data.containers import is_frame
from lopsided._runtime.parameters import CALLABLE, check_parameters, either, instance_of, one_of
from lopsided._runtime.typing import VectorLike
from lopsided.exceptions import InputError, ParameterError

type Relevance = str | Mapping[float, float] | Callable[[np.ndarray], ArrayLike]

RELEVANCE = either(one_of("auto", "high", "low"), instance_of(Mapping), CALLABLE)
_WHISKER = 1.5  # Interquartile ranges beyond the box.


def read_numbers(y: Any) -> np.ndarray:
    shape = getattr(y, "shape", None) or np.shape(y)
    if not shape or shape[1:] not in ((), (1,)):
        raise InputError(f"y must hold one number for each row, but its shape is {shape}.")
    column = as_table(y).columns[0] if is_frame(y) or shape[1:] else as_column(y)
    if column.kind is not Kind.NUMERIC:
        raise InputError(f"y must hold numbers, but it is {column.kind}.")
    values = column.values().as_floats()
    if faults := np.count_nonzero(~np.isfinite(values)):
        raise InputError(f"y is blank or infinite in {faults:,} row(s). Drop or fill them.")
    return values


def relevance_of(y: VectorLike, relevance: Relevance = "auto") -> np.ndarray:
    """How much each value of a target matters, from 0 to 1.

    It runs smoothly between control points, and is level at each. From Ribeiro, "Utility-based
    regression", 2011.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The numbers.
    relevance : {"auto", "high", "low"}, dict or callable, default="auto"
        With "auto", it is 0 at the median, and 1 from the end of each whisker of the box plot that
        has values beyond it. "high" and "low" look at one side. A dict gives control points, as
        {value: relevance}. A function maps an array of values to their relevance.

    Returns
    -------
    ndarray of shape (n_samples,)
        The relevance of each value.

    Examples
    --------
    >>> relevance_of([0, 5, 10, 20], {0: 0, 10: 1}).tolist()
    [0.0, 0.5, 1.0, 1.0]
    """
    check_parameters("relevance_of", locals(), {"relevance": RELEVANCE})
    values = read_numbers(y)
    if callable(relevance):
        found = np.asarray(relevance(values.copy()), float)
    else:
        found = _smooth(
            values, _box_plot(values, relevance) if isinstance(relevance, str) else relevance
        )
    if found.shape != values.shape or not ((found >= 0) & (found <= 1)).all():
        raise ParameterError("`relevance` must give a number from 0 to 1 for each value of y.")
    return found


def _box_plot(values: np.ndarray, side: str) -> dict[float, float]:
    """The box ends at Tukey's hinges, the medians of the two halves."""
    ordered, half = np.sort(values), (len(values) + 1) // 2
    low, middle, high = (np.median(each) for each in (ordered[:half], ordered, ordered[-half:]))
    reach = _WHISKER * (high - low)
    inside = ordered[(ordered >= low - reach) & (ordered <= high + reach)]
    points = {float(middle): 0.0}
    # Where most values are one, such as claims of 0, the whisker has no length.
    if side != "high" and ordered[0] < inside[0]:
        points[inside[0] if inside[0] < middle else ordered[ordered < middle][-1]] = 1.0
    if side != "low" and ordered[-1] > inside[-1]:
        points[inside[-1] if inside[-1] > middle else ordered[ordered > middle][0]] = 1.0
    return points


def _smooth(values: np.ndarray, points: Mapping[float, float]) -> np.ndarray:
    """Cubic Hermite interpolation with slopes of 0."""
    if not points:
        raise ParameterError("`relevance` needs at least one control point.")
    places, heights = np.array(sorted(points.items()), float).T
    position = np.interp(values, places, np.arange(len(places)))
    before = position.astype(np.int64)
    after, part = np.minimum(before + 1, len(places) - 1), position - before
    return heights[before] + (heights[after] - heights[before]) * part**2 * (3 - 2 * part)
