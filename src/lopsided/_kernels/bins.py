"""Cells as the numbers of their bins, and what every grower of trees does with those."""

import numpy as np

from lopsided._kernels import inlined, kernel
from lopsided._kernels.simd import SIMD_WIDTH, at_most, constant, load, lowest_bit

MOST_BINS = SIMD_WIDTH**2
_BLOCK_ROWS = 128


@kernel
def find_bins(matrix: np.ndarray, edges: np.ndarray, coarse: np.ndarray, bins: np.ndarray) -> None:
    """`bins` has a line for each column. A cell's bin is the count of its column's edges below it.

    A line of `edges` ends in infinity, and `coarse` has the last of each sixteen.
    """
    for start in range(0, len(matrix), _BLOCK_ROWS):
        block = matrix[start : start + _BLOCK_ROWS]
        for column in range(matrix.shape[1]):
            line, ends = bins[column, start : start + len(block)], load(coarse, column * SIMD_WIDTH)
            for row in range(len(block)):
                cell = constant(block[row, column])
                first = SIMD_WIDTH * lowest_bit(at_most(cell, ends) | 1 << SIMD_WIDTH - 1)
                line[row] = first + lowest_bit(
                    at_most(cell, load(edges, column * MOST_BINS + first))
                )


@inlined
def draw(state: np.ndarray, count: int) -> int:
    """A whole number below `count`, by Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def draw_next(state: np.ndarray, columns: np.ndarray, place: int) -> int:
    """One step of a shuffle, so that no column is drawn twice."""
    other = place + draw(state, len(columns) - place)
    columns[place], columns[other] = columns[other], columns[place]
    return int(columns[place])


@inlined
def partition(cells: np.ndarray, last_left: int, rows: np.ndarray, spare: np.ndarray) -> int:
    """Move the rows that go left to the front, in their order, and count them."""
    left = right = np.uint32(0)
    for row in rows:
        goes_left = np.uint32(cells[row] <= last_left)
        rows[left] = spare[right] = row
        left, right = np.uint32(left + goes_left), np.uint32(right + 1 - goes_left)
    for at in range(right):
        rows[left + at] = spare[at]
    return np.int64(left)  # type: ignore[return-value]
