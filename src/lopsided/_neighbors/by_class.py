"""The classes of each row's nearest neighbours, which cost far less than the neighbours."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lopsided._data.points import AnyPoints, BlockedPoints, Points
from lopsided._kernels.layout import Lists
from lopsided._neighbors.choice import build_index
from lopsided._neighbors.index import EVERY_LEAF, Neighbors, empty_lists, kernel_rows
from lopsided._neighbors.nearest import nearest_among

# Below these, a tree of its own costs a class more than stopping early saves.
_LEAST_ROWS = 2000
_LEAST_SHARE = 0.1
_RARE = 25

# Most queries settle within a few leaves. Regrouping the rest keeps their packets full.
_LEAF_BUDGETS = (8, 64)


class ClassSearch:
    """Finds lists that are exact wherever they hold a row of another class.

    Where a row's k nearest are all of its own class, its list holds some k rows of that class,
    each nearer than every row of another. So the classes in every list are exact, in order.

    `classes` gives each point's class as a code from 0. Only the rising row numbers `members`
    take part, if given. `n_queries` is a hint of how many rows will be asked about.
    """

    def __init__(
        self,
        points: Points,
        classes: np.ndarray,
        k: int,
        *,
        members: np.ndarray | None = None,
        n_queries: int | None = None,
    ) -> None:
        members = np.arange(len(points)) if members is None else members
        if not 1 <= k < len(members):
            raise ValueError(f"Cannot find {k} neighbours among {len(members) - 1} rows.")
        self._k, self._rows = k, kernel_rows(points)
        counts = np.bincount(classes[members], minlength=int(classes.max()) + 1)
        large = counts >= max(_LEAST_ROWS, _LEAST_SHARE * len(members))
        # Each large class is a group from 1; the small ones share group 0.
        self._groups = (np.cumsum(large) * large).astype(np.int8)[classes]
        groups = self._groups[members]
        parts = {group: members[groups == group] for group in range(int(large.sum()) + 1)}
        n_queries = n_queries or len(members)
        # The rarer the other classes, the sooner a query has k of its own that are nearer.
        early = [g for g in parts if g and n_queries > _RARE * (len(members) - len(parts[g]))]
        self._indexes = {
            group: build_index(points, self._rows, part, k, n_queries, stops_early=group in early)
            for group, part in parts.items()
            if len(part)
        }

    def neighbors(self, rows: np.ndarray) -> Neighbors:
        lists = empty_lists(rows, self._k, own_rows=True)
        groups = self._groups[rows]
        for group in self._indexes:
            asked = np.flatnonzero(groups == group)
            if len(asked):
                self._search_group(group, lists, asked)
        return Neighbors(lists.squared, lists.found)

    def _search_group(self, group: int, lists: Lists, asked: np.ndarray) -> None:
        own, rows = self._indexes[group], self._rows
        others = [index for other, index in self._indexes.items() if other != group]
        order, homes = own.arrange(rows, lists.source[asked])
        chosen = asked[order]
        # Rows of the own class close by bound the distance, which prunes the other classes.
        crowded = sum(index.size for index in others) > 10 * _LEAST_ROWS
        # A round starts afresh, so a limited one pays only if it sees a small part of the class.
        budgets = [*(each for each in _LEAF_BUDGETS if 4 * each < own.n_leaves), EVERY_LEAF]
        first = EVERY_LEAF if group == 0 else budgets[0] if crowded and budgets[1:] else 0
        own.improve(rows, lists, chosen, homes, start_at_home=True, leaves=first)
        for index in others:
            index.improve(rows, lists, chosen)
        if group == 0:
            return
        # From here the other classes can only drop out of a list.
        foreign = self._groups.take(lists.found[chosen], mode="clip") != group
        lists.enough[chosen] = np.where(foreign, lists.squared[chosen], np.inf).min(axis=1)
        for leaves in budgets:
            if leaves > first:
                unsettled = lists.squared[chosen, -1] >= lists.enough[chosen]
                chosen, homes = chosen[unsettled], homes[unsettled]
                own.improve(rows, lists, chosen, homes, leaves=leaves)


def class_search(
    points: AnyPoints,
    classes: np.ndarray,
    k: int,
    *,
    members: np.ndarray | None = None,
    n_queries: int | None = None,
) -> Callable[[np.ndarray], Neighbors]:
    """`ClassSearch.neighbors`, for points in memory or in blocks, where the lists are exact."""
    if isinstance(points, BlockedPoints):
        return partial(nearest_among, points, k, members=members)
    return ClassSearch(points, classes, k, members=members, n_queries=n_queries).neighbors
