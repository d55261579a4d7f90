"""Search sparse rows through an inverted index, which shortlists."""

import numpy as np

from lopsided._kernels import kernel
from lopsided._kernels.exact import exact_sparse, offer
from lopsided._kernels.layout import Lists, SparseRows


@kernel
def scan_sparse(
    members: np.ndarray,
    by_column: SparseRows,
    rows: SparseRows,
    queries: SparseRows,
    lists: Lists,
    chosen: np.ndarray,
    products: np.ndarray,
) -> None:
    """Complete the chosen lists from sparse rows; `by_column` holds the members transposed."""
    keep = 1.0 - 2.0**-50 * (len(by_column.starts) + 4)
    last = lists.squared.shape[1] - 1
    for query in chosen:
        source = lists.source[query]
        for at in range(len(members)):
            products[at] = keep * (by_column.lengths[at] + queries.lengths[source])
        for entry in range(queries.starts[source], queries.starts[source + 1]):
            column, value = queries.positions[entry], 2.0 * queries.values[entry]
            for at in range(by_column.starts[column], by_column.starts[column + 1]):
                products[np.uint64(by_column.positions[at])] -= value * by_column.values[at]
        # As in a leaf, the likeliest rows go first: `high` admits one from each stretch.
        low, high, stretch = -np.inf, -np.inf, len(members) // (last + 2) + 1
        for start in range(0, len(members), stretch):
            least = np.inf
            for at in range(start, min(start + stretch, len(members))):
                least = min(least, products[np.uint64(at)])
            high = max(high, least)
        while low < lists.squared[query, last]:
            limit = min(high, lists.squared[query, last])
            for at in range(len(members)):
                if (
                    products[at] <= limit
                    and products[at] > low
                    and members[at] != lists.itself[query]
                ):
                    offer(
                        lists, query, members[at], exact_sparse(queries, source, rows, members[at])
                    )
                    limit = min(high, lists.squared[query, last])
            low, high = high, np.inf
