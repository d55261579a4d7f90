"""Which index serves a search. All give the same lists."""

from typing import Any

import numpy as np

from lopsided._data.points import Points
from lopsided._kernels import search, spares_compiling
from lopsided._neighbors.flat import FlatIndex, resists_pruning
from lopsided._neighbors.index import SparseIndex, TreeIndex, WholeIndex
from lopsided._neighbors.plain import PlainIndex

_PLAIN_CELLS_A_SECOND = 1e9


def build_index(
    points: Points,
    rows: Any,
    members: np.ndarray,
    k: int,
    n_queries: int,
    *,
    stops_early: bool = False,
) -> TreeIndex | WholeIndex:
    """An index of `members`, where `rows` is `kernel_rows(points)`.

    With `stops_early`, most queries will be done long before they have met every row.
    """
    if points.is_sparse:
        return SparseIndex(points, rows, members)
    cells = n_queries * len(members) * (points.width + k + 10)
    if spares_compiling(search.walk, cells / _PLAIN_CELLS_A_SECOND):
        return PlainIndex(rows, members)
    if not stops_early and resists_pruning(rows, members):
        return FlatIndex(rows, members, k)
    return TreeIndex(rows, members, k, n_queries)
