"""64-bit hashes of rows of floats, to find equal rows without holding them side by side."""

from collections.abc import Iterable

import numpy as np

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def row_hashes(values: np.ndarray, order: Iterable[int] | None = None) -> np.ndarray:
    """`order` is that in which the columns are taken."""
    hashes = np.zeros(len(values), np.uint64)
    for column in values.T if order is None else (values[:, at] for at in order):
        # Both zeros, and all NaNs, must have the same bits.
        hashes ^= np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= _MIXER
    return hashes


def column_order(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The columns sorted by their content, so that their order in a file moves no random draw.

    Classes count equally, which parts most flags that are set equally often.
    """
    weights = 1 / np.bincount(codes)[codes]
    return np.argsort([np.nansum(np.abs(column) * weights) for column in values.T], stable=True)
