"""64-bit hashes of rows of floats, to find equal rows without holding them side by side."""

import numpy as np

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def row_hashes(values: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(values), np.uint64)
    for column in values.T:
        # Both zeros, and all NaNs, must have the same bits.
        hashes ^= np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= _MIXER
    return hashes
