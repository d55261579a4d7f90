"""The plainest possible search, which everything else is held equal to."""

import numpy as np


def squared_distances(a, b=None):
    """Every squared distance between two sets of `Points`, or two matrices."""
    b = a if b is None else b
    if isinstance(a, np.ndarray):
        return np.array([((row - b) ** 2).sum(axis=1) for row in a])
    dense = [each.numbers.toarray() if each.is_sparse else each.numbers for each in (a, b)]
    unequal = (a.codes[:, None] != b.codes[None]).sum(axis=2)
    return squared_distances(*dense) + a.mismatch * unequal


def neighbors(points, k):
    """Each row's k nearest others, by distance and then by row number."""
    squared = squared_distances(points)
    np.fill_diagonal(squared, np.inf)
    return np.argsort(squared, axis=1, kind="stable")[:, :k]
