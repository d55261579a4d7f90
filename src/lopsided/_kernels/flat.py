"""Shortlist wide rows by products of 16-bit whole numbers, which run at twice float32's speed.

Each row is scaled to length FULL_LENGTH and rounded, which moves it by at most e = sqrt(D) / 2 over
FULL_LENGTH of its length. So 2 q.p is off by at most (2e + e^2) (|q|^2 + |p|^2), and both squared
lengths are lowered by more than that. The rough value is then a lower bound, and float64 decides.
"""

import math

import numpy as np

from lopsided._kernels import inlined, kernel, not_inlined, simd
from lopsided._kernels.exact import exact, offer
from lopsided._kernels.layout import TILE, DenseRows, Lists, Quantised
from lopsided._kernels.search import ranked_lane
from lopsided._kernels.simd import SIMD_WIDTH

FULL_LENGTH = 32_766.0  # No cell then overflows 16 bits, and no sum 32.


@kernel
def quantise(
    rows: DenseRows,
    source: np.ndarray,
    origin: DenseRows,
    zoom: float,
    whole: np.ndarray,
    lines: np.ndarray,
    out: Quantised,
    first: int,
    last: int,
) -> None:
    """Fill places `first` to `last` of `out`. `whole` shows `lines` as int16.

    Those are its cells, or if it has panels, room for the rows of one.
    """
    centre = origin.numbers[0]
    moved = math.sqrt(len(centre)) / 2 / FULL_LENGTH
    lowering = 1 - 2 * moved - moved**2 - 2.0**-19
    for at in range(first, last):
        numbers, cells = rows.numbers[source[at]], whole[at % len(whole)]
        length = math.sqrt(exact(rows, source[at], origin, 0))
        factor = FULL_LENGTH / length if length * zoom > 1e-17 else 0.0
        for column in range(len(numbers)):
            cells[column] = np.int32(np.rint((numbers[column] - centre[column]) * factor))
        out.scales[at] = length * zoom * math.sqrt(2) / FULL_LENGTH
        out.lengths[at] = (length * zoom) ** 2 * lowering - 1e-12
        if len(out.panels) and (at + 1 == last or (at + 1) % SIMD_WIDTH == 0):
            panel = out.panels[at >> 4]
            for pair in range(len(panel)):
                for lane in range(SIMD_WIDTH):
                    panel[pair, lane] = lines[lane, pair]


@not_inlined
def _products(cells: np.ndarray, panels: np.ndarray, sums: np.ndarray) -> None:
    """The first six rows of `cells` against each panel. Each fills its line of `sums`."""
    pairs, line = cells.shape[1], sums.shape[1]
    for panel in range(len(panels)):
        s0 = s1 = s2 = s3 = s4 = s5 = simd.constant(0.0)
        for pair in range(pairs):
            values = simd.load(panels, (panel * pairs + pair) * SIMD_WIDTH)
            s0 = simd.add_pair_products(simd.broadcast(cells, pair), values, s0)
            s1 = simd.add_pair_products(simd.broadcast(cells, pair + pairs), values, s1)
            s2 = simd.add_pair_products(simd.broadcast(cells, pair + 2 * pairs), values, s2)
            s3 = simd.add_pair_products(simd.broadcast(cells, pair + 3 * pairs), values, s3)
            s4 = simd.add_pair_products(simd.broadcast(cells, pair + 4 * pairs), values, s4)
            s5 = simd.add_pair_products(simd.broadcast(cells, pair + 5 * pairs), values, s5)
        place = panel * SIMD_WIDTH
        simd.store(sums, place, s0)
        simd.store(sums, place + line, s1)
        simd.store(sums, place + 2 * line, s2)
        simd.store(sums, place + 3 * line, s3)
        simd.store(sums, place + 4 * line, s4)
        simd.store(sums, place + 5 * line, s5)


