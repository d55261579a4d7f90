"""Carry held queries past every block of a table, and merge what each block offers.

Blocks go in waves, as many at once as there are workers. Each wave starts from the distances found
so far. Lists merge by (distance, row), so neither blocks nor waves can change the result.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from lopsided._data.points import BlockedPoints, Points
from lopsided._kernels import frozen
from lopsided._neighbors.choice import build_index
from lopsided._neighbors.index import NOT_FOUND, Neighbors, empty_lists, improve_all, kernel_rows
from lopsided._runtime.progress import step


class Queries(NamedTuple):
    """Rows of the table with their lists so far. One is done once its list is within `enough`."""

    rows: np.ndarray
    points: Points
    lists: Neighbors
    enough: np.ndarray

    def take(self, chosen: np.ndarray) -> Queries:
        lists = Neighbors(self.lists.squared[chosen], self.lists.rows[chosen])
        return Queries(self.rows[chosen], self.points.take(chosen), lists, self.enough[chosen])

    @property
    def undone(self) -> np.ndarray:
        return np.flatnonzero(self.lists.squared[:, -1] >= self.enough)

    @staticmethod
    def join(parts: list[Queries]) -> Queries:
        rows, points, lists, enough = zip(*parts, strict=True)
        joined = Neighbors(*map(np.concatenate, zip(*lists, strict=True)))
        return Queries(np.concatenate(rows), Points.join(points), joined, np.concatenate(enough))


def waves(points: BlockedPoints, numbers: list[int]) -> Iterator[list[int]]:
    size = points.table.workers
    with step("Searching the blocks", len(numbers)) as advance:
        for start in range(0, len(numbers), size):
            yield numbers[start : start + size]
            advance(len(numbers[start : start + size]))


def nearest_in_blocks(
    points: BlockedPoints, members: np.ndarray | None, rows: np.ndarray, k: int, *, own_rows: bool
) -> Neighbors:
    """For the points at `rows`, the k nearest of those at `members`, or of all."""
    searched = np.full(len(points), members is None)
    if members is not None:
        searched[members] = True
    lists = Neighbors(np.full((len(rows), k), np.inf), np.full((len(rows), k), NOT_FOUND))
    if not len(rows):
        return lists
    queries = Queries(rows, points.take(rows), lists, np.zeros(len(rows)))
    return sweep(points, searched, queries, "itself" if own_rows else "nothing").lists


def classes_in_blocks(
    points: BlockedPoints,
    common: np.ndarray,
    rows: np.ndarray,
    k: int,
    exact: np.ndarray | bool = False,
) -> Neighbors:
    """Lists for `rows` that are right in their classes, where the rows not `common` are held.

    A list is done once k common rows are nearer than any other row. It may then hold other common
    rows than the nearest, unless `exact` marks it.
    """
    if not len(rows):
        return Neighbors(np.empty((0, k)), np.empty((0, k), np.int64))
    rare, asking = np.flatnonzero(~common), points.take(rows)
    held, places = points.take(rare), np.arange(len(rows))
    itself = frozen(np.where(common[rows], -1, rare.searchsorted(rows)), np.int64)
    lists = empty_lists(places, k, own_rows=False)._replace(itself=itself)
    index = build_index(held, kernel_rows(held), np.arange(len(rare)), k, len(rows))
    improve_all(index, kernel_rows(asking), lists)
    found = np.append(rare, NOT_FOUND).take(lists.found, mode="clip")
    enough = np.where(exact, 0, lists.squared[:, 0])
    queries = Queries(rows, asking, Neighbors(lists.squared, found), enough)
    return sweep(points, common, queries, "itself").lists


def sweep(
    points: BlockedPoints,
    searched: np.ndarray,
    queries: Queries,
    skip: str,
    blocks: slice = slice(None),
) -> Queries:
    """Improve the lists in place from the rows marked `searched`, until each query is done.

    Each query skips "nothing", "itself", or its own "block" if its list covers that already.
    """
    chosen = list(points.table.spans.items())[blocks]
    spans = {at: span for at, span in chosen if searched[span].any()}
    for number, wave in enumerate(waves(points, list(spans))):
        if not len(undone := queries.undone):
            break
        waiting = queries if len(undone) == len(queries.rows) else queries.take(undone)
        # A query that has outlasted one block seldom ends early in the next.
        stops_early = number == 0 and skip != "block" and bool(waiting.enough.any())
        given = {at: (spans[at].start, searched[spans[at]]) for at in wave}
        offer = partial(_offers, waiting, skip, stops_early)
        for improved, offers in list(points.visit(offer, given)):
            _merge(queries.lists, undone[improved], offers)
    return queries


def _offers(
    queries: Queries, skip: str, stops_early: bool, block: Points, given: tuple[int, np.ndarray]
) -> tuple[np.ndarray, Neighbors]:
    """The queries whose lists this block may improve, and its rows that would enter them."""
    start, searched = given
    local, k = queries.rows - start, queries.lists.rows.shape[1]
    inside = (local >= 0) & (local < len(block))
    asked = np.flatnonzero(~inside) if skip == "block" else np.arange(len(local))
    # The rows found so far bound the search, but lose every tie here: the merge decides those.
    lists = empty_lists(asked, k, own_rows=False)._replace(
        squared=queries.lists.squared[asked],
        itself=frozen(np.where(inside & (skip == "itself"), local, -1)[asked], np.int64),
        enough=queries.enough[asked],
    )
    members = np.flatnonzero(searched)
    index = build_index(block, kernel_rows(block), members, k, len(asked), stops_early=stops_early)
    improve_all(index, kernel_rows(queries.points), lists)
    new = lists.found != NOT_FOUND
    improved = np.flatnonzero(new.any(axis=1))
    squared, rows = lists.squared[improved], lists.found[improved]
    squared[~new[improved]] = np.inf
    rows[new[improved]] += start
    return asked[improved], Neighbors(squared, rows)


def _merge(lists: Neighbors, improved: np.ndarray, offers: Neighbors) -> None:
    squared, rows = (
        np.hstack([old[improved], new]) for old, new in zip(lists, offers, strict=True)
    )
    best = np.lexsort((rows, squared), axis=1)[:, : lists.rows.shape[1]]
    lists.squared[improved] = np.take_along_axis(squared, best, axis=1)
    lists.rows[improved] = np.take_along_axis(rows, best, axis=1)
