"""The index for wide rows, among which no box prunes."""

from functools import cached_property
from queue import SimpleQueue

import numpy as np

from lopsided._kernels import distances, flat, frozen
from lopsided._kernels.layout import TILE, DenseRows, Lists, Quantised
from lopsided._kernels.simd import SIMD_WIDTH
from lopsided._neighbors.index import (
    TreeIndex,
    WholeIndex,
    aligned,
    empty_lists,
    over_queries,
)
from lopsided._runtime.threads import run_all, spans, thread_count

_LEAST_COLUMNS, _MOST_COLUMNS, _LEAST_ROWS, _LEAST_CELLS = 24, 100_000, 64, 100_000
_SPARE = 6  # Places in a shortlist beyond the list's own, for rows that rounding cannot tell apart.
_BLOCK_BYTES = 2**18  # Of rows that every query meets before the next, to stay in the cache.
_LONGEST = 1e30  # Of a zoomed squared length. Beyond it, a float32 bound may not hold.
_PROBES = 12


def resists_pruning(rows: DenseRows, members: np.ndarray) -> bool:
    """Whether a typical row's nearest in a sample is not much nearer than the rest of that."""
    count, width = len(members), rows.numbers.shape[1]
    if rows.codes.shape[1] or count < _LEAST_ROWS or count * width < _LEAST_CELLS:
        return False
    if not _LEAST_COLUMNS <= width <= _MOST_COLUMNS:
        return False
    drawn = members[:: len(members) // int(np.clip(len(members) // 64, 3 * _PROBES, 4096))]
    is_probe = np.arange(len(drawn)) % (len(drawn) // _PROBES) == 0
    probes, sample = (_taken(rows, each) for each in (drawn[is_probe], drawn[~is_probe]))
    squared = np.empty((len(probes.codes), len(sample.codes)))
    distances.fill_distances(probes, sample, squared)
    squared.sort()
    # A shallow tree cuts few columns, so among very many it prunes even clusters badly.
    share = 0.05 if width >= 96 and count <= 100_000 else 0.35
    is_far = squared[:, 0] > share * squared[:, squared.shape[1] // 2]
    return bool(is_far.mean() > 0.5 and squared[:, -1].min() > 1e-200)


def _taken(rows: DenseRows, chosen: np.ndarray) -> DenseRows:
    return DenseRows(frozen(rows.numbers[chosen]), frozen(rows.codes[chosen]), rows.mismatch)


class FlatIndex(WholeIndex):
    """It meets every pair. The few queries that its shortlists leave in doubt go to a tree."""

    def __init__(self, rows: DenseRows, members: np.ndarray, k: int) -> None:
        self.rows, self.members, self.size = rows, frozen(members, np.int64), len(members)
        self._k, sample = k, _taken(rows, members[:: len(members) // 31])
        # The mean of typical rows, which no stray row can drag far.
        middle = np.sort(sample.numbers[:5], axis=0)[2]
        apart = np.einsum("ij,ij->i", offsets := sample.numbers - middle, offsets)
        typical = np.sort(apart)[len(apart) * 3 // 4]
        centre = sample.numbers[apart <= typical].mean(axis=0, keepdims=True)
        self._origin = DenseRows(frozen(centre), frozen(rows.codes[:1]), rows.mismatch)
        self._zoom = float(typical or 1) ** -0.5
        self._packed = self._quantised(rows, self.members, as_panels=True)

    def _quantised(self, rows: DenseRows, source: np.ndarray, *, as_panels: bool) -> Quantised:
        """As the panels that are searched, or as the cells of queries."""
        pairs, n_panels = (rows.numbers.shape[1] + 1) // 2, len(source) // SIMD_WIDTH + 1
        count = n_panels * SIMD_WIDTH + TILE
        out = Quantised(
            cells=np.zeros((0 if as_panels else count, pairs), np.float32),
            scales=np.zeros(count, np.float32),
            lengths=np.full(count, np.nan, np.float32),
            panels=aligned(n_panels * as_panels, pairs, SIMD_WIDTH),
        )
        given = rows, frozen(source), self._origin, self._zoom

        def fill(part: slice) -> None:
            lines = np.zeros((SIMD_WIDTH, pairs), np.float32) if as_panels else out.cells
            flat.quantise(*given, lines.view(np.int16), lines, out, part.start, part.stop)

        run_all(fill, spans(len(source), (2**17 // pairs // SIMD_WIDTH + 1) * SIMD_WIDTH))
        return out

    def _search(self, queries: DenseRows, lists: Lists, chosen: np.ndarray) -> None:
        length = lists.found.shape[1] + _SPARE
        left = self._settle(queries, lists, chosen, length)
        if 0 < len(left) < len(chosen) / 4:
            left = self._settle(queries, lists, left, 8 * length)
        if len(left):
            order, homes = self._tree.arrange(queries, lists.source[left])
            self._tree.improve(queries, lists, left[order], homes, start_at_home=True)

    def _settle(
        self, queries: DenseRows, lists: Lists, chosen: np.ndarray, length: int
    ) -> np.ndarray:
        """Search by shortlists of this length, and return the queries still in doubt."""
        source, length = lists.source[chosen], min(length, self.size)
        owners = self.members.searchsorted(source).clip(max=self.size - 1)
        # Mirroring gives each thread lists of its own, which must not dwarf the table.
        mirrored = (
            queries is self.rows
            and 2 * len(chosen) > self.size
            and thread_count() * length <= queries.numbers.shape[1]
            and np.array_equal(self.members[owners], source)
        )
        source, owners = (self.members, owners) if mirrored else (source, np.arange(len(chosen)))
        asking = self._quantised(queries, source, as_panels=False)
        if max(np.nanmax(asking.lengths), np.nanmax(self._packed.lengths)) > _LONGEST:
            return chosen
        # What a list holds already keeps farther rows off its shortlist.
        reach = np.full(self.size if mirrored else len(chosen), np.inf)
        reach[owners] = lists.squared[chosen, -1] * self._zoom * self._zoom * (1 + 2.0**-20)
        rough = self._shortlists(asking, reach, length, mirrored)
        is_settled = np.zeros(len(chosen), bool)

        def decide(span: slice) -> None:
            sides = queries, self.rows, self.members, rough, owners[span], self._zoom
            flat.decide(*sides, lists, chosen[span], is_settled[span])

        over_queries(decide, len(chosen), 4 * length * queries.numbers.shape[1])
        return chosen[~is_settled & (length < self.size)]

    def _shortlists(
        self, asking: Quantised, reach: np.ndarray, length: int, mirrored: bool
    ) -> Lists:
        count = len(reach)

        def new() -> tuple[Lists, np.ndarray]:
            limits = np.full(len(asking.lengths), np.inf, np.float32)
            limits[:count] = np.where(reach < _LONGEST, reach, np.inf)
            return empty_lists(np.arange(count), length, own_rows=False), limits

        threads, idle = thread_count(), SimpleQueue[tuple[Lists, np.ndarray]]()
        spaces = [new() for _ in range(threads if mirrored else 1)]
        for at in range(threads):
            idle.put(spaces[at % len(spaces)])
        pairs = asking.cells.shape[1]
        line = min(_BLOCK_BYTES // (4 * pairs * SIMD_WIDTH) + 1, 32) * SIMD_WIDTH

        def work(span: slice) -> None:
            space, sums = idle.get(), aligned(1, TILE + 1, line)[0]
            flat.scan(asking, self._packed, span.start, span.stop, mirrored, *space, sums)
            idle.put(space)

        over_queries(work, count, self.size * pairs, unit=8 * TILE)
        for other, _ in spaces[1:]:
            flat.merge(spaces[0][0], other)
        return spaces[0][0]

    @cached_property
    def _tree(self) -> TreeIndex:
        return TreeIndex(self.rows, self.members, self._k, self.size)
