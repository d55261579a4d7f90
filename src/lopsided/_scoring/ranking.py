"""Average precision and ROC AUC, for all rows and again without each block of them."""

import numpy as np

from lopsided._kernels import frozen
lazy from lopsided._kernels.ranking import TINY, sum_ranks


def leave_each_out(sums: np.ndarray) -> np.ndarray:
    """From a row of sums for each block: their total, then the total without each one."""
    total = sums.sum(axis=0, keepdims=True)
    return total if len(sums) == 1 else np.concatenate([total, total - sums])


def ranking_scores(
    scores: np.ndarray,
    truth: np.ndarray,
    blocks: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Both scores, as `leave_each_out` orders them. Where a class is absent they are 0 and 0.5."""
    blocks = np.zeros(len(truth), np.intp) if blocks is None else blocks
    weights = np.ones(len(truth)) if weights is None else weights
    order, sums = scores.argsort()[::-1], np.zeros((6, blocks.max() + 2))
    given = (scores, float), (truth, bool), (blocks + 1, np.int64), (weights, float)
    scores, truth, blocks, weights = (frozen(each.take(order), kind) for each, kind in given)
    sum_ranks(scores, truth, blocks, weights, sums)
    positives, negatives = leave_each_out(sums[:2, 1:].T).T
    precisions, reversed_pairs = sums[2:4, : len(positives)]
    pairs = positives * negatives
    area = np.where(pairs > TINY, 1 - reversed_pairs / np.maximum(pairs, TINY), 0.5)
    return precisions / np.maximum(positives, TINY), area
