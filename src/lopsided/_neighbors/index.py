"""Indexes over some rows of a set of points. Each improves lists of neighbours in place."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import sparse

from lopsided._data.points import Points
from lopsided._kernels import frozen, layout, search, sparse_search, tree
from lopsided._kernels.layout import PACKET, TILE, BoxTree, DenseRows, Lists, Scratch, SparseRows
from lopsided._kernels.simd import SIMD_WIDTH
from lopsided._runtime.progress import step
from lopsided._runtime.threads import run_all, spans, thread_count

EVERY_LEAF = 2**62
NOT_FOUND = np.iinfo(np.int64).max

# Counts of multiplications: threads pay from the first, and the second is a moment's work.
_WORTH_THREADS = 2e7
_ONE_TASK = 2e10


class Neighbors(NamedTuple):
    """One line for each query: squared distances and row numbers, nearest first."""

    squared: np.ndarray
    rows: np.ndarray


def kernel_rows(points: Points) -> Any:
    """The points in the form that kernels take."""
    codes, mismatch = frozen(points.codes, np.int32), float(points.mismatch)
    if not points.is_sparse:
        return DenseRows(frozen(points.numbers, np.float64), codes, mismatch)
    matrix = (
        points.numbers if points.numbers.has_sorted_indices else points.numbers.sorted_indices()
    )
    owners = np.arange(len(points)).repeat(np.diff(matrix.indptr))
    lengths = np.bincount(owners, matrix.data**2, len(points)).astype(np.float64)
    return _compressed(matrix, lengths, codes, mismatch)


def _compressed(
    matrix: sparse.csr_matrix | sparse.csc_matrix,
    lengths: np.ndarray,
    codes: np.ndarray,
    mismatch: float,
) -> SparseRows:
    starts, positions = frozen(matrix.indptr, np.int64), frozen(matrix.indices, np.int32)
    return SparseRows(starts, positions, frozen(matrix.data), frozen(lengths), codes, mismatch)


def empty_lists(source: np.ndarray, k: int, *, own_rows: bool) -> Lists:
    """Lists for the queries at rows `source`; with `own_rows`, each must skip its own row."""
    source = frozen(source, np.int64)
    return Lists(
        squared=np.full((len(source), k), np.inf),
        found=np.full((len(source), k), NOT_FOUND),
        source=source,
        itself=source if own_rows else frozen(np.full(len(source), -1)),
        enough=np.zeros(len(source)),
    )


def over_queries(
    work: Callable[[slice], None], n_queries: int, cost_each: int, unit: int = PACKET
) -> None:
    """Run `work` on spans of queries: enough to share out, each short enough to interrupt."""
    if n_queries * cost_each < (_WORTH_THREADS if thread_count() > 1 else _ONE_TASK):
        work(slice(0, n_queries))
        return
    threads = thread_count()
    size = min(n_queries // (4 * threads), int(_ONE_TASK // cost_each))
    tasks = spans(n_queries, size // unit * unit or min(unit, -(-n_queries // (2 * threads))))
    with step("Searching neighbours", len(tasks)) as advance:

        def counted(span: slice) -> None:
            work(span)
            advance(1)

        run_all(counted, tasks)


def aligned(*shape: int) -> np.ndarray:
    """float32 zeros that start on a cache line, so that no SIMD load straddles two."""
    size = shape[0] * shape[1] * shape[2]
    raw = np.zeros(size + SIMD_WIDTH, np.float32)
    start = -raw.__array_interface__["data"][0] // 4 % SIMD_WIDTH
    return raw[start : start + size].reshape(shape)


def _scratch(columns: int, leaf_size: int) -> Scratch:
    rough, centred = aligned(2, PACKET // SIMD_WIDTH * columns, SIMD_WIDTH).reshape(
        2, -1, columns, SIMD_WIDTH
    )
    return Scratch(
        rough=rough,
        centred=centred,
        reach=np.empty(PACKET, np.float32),
        slack=np.empty(PACKET),
        lengths=np.empty(PACKET, np.float32),
        members=np.empty(PACKET + TILE, np.int64),
        least=np.empty(SIMD_WIDTH, np.float32),
        sums=aligned(1, TILE, (leaf_size // SIMD_WIDTH + 1) * SIMD_WIDTH)[0],
        stack=np.empty((layout.STACK, 2), np.int64),
    )


def leaf_size_for(columns: int) -> int:
    """Small leaves prune narrow data best. Wide data prunes little, so large ones waste less."""
    return 128 if columns <= 6 else 256 if columns <= 12 else 448


def _worth_ordering(rows: DenseRows, members: np.ndarray, n_queries: int) -> bool:
    """Ordering costs about as much as a thousand unpruned queries, but it also drops copies."""
    if n_queries > 1000 or len(members) < 20_000:
        return n_queries > 100 + rows.numbers.shape[1]
    sample = members[:: len(members) // 64]
    return len({rows.numbers[row].tobytes() + rows.codes[row].tobytes() for row in sample}) < 60


class TreeIndex:
    """Dense rows in a tree of boxes. `members` must rise, and lists may be at most `k` long."""

    def __init__(self, rows: DenseRows, members: np.ndarray, k: int, n_queries: int) -> None:
        self.rows, self.size = rows, len(members)
        self.columns = columns = rows.numbers.shape[1] + rows.codes.shape[1]
        self.leaf_size = leaf_size = leaf_size_for(columns)
        order = np.array(members, np.int64)
        capacity = 16 * (self.size // leaf_size + 1)
        nodes, cuts = np.zeros((capacity, layout.NODE_FIELDS), np.int64), np.zeros(capacity)
        by_value = _worth_ordering(rows, order, n_queries)
        space = np.empty(self.size + 1, np.int64), np.empty(columns), np.empty(2 * tree.SAMPLE)
        n_nodes, n_panels = tree.grow(rows, order, nodes, cuts, leaf_size, k + 1, by_value, *space)
        self.n_leaves = (n_nodes + 1) // 2
        origin = np.empty(rows.numbers.shape[1])
        zoom = tree.choose_origin(rows, order, origin)
        low, high, centre = np.empty((3, n_nodes, columns), np.float32)
        panels = aligned(n_panels, columns + 1, SIMD_WIDTH)
        error = (4 * columns + 16) * 2.0**-24
        self.tree = BoxTree(
            order, nodes[:n_nodes], cuts, low, high, centre, panels, origin, zoom, error
        )
        run_all(self._pack, spans(n_nodes, 500_000 // (leaf_size * columns)))
        tree.enclose(self.tree)

    def _pack(self, nodes: slice) -> None:
        leaf = np.zeros((min(self.leaf_size, self.size) + SIMD_WIDTH, self.columns), np.float32)
        tree.pack_leaves(self.rows, self.tree, nodes.start, nodes.stop, leaf)

    def arrange(self, queries: DenseRows, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An order of the queries that keeps close ones together, and their home leaves in it."""
        source, homes = frozen(source, np.int64), np.zeros(len(source), np.int64)
        if len(self.tree.nodes) == 1:
            return np.arange(len(source)), homes
        run_all(
            lambda span: tree.find_homes(self.tree, queries, source[span], homes[span]),
            spans(len(source), 30_000),
        )
        order = np.empty_like(homes)
        starts = self.tree.nodes[:, layout.START][homes]
        tree.sort_by_key(starts, np.zeros(self.size + 1, np.int64), order)
        return order, homes[order]

    def improve(
        self,
        queries: DenseRows,
        lists: Lists,
        chosen: np.ndarray,
        homes: np.ndarray | None = None,
        *,
        start_at_home: bool = False,
        leaves: int = EVERY_LEAF,
    ) -> None:
        """Search `leaves` leaves other than the `homes`, and those too with `start_at_home`."""
        known = np.full(len(chosen), -1) if homes is None else homes

        def work(span: slice) -> None:
            plan = chosen[span], known[span], start_at_home, leaves
            scratch = _scratch(self.columns, self.leaf_size)
            search.walk(self.tree, self.rows, queries, lists, *plan, scratch)

        visited = min(self.size, (leaves + 1) * self.leaf_size)
        over_queries(work, len(chosen), visited * self.columns + 10_000)


