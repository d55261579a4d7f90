"""The rows that have another class among their k nearest, which are few where a class is rare.

In blocks, the smaller classes are held, and every row first meets them. Further rows of the largest
class could only push them out of its list, so once none is in it, the row is done. A row that is
not held also meets its own block. The remaining rows are swept past the other blocks until that
happens, or to the end.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lopsided._data.points import AnyPoints, BlockedPoints, Points
from lopsided._neighbors.by_class import ClassSearch
from lopsided._neighbors.index import NOT_FOUND, Neighbors
from lopsided._neighbors.sweep import Queries, classes_in_blocks, sweep, waves
from lopsided._runtime.memory import held_bytes

Found = tuple[np.ndarray, Neighbors]

_GROWTH = 8
_NO_ROWS = np.empty(0, np.int64)


def mixed_lists(
    points: AnyPoints,
    classes: np.ndarray,
    counts: np.ndarray,
    k: int,
    asked: np.ndarray,
    exact: np.ndarray = _NO_ROWS,
) -> Found:
    """Of the rows marked `asked`, the rising ones with another class in their list; the lists.

    In blocks, a list that is all of the largest class may hold other rows of it than the nearest.
    The asked rows that are named in `exact` then get their true lists, mixed or not.
    """
    if isinstance(points, Points):
        rows = np.flatnonzero(asked)
        lists = ClassSearch(points, classes, k, n_queries=len(rows)).neighbors(rows)
        return _mixed(classes, rows, lists)
    common = classes == counts.argmax()
    rare = np.flatnonzero(~common)
    if not points.table.holds(rare):
        points.table.hold(rare)
    is_held = points.table.holds_marked(asked)
    rows = np.flatnonzero(asked) if is_held else np.union1d(rare[asked[rare]], exact)
    lists = classes_in_blocks(points, common, rows, k, is_exact := np.isin(rows, exact))
    found, left = [_mixed(classes, rows, lists, is_exact)], asked.copy()
    left[rows] = False
    doubtful = _doubtful(points, common, left, rare, k)
    for blocks in _stages(points):
        doubtful = map(partial(_outlasting, points, common, blocks), _batches(points, doubtful))
    found += [_mixed(classes, each.rows, each.lists) for each in doubtful]
    rows = np.concatenate([each for each, _ in found])
    parts, order = zip(*(lists for _, lists in found), strict=True), rows.argsort()
    return rows[order], Neighbors(*(np.concatenate(each)[order] for each in parts))


def _mixed(
    classes: np.ndarray, rows: np.ndarray, lists: Neighbors, kept: np.ndarray | bool = False
) -> Found:
    own, mixed = classes[rows], np.full(len(rows), kept)
    for column in lists.rows.T:
        mixed |= classes[column] != own
    return rows[mixed], Neighbors(lists.squared[mixed], lists.rows[mixed])


def _doubtful(
    points: BlockedPoints, common: np.ndarray, asked: np.ndarray, rare: np.ndarray, k: int
) -> Iterator[Queries]:
    """The common rows that their own block leaves in doubt."""
    spans = {
        at: span for at, span in points.table.spans.items() if (asked[span] & common[span]).any()
    }
    screen = partial(_screen, points.take(rare), rare, k)
    for wave in waves(points, list(spans)):
        given = {at: (spans[at].start, common[spans[at]], asked[spans[at]]) for at in wave}
        yield from list(points.visit(screen, given))


def _outlasting(
    points: BlockedPoints, common: np.ndarray, blocks: slice, queries: Queries
) -> Queries:
    return queries.take(sweep(points, common, queries, "block", blocks).undone)


def _stages(points: BlockedPoints) -> Iterator[slice]:
    """Ever longer runs of blocks. Few rows outlast one, so many batches become one for the next."""
    start, stop = 0, _GROWTH * points.table.workers
    while start < len(points.table.spans):
        yield slice(start, stop)
        start, stop = stop, _GROWTH * stop


def _batches(points: BlockedPoints, parts: Iterator[Queries]) -> Iterator[Queries]:
    """The same queries, in batches that fit in memory."""
    batch: list[Queries] = []
    for part in parts:
        batch += [part] if len(part.rows) else []
        if sum(len(each.rows) for each in batch) * points.table.row_bytes > held_bytes() / 4:
            joined, batch = Queries.join(batch), []
            yield joined
    if batch:
        yield Queries.join(batch)


def _screen(
    held: Points, rare: np.ndarray, k: int, block: Points, given: tuple[int, np.ndarray, np.ndarray]
) -> Queries:
    start, common, asked = given
    rows = np.concatenate([rare, start + np.flatnonzero(common)])
    # Ties go by row number, so the rows must stand in the table's order.
    order = rows.argsort(kind="stable")
    rows, is_common = rows[order], order >= len(rare)
    joined = Points.join([held, block.take(common)]).take(order)
    chosen = np.flatnonzero(is_common)[asked[common]]
    length = min(k, len(rows) - 1)
    search = ClassSearch(joined, is_common.astype(np.int32), length, n_queries=len(chosen))
    chosen, (squared, found) = _mixed(is_common, chosen, search.neighbors(chosen))
    enough = np.where(is_common[found], np.inf, squared).min(axis=1)
    padding = (0, 0), (0, k - length)
    lists = Neighbors(
        np.pad(squared, padding, constant_values=np.inf),
        np.pad(rows[found], padding, constant_values=NOT_FOUND),
    )
    return Queries(rows[chosen], joined.take(chosen), lists, enough)
