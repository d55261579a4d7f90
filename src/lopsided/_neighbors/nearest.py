"""Whole lists of nearest rows, and plain distances."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lopsided._data.points import AnyPoints, BlockedPoints, Points
from lopsided._kernels import distances
from lopsided._neighbors.choice import build_index
from lopsided._neighbors.index import Neighbors, empty_lists, improve_all, kernel_rows
from lopsided._neighbors.sweep import nearest_in_blocks
from lopsided._runtime.threads import in_threads, spans

_TILE_CELLS = 2**18


def nearest_among(
    points: AnyPoints, k: int, rows: np.ndarray | None = None, members: np.ndarray | None = None
) -> Neighbors:
    """The k nearest other points of each point, or of those at `rows`; of `members`, if given."""
    rows = np.arange(len(points)) if rows is None else rows
    if isinstance(points, BlockedPoints):
        return nearest_in_blocks(points, members, rows, k, own_rows=True)
    members = np.arange(len(points)) if members is None else members
    return _search(points, members, points, rows, k, own_rows=True)


def nearest_between(
    points: AnyPoints, reference: np.ndarray, rows: np.ndarray, k: int
) -> Neighbors:
    """For the points at `rows`, the k nearest of those at the rising rows `reference`."""
    if not isinstance(points, BlockedPoints):
        return _search(points, reference, points, rows, k, own_rows=False)
    if not points.table.holds(reference):
        return nearest_in_blocks(points, reference, rows, k, own_rows=False)
    found = nearest_in(points.take(reference), points.take(rows), k)
    return Neighbors(found.squared, reference[found.rows])


def nearest_in(reference: Points, queries: Points, k: int) -> Neighbors:
    """The k nearest reference points of each query."""
    members, rows = np.arange(len(reference)), np.arange(len(queries))
    return _search(reference, members, queries, rows, k, own_rows=False)


def _search(
    points: Points, members: np.ndarray, queries: Points, source: np.ndarray, k: int, own_rows: bool
) -> Neighbors:
    if not 1 <= k <= len(members) - own_rows:
        raise ValueError(f"Cannot find {k} neighbours among {len(members) - own_rows} rows.")
    rows = kernel_rows(points)
    asking = rows if _are_same(queries, points) else kernel_rows(queries)
    index = build_index(points, rows, members, k, len(source))
    lists = empty_lists(source, k, own_rows=own_rows)
    improve_all(index, asking, lists)
    return Neighbors(lists.squared, lists.found)


def _are_same(queries: Points, points: Points) -> bool:
    """A search of rows among themselves need meet each pair only once."""
    if queries is points or queries.is_sparse or queries.codes.size:
        return queries is points
    a, b = queries.numbers, points.numbers
    if a.__array_interface__ == b.__array_interface__:
        return True
    return a.shape == b.shape and np.array_equal(a[-1], b[-1]) and np.array_equal(a, b)


def reduce_distances[Result](
    queries: Points, reference: Points, reduce: Callable[[slice, np.ndarray], Result]
) -> Iterator[Result]:
    """Yield `reduce(span, squared)` for each span of queries against every reference point.

    This looks at every pair in float64, so it is for what no short list can answer.
    """
    rows: Any = kernel_rows(reference)
    fill = distances.fill_sparse_distances if reference.is_sparse else distances.fill_distances

    def work(span: slice) -> Result:
        squared = np.empty((span.stop - span.start, len(reference)))
        fill(kernel_rows(queries.take(span)), rows, squared)
        return reduce(span, squared)

    return in_threads(work, spans(len(queries), _TILE_CELLS // len(reference)))
