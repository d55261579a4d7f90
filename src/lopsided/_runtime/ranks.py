"""Ranks. SciPy has them, but in a package that takes a tenth of a small report to import."""

import numpy as np


def ranks_of(values: np.ndarray) -> np.ndarray:
    """From 1, down each column. Equal values share the mean of their ranks.

    >>> ranks_of(np.array([30, 10, 30, 20])).tolist()
    [3.5, 1.0, 3.5, 2.0]
    """
    ranks = np.empty(values.shape)
    for column, out in zip(np.atleast_2d(values.T), np.atleast_2d(ranks.T), strict=True):
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        out[:] = (counts.cumsum() - (counts - 1) / 2)[places]
    return ranks