class WholeIndex:
    """An index without leaves: a search is whole or does nothing."""

    n_leaves = 0
    size: int

    def arrange(self, queries: Any, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(len(source)), np.zeros(len(source), np.int64)

    def improve(
        self,
        queries: Any,
        lists: Lists,
        chosen: np.ndarray,
        homes: np.ndarray | None = None,
        *,
        start_at_home: bool = False,
        leaves: int = EVERY_LEAF,
    ) -> None:
        if leaves == EVERY_LEAF and len(chosen):
            self._search(queries, lists, chosen)

    def _search(self, queries: Any, lists: Lists, chosen: np.ndarray) -> None:
        raise NotImplementedError


class SparseIndex(WholeIndex):
    """Sparse rows, listed by column."""

    def __init__(self, points: Points, rows: SparseRows, members: np.ndarray) -> None:
        self.rows, self.members, self.size = rows, frozen(members, np.int64), len(members)
        transposed = (
            points.numbers if self.size == len(points) else points.numbers[members]
        ).tocsc()
        self.by_column = _compressed(transposed, rows.lengths[members], rows.codes, rows.mismatch)

    def _search(self, queries: SparseRows, lists: Lists, chosen: np.ndarray) -> None:
        def work(span: slice) -> None:
            sides = self.members, self.by_column, self.rows, queries
            sparse_search.scan_sparse(*sides, lists, chosen[span], np.empty(self.size))

        over_queries(work, len(chosen), 30 * self.size)


def improve_all(index: TreeIndex | WholeIndex, queries: Any, lists: Lists) -> None:
    index.improve(queries, lists, *index.arrange(queries, lists.source), start_at_home=True)
