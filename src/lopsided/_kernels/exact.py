"""The float64 distances that decide, and the lists that they are put in."""

import numpy as np

from lopsided._kernels import inlined
from lopsided._kernels.layout import DenseRows, Lists, SparseRows
from lopsided._kernels.simd import squared_gaps


@inlined
def _mismatches(a: np.ndarray, b: np.ndarray) -> int:
    count = 0
    for column in range(len(a)):
        count += a[column] != b[column]
    return count


@inlined
def exact(queries: DenseRows, query: int, rows: DenseRows, row: int) -> float:
    """The squared distance."""
    a, b = queries.numbers[query], rows.numbers[row]
    total = squared_gaps(a, b, len(a) >> 3)
    for at in range(len(a) & ~7, len(a)):
        total += (a[at] - b[at]) ** 2
    return total + rows.mismatch * _mismatches(queries.codes[query], rows.codes[row])


@inlined
def offer(lists: Lists, query: int, row: int, distance: float) -> bool:
    """Put the row in the query's list if it belongs there and is not there yet."""
    squared, found = lists.squared[query], lists.found[query]
    place = len(found)
    while place > 0 and (
        distance < squared[place - 1] or (distance == squared[place - 1] and row < found[place - 1])
    ):
        place -= 1
    if place == len(found) or (place > 0 and found[place - 1] == row):
        return False
    for at in range(len(found) - 1, place, -1):
        squared[at], found[at] = squared[at - 1], found[at - 1]
    squared[place], found[place] = distance, row
    return True


@inlined
def exact_sparse(queries: SparseRows, query: int, rows: SparseRows, row: int) -> float:
    a, a_stop = np.uint64(queries.starts[query]), np.uint64(queries.starts[query + 1])
    b, b_stop = np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])
    total = 0.0
    while a < a_stop and b < b_stop:
        # Branchless: these comparisons would be mispredicted half the time.
        in_a = np.uint64(queries.positions[a] <= rows.positions[b])
        in_b = np.uint64(rows.positions[b] <= queries.positions[a])
        total += (queries.values[a] * np.int64(in_a) - rows.values[b] * np.int64(in_b)) ** 2
        a += in_a
        b += in_b
    for value in queries.values[a:a_stop]:
        total += value**2
    for value in rows.values[b:b_stop]:
        total += value**2
    return total + rows.mismatch * _mismatches(queries.codes[query], rows.codes[row])
