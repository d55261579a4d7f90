"""The sums behind average precision and ROC AUC, for all rows and again without each block."""

import numpy as np

from lopsided._kernels import kernel

TINY = 1e-9  # Weights that were subtracted may leave this much of nothing.


@kernel
def sum_ranks(
    scores: np.ndarray, truth: np.ndarray, blocks: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    """The rows come by falling score. Blocks count from 1, as place 0 leaves out no block.

    The six lines of `sums` start at 0. The first two end as each block's positive and negative
    weight, then come the weighted precisions and the pairs in the wrong order; two are room.
    """
    caught, alarms, precisions, reversed_pairs = sums[0], sums[1], sums[2], sums[3]
    hits, ties = sums[4], sums[5]
    all_caught = all_alarms = 0.0
    start = 0
    while start < len(scores):
        stop, all_hits, all_ties = start, 0.0, 0.0
        while stop == start or (stop < len(scores) and scores[stop] == scores[start]):
            hit, block = weights[stop] * truth[stop], blocks[stop]
            all_hits, all_ties = all_hits + hit, all_ties + (weights[stop] - hit)
            caught[block] += hit
            hits[block] += hit
            alarms[block] += weights[stop] - hit
            ties[block] += weights[stop] - hit
            stop += 1
        all_caught, all_alarms = all_caught + all_hits, all_alarms + all_ties
        for at in range(len(hits) if all_hits else 0):
            found = all_hits - hits[at]
            right = all_caught - caught[at]
            wrong = all_alarms - alarms[at]
            precisions[at] += found * right / max(right + wrong, TINY)
            reversed_pairs[at] += found * (wrong - (all_ties - ties[at]) / 2)
        for row in range(start, stop):
            hits[blocks[row]] = ties[blocks[row]] = 0
        start = stop