@inlined
def _to_bounds(
    queries: Quantised, query: int, rows: Quantised, place: int, line: np.ndarray
) -> simd.Vector:
    """Turn a line of products with the rows from `place` on into bounds; give each lane's least."""
    scale, length = simd.broadcast(queries.scales, query), simd.broadcast(queries.lengths, query)
    least = simd.constant(np.inf)
    for at in range(0, len(line), SIMD_WIDTH):
        scales = simd.multiply(scale, simd.load(rows.scales, place + at))
        bounds = simd.subtract(
            simd.add(length, simd.load(rows.lengths, place + at)),
            simd.multiply(scales, simd.whole_to_float(simd.load(line, at))),
        )
        simd.store(line, at, bounds)
        least = simd.minimum(bounds, least)
    return least


@inlined
def _shortlist(rough: Lists, limits: np.ndarray, owner: int, place: int, bound: float) -> None:
    offer(rough, owner, place, bound)
    limits[owner] = min(limits[owner], rough.squared[owner, rough.squared.shape[1] - 1])


@kernel
def scan(
    queries: Quantised,
    rows: Quantised,
    first: int,
    last: int,
    mirrored: bool,
    rough: Lists,
    limits: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Keep in `rough` the places with the least bounds, for queries `first` to `last`.

    `limits` holds the most that can still enter each list. If `mirrored`, the queries are the rows,
    and each pair is met once and offered to both.
    """
    at_once = sums.shape[1] // SIMD_WIDTH
    for block in range(first >> 4 if mirrored else 0, len(rows.panels), at_once):
        for tile in range(first, last, TILE):
            start = max(block, tile >> 4) if mirrored else block
            panels = rows.panels[start : block + at_once]
            _products(queries.cells[tile:], panels, sums)
            for query in range(tile, min(tile + TILE, last)):
                line = sums[query - tile][: len(panels) * SIMD_WIDTH]
                least = _to_bounds(queries, query, rows, start * SIMD_WIDTH, line)
                if limits[query] == np.inf:  # A list that starts empty would take in most rows.
                    limits[query] = ranked_lane(least, rough.found.shape[1], sums[TILE])
                if not mirrored and not simd.at_most(least, simd.broadcast(limits, query)):
                    continue
                for at in range(0, len(line), SIMD_WIDTH):
                    place, bounds = start * SIMD_WIDTH + at, simd.load(line, at)
                    own = simd.at_most(bounds, simd.broadcast(limits, query))
                    theirs = simd.at_most(bounds, simd.load(limits, place)) if mirrored else 0
                    both = own | theirs << SIMD_WIDTH
                    while both:
                        bit, both = simd.lowest_bit(both), both & (both - 1)
                        lane = bit & (SIMD_WIDTH - 1)
                        pair = (query, place + lane) if bit == lane else (place + lane, query)
                        _shortlist(rough, limits, pair[0], pair[1], line[at + lane])


@kernel
def merge(rough: Lists, other: Lists) -> None:
    for owner in range(len(rough.found)):
        for at in range(other.found.shape[1]):
            offer(rough, owner, other.found[owner, at], other.squared[owner, at])


@kernel
def decide(
    queries: DenseRows,
    rows: DenseRows,
    members: np.ndarray,
    rough: Lists,
    owners: np.ndarray,
    zoom: float,
    lists: Lists,
    chosen: np.ndarray,
    is_settled: np.ndarray,
) -> None:
    """Measure each chosen query's shortlist. It is settled if no row beyond that can be nearer."""
    last = lists.squared.shape[1] - 1
    for at in range(len(chosen)):
        query, bounds, places = chosen[at], rough.squared[owners[at]], rough.found[owners[at]]
        for rank in range(len(places)):
            if (
                places[rank] >= len(members)
                or bounds[rank] > lists.squared[query, last] * zoom * zoom
            ):
                break
            row = members[places[rank]]
            if row != lists.itself[query]:
                offer(lists, query, row, exact(queries, lists.source[query], rows, row))
        is_settled[at] = (
            places[-1] >= len(members) or bounds[-1] > lists.squared[query, last] * zoom * zoom
        )
