"""Average precision and ROC AUC, for all rows and again without each bucket of them."""

import numpy as np

_TINY = 1e-9  # Weights that were subtracted may leave this much of nothing.


def leave_each_out(sums: np.ndarray) -> np.ndarray:
    """From a row of sums for each bucket: their total, then the total without each one."""
    total = sums.sum(axis=0, keepdims=True)
    return total if len(sums) == 1 else np.concatenate([total, total - sums])


def ranking_scores(
    scores: np.ndarray,
    truth: np.ndarray,
    blocks: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Both scores, as `leave_each_out` orders them. Where a class is absent they are 0 and 0.5.

    Only the order relative to the positive rows matters, so the other rows need no sorting.
    """
    blocks = np.zeros(len(truth), np.intp) if blocks is None else blocks
    levels, n_blocks = np.unique(-scores[truth]), blocks.max() + 1
    # Even places lie between two positive rows' scores, and odd ones on such a score.
    places = levels.searchsorted(-scores)
    places = 2 * places + (np.append(levels, np.nan)[places] == -scores)
    width = 2 * len(levels) + 1

    def count(chosen: np.ndarray) -> np.ndarray:
        each = None if weights is None else weights[chosen]
        cells = np.bincount(blocks[chosen] * width + places[chosen], each, n_blocks * width)
        return leave_each_out(cells.reshape(n_blocks, width))

    hits, others = count(truth)[:, 1::2], count(~truth)
    alarms = others.cumsum(axis=1)
    positives, negatives = hits.sum(axis=1), alarms[:, -1]
    caught, alarms = hits.cumsum(axis=1), alarms[:, 1::2]
    precision = (hits * caught / np.maximum(caught + alarms, _TINY)).sum(axis=1)
    reversed_pairs = (hits * (alarms - others[:, 1::2] / 2)).sum(axis=1)
    pairs = positives * negatives
    area = np.where(pairs > _TINY, 1 - reversed_pairs / np.maximum(pairs, _TINY), 0.5)
    return precision / np.maximum(positives, _TINY), area
