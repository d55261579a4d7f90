"""The public way to write a sampler that says which rows it wants, and leaves writing to us."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lopsided._data import View
from lopsided._plan import Block, Plan, Take
from lopsided._sampling.pairs import blend_pairs
from lopsided._sampling.sampler import BaseSampler, Task
from lopsided.exceptions import InputError


class Keep(NamedTuple):
    """A part of a plan: input rows, unchanged.

    Attributes
    ----------
    rows : array-like of int
        Their positions, from 0, in the order wanted.

    Examples
    --------
    >>> Keep([0, 2]).rows
    [0, 2]
    """

    rows: ArrayLike


class Repeat(NamedTuple):
    """A part of a plan: extra copies of rows that it also keeps.

    Attributes
    ----------
    rows : array-like of int
        The position of each copy's original.

    Examples
    --------
    >>> Repeat([2, 2]).rows
    [2, 2]
    """

    rows: ArrayLike


class Between(NamedTuple):
    """A part of a plan: new rows on the lines between pairs of input rows.

    A new row has the label of its base row, and the categories of the nearer of the two.

    Attributes
    ----------
    base, neighbor : array-like of int
        The positions of each new row's parents.
    gap : float or array-like of float
        The share of the way from `base` to `neighbor`, from -1 to 1. A negative one leads away.

    Examples
    --------
    >>> Between([0, 0], [1, 2], gap=0.5).neighbor
    [1, 2]
    """

    base: ArrayLike
    neighbor: ArrayLike
    gap: ArrayLike


class PlanningSampler(BaseSampler):
    """Subclass this, set `_sampling_type` as for `BaseSampler`, and write `plan(X, y)`.

    The sampler then takes every container and column type, and has `provenance_`. Attributes named
    `scale`, `metric`, `passthrough`, `one_hot` and `keep_index` act as in our own samplers.

    Parameters
    ----------
    sampling_strategy : str, float, dict, list or callable, default="auto"
        Which classes change, and to what size.

    Attributes
    ----------
    sampling_strategy_, provenance_, n_features_in_, feature_names_in_
        As in `BaseSampler`.

    Examples
    --------
    >>> class Midpoint(PlanningSampler):
    ...     def plan(self, X, y):
    ...         first, second = np.flatnonzero(y == "yes")
    ...         return [Keep(range(len(y))), Between([first], [second], 0.5)]
    >>> Midpoint().fit_resample([[1.0], [2.0], [9.0]], ["yes", "yes", "no"])
    ([[1.0], [2.0], [9.0], [1.5]], ['yes', 'yes', 'no', 'yes'])
    """

    def plan(self, X: Any, y: np.ndarray) -> Iterable[Keep | Repeat | Between]:
        """Say which rows the output has.

        Parameters
        ----------
        X : ndarray or sparse matrix of shape (n_samples, n_coordinates)
            The rows as distances see them: floats without blanks, with categories one-hot.
        y : ndarray of shape (n_samples,)
            Their labels.

        Returns
        -------
        iterable of Keep, Repeat and Between
            The parts of the output, in order.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `plan(X, y)`.")

    def _plan(self, task: Task) -> Plan:
        X = task.view.points().as_matrix()
        if isinstance(X, np.ndarray):  # It may be the caller's own array.
            X = X.view()
            X.flags.writeable = False
        return Plan(*(_block(part, task.view) for part in self.plan(X, task.labels.as_array())))


def _block(part: object, view: View) -> Block:
    if isinstance(part, Keep | Repeat):
        return Take(_positions(part.rows, view), repeats=isinstance(part, Repeat))
    if not isinstance(part, Between):
        raise TypeError(f"A plan is made of Keep, Repeat and Between, not {type(part).__name__}.")
    base, neighbor = _positions(part.base, view), _positions(part.neighbor, view)
    gap = np.asarray(part.gap, float)
    if len(neighbor) != len(base) or gap.shape not in ((), base.shape):
        raise InputError("`Between` needs as many neighbours and gaps as base rows.")
    if not (np.abs(gap) <= 1).all():
        raise InputError("A gap of `Between` must be from -1 to 1.")
    pool, places = np.unique(np.append(base, neighbor), return_inverse=True)
    base, neighbor = places.reshape(2, -1)
    return blend_pairs(view, pool, base, neighbor, np.full(len(base), gap))


def _positions(given: ArrayLike, view: View) -> np.ndarray:
    rows, count = np.asarray(given), view.table.n_rows
    if rows.size and not (
        rows.ndim == 1 and rows.dtype.kind in "iu" and 0 <= rows.min() <= rows.max() < count
    ):
        raise InputError(f"A plan names rows by a list of whole numbers from 0 to {count - 1:,}.")
    return rows.astype(np.int64)
