"""Ranks. SciPy has them, but in a package that takes a tenth of a small report to import."""

import numpy as np


def ranks_of(values: np.ndarray) -> np.ndarray:
    """From 1, down each column. Equal values share the mean of their ranks.

    >>> ranks_of(np.array([30, 10, 30, 20])).tolist()
    [3.5, 1.0, 3.5, 2.0]
    """
    columns, length = np.ascontiguousarray(np.atleast_2d(values.T)), len(values)
    offsets = length * np.arange(len(columns))[:, None]
    order = (columns.argsort(axis=1) + offsets).ravel()
    rising = columns.ravel()[order]
    is_first = np.concatenate([[True], rising[1:] != rising[:-1], [True]])
    is_first[::length] = True
    starts = np.flatnonzero(is_first)
    ranks = np.empty(columns.shape)
    ranks.ravel()[order] = np.repeat((starts[1:] + starts[:-1] + 1) / 2, np.diff(starts))
    return (ranks - offsets).T.reshape(values.shape)
