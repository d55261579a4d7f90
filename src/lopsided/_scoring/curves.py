"""Probabilities against outcomes, in a few bins."""

import numpy as np

_BINS = 10


def calibration_bins(
    given: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> tuple[tuple[float, float, int], ...]:
    """Bins that each expect the same number of positive rows, so that none is mere noise."""
    order = np.argsort(-given, kind="stable")
    falling, truth, weights = given[order], truth[order], weights[order]
    count = int(np.clip(truth.sum() // 5, 2, _BINS))
    expected = (falling * weights).cumsum()
    last = expected.searchsorted(np.linspace(0, expected[-1], count + 1)[1:-1])
    starts = np.unique([0, *count_flagged(falling, falling[last]), len(falling)])[:-1]
    sizes = np.add.reduceat(weights, starts)
    promised, seen = (np.add.reduceat(x * weights, starts) / sizes for x in (falling, truth))
    return tuple(zip(promised.tolist(), seen.tolist(), map(round, sizes.tolist()), strict=True))[
        ::-1
    ]


def count_flagged(falling: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return (-falling).searchsorted(-thresholds, "right")
