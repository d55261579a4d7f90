"""Each column's mean and standard deviation, the same to the last bit however rows are blocked.

Rows are summed in runs of a fixed length, counted from the table's first row. A block sums the runs
that lie within it, and hands over the rows of those that it shares with its neighbours.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lopsided._runtime.libraries import is_sparse


class Moments(NamedTuple):
    """Over the cells that are not NaN; 0 where there is none."""

    mean: np.ndarray
    deviation: np.ndarray
    has_blanks: np.ndarray


class BlockSums(NamedTuple):
    head: np.ndarray
    runs: list[np.ndarray]
    tail: np.ndarray


def moments(numbers: Any) -> Moments:
    if is_sparse(numbers):
        return _sparse_moments(numbers)
    return join_sums([block_sums(numbers, 0)], len(numbers))


def _run_length(width: int) -> int:
    return max(256, 2**16 // max(width, 1))


def block_sums(numbers: np.ndarray, first_row: int) -> BlockSums:
    length = _run_length(numbers.shape[1])
    start = min(-first_row % length, len(numbers))
    stop = len(numbers) - (len(numbers) - start) % length
    runs = [_sum_run(numbers[at : at + length]) for at in range(start, stop, length)]
    return BlockSums(numbers[:start].copy(), runs, numbers[stop:].copy())


def _sum_run(numbers: np.ndarray) -> np.ndarray:
    """Three lines: the count of filled cells, their mean, and their squares about that."""
    # Measuring from a cell of the column makes a constant one's deviation exactly 0.
    anchor, counts = numbers[0], np.full(numbers.shape[1], len(numbers))
    offsets, blank = np.subtract(numbers, anchor, order="C"), None
    total = np.einsum("ij->j", offsets)
    if np.isnan(total).any():
        anchor, blank = np.nan_to_num(np.fmin.reduce(numbers, axis=0)), np.isnan(numbers)
        np.subtract(numbers, anchor, out=offsets)
        offsets[blank] = 0
        total, counts = np.einsum("ij->j", offsets), counts - blank.sum(axis=0)
    middle = total / np.maximum(counts, 1)
    offsets -= middle
    if blank is not None:
        offsets[blank] = 0
    return np.array([counts, anchor + middle, np.einsum("ij,ij->j", offsets, offsets)])


def join_sums(blocks: Iterable[BlockSums], n_rows: int) -> Moments:
    runs, waiting = [], []
    for head, whole, tail in blocks:
        waiting.append(head)
        if sum(map(len, waiting)) == _run_length(head.shape[1]):
            runs.append(_sum_run(np.concatenate(waiting)))
            waiting = []
        runs += whole
        waiting.append(tail)
    if sum(map(len, waiting)):
        runs.append(_sum_run(np.concatenate(waiting)))
    counts, means, squares = np.stack(runs, axis=1)
    filled = counts.sum(axis=0)
    shares = counts / np.maximum(filled, 1)
    anchor = means[counts.argmax(axis=0), np.arange(len(filled))]
    mean = anchor + (shares * (means - anchor)).sum(axis=0)
    variance = (squares / np.maximum(filled, 1) + shares * (means - mean) ** 2).sum(axis=0)
    return Moments(mean, np.sqrt(variance), filled < n_rows)


def _sparse_moments(numbers: Any) -> Moments:
    count, width = numbers.shape
    filled = ~np.isnan(numbers.data)
    columns, values = numbers.indices[filled], numbers.data[filled]
    blanks = np.bincount(numbers.indices[~filled], minlength=width)
    counts = np.maximum(count - blanks, 1)
    mean = np.bincount(columns, values, width) / counts
    zeros = counts - np.bincount(columns, minlength=width)
    squares = np.bincount(columns, (values - mean[columns]) ** 2, width) + zeros * mean**2
    return Moments(mean, np.sqrt(squares / counts), blanks > 0)
