"""Plain distances, where no search is needed or none can help."""

import numpy as np

from lopsided._kernels import kernel
from lopsided._kernels.exact import exact, exact_sparse, offer
from lopsided._kernels.layout import DenseRows, Lists, SparseRows


@kernel
def fill_distances(queries: DenseRows, rows: DenseRows, squared: np.ndarray) -> None:
    """Every squared distance between two sets of rows."""
    for query in range(squared.shape[0]):
        for row in range(squared.shape[1]):
            squared[query, row] = exact(queries, query, rows, row)


@kernel
def fill_sparse_distances(queries: SparseRows, rows: SparseRows, squared: np.ndarray) -> None:
    for query in range(squared.shape[0]):
        for row in range(squared.shape[1]):
            squared[query, row] = exact_sparse(queries, query, rows, row)


@kernel
def measure_lists(rows: DenseRows, lists: Lists) -> None:
    """Fill in the distances to rows that were found some other way."""
    for query in range(len(lists.source)):
        for at in range(lists.found.shape[1]):
            lists.squared[query, at] = exact(
                rows, lists.source[query], rows, lists.found[query, at]
            )


@kernel
def measure_sparse_lists(rows: SparseRows, lists: Lists) -> None:
    for query in range(len(lists.source)):
        source, found = lists.source[query], lists.found[query]
        for at in range(len(found)):
            lists.squared[query, at] = exact_sparse(rows, source, rows, found[at])


@kernel
def select_nearest(distances: np.ndarray, lists: Lists) -> None:
    """Fill each list from its query's line of distances."""
    last = lists.squared.shape[1] - 1
    for query in range(len(distances)):
        line, worst = distances[query], np.inf
        for row in range(len(line)):
            if line[row] < worst and row != lists.itself[query]:
                offer(lists, query, row, line[row])
                worst = lists.squared[query, last]
