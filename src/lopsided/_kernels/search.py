"""Shortlist rows in float32, and let float64 decide.

Why no true neighbour is missed, with u = 2**-24 and D columns: rounding a query q and a row to
float32 moves them apart by at most u * (distance + 2|q|), which `_reach` adds. With t and p their
offsets from the leaf's centre, |t|^2 + |p|^2 - 2 t.p is off by at most (3D + 8) u (|t|^2 + |p|^2),
and both squared lengths are lowered by more than that. So the rough value is a lower bound.
"""

import math

import numpy as np

from lopsided._kernels import inlined, kernel, not_inlined, simd
from lopsided._kernels.exact import exact, offer
from lopsided._kernels.layout import (
    CHILD,
    COLUMN,
    PACKET,
    PANEL,
    ROUGH_LIMIT,
    START,
    STOP,
    TILE,
    BoxTree,
    DenseRows,
    Lists,
    Scratch,
)
from lopsided._kernels.simd import SIMD_WIDTH

Rough = float | np.float32  # A limit on a tile's float32 sums.

GROUPS = PACKET // SIMD_WIDTH
FULL_MASK = (1 << SIMD_WIDTH) - 1


@inlined
def _reach(tree: BoxTree, lists: Lists, query: int, slack: float) -> float:
    """The rough squared distance beyond which nothing can enter the list; -1 once it is done."""
    worst = lists.squared[query, lists.squared.shape[1] - 1]
    if worst < lists.enough[query]:
        return -1.0
    # The small terms cover squares that underflow, in float64 and in float32.
    radius = (math.sqrt(worst) + 1e-155) * tree.zoom + slack
    return radius**2 * (1.0 + tree.error) + 1e-30


@inlined
def _rough_mismatch(tree: BoxTree, rows: DenseRows) -> float:
    return min(rows.mismatch * tree.zoom**2, ROUGH_LIMIT**2)


@inlined
def _load_packet(
    tree: BoxTree, queries: DenseRows, lists: Lists, packet: np.ndarray, work: Scratch
) -> None:
    width = queries.numbers.shape[1]
    for member in range(PACKET):
        work.reach[member] = -1.0
    for member in range(len(packet)):
        group, lane = member // SIMD_WIDTH, member % SIMD_WIDTH
        source = lists.source[packet[member]]
        numbers, rough = queries.numbers[source], work.rough[group]
        for column in range(width):
            value = (numbers[column] - tree.origin[column]) * tree.zoom
            rough[column, lane] = min(max(value, -ROUGH_LIMIT), ROUGH_LIMIT)
        for column in range(queries.codes.shape[1]):
            code = queries.codes[source, column]
            work.rough[group, width + column, lane] = code
            work.centred[group, width + column, lane] = code
    for group in range(GROUPS):
        length = simd.constant(0.0)
        for column in range(width):
            values = simd.load(work.rough[group], column * SIMD_WIDTH)
            length = simd.multiply_add(values, values, length)
        simd.store(work.lengths, group * SIMD_WIDTH, length)
    for member in range(len(packet)):
        work.slack[member] = 2.0**-22 * math.sqrt(work.lengths[member])
        work.reach[member] = _reach(tree, lists, packet[member], work.slack[member])


@inlined
def _near_box(tree: BoxTree, rows: DenseRows, node: int, active: int, work: Scratch) -> int:
    """The active queries that the node's box is within reach of."""
    width, columns = rows.numbers.shape[1], tree.low.shape[1]
    cost = simd.constant(_rough_mismatch(tree, rows))
    near = 0
    for group in range(GROUPS):
        if not (active >> (group * SIMD_WIDTH)) & FULL_MASK:
            continue
        bound = simd.constant(0.0)
        for column in range(columns):
            value = simd.load(work.rough, (group * columns + column) * SIMD_WIDTH)
            at = node * columns + column
            inside = simd.clamp(value, simd.broadcast(tree.low, at), simd.broadcast(tree.high, at))
            if column < width:
                gap = simd.subtract(value, inside)
                bound = simd.multiply_add(gap, gap, bound)
            else:
                bound = simd.add(bound, simd.where_unequal(value, inside, cost))
        near |= simd.at_most(bound, simd.load(work.reach, group * SIMD_WIDTH)) << (
            group * SIMD_WIDTH
        )
    return near & active


@inlined
def _limit(tree: BoxTree, member: int, work: Scratch) -> Rough:
    """The reach in the terms of a tile's sums, which leave out the query's own length."""
    if work.reach[member] < 0:
        return -np.inf
    return np.float32(0.5 * (work.reach[member] - work.lengths[member] * (1.0 - tree.error)))


@inlined
def _centre_queries(tree: BoxTree, width: int, node: int, active: int, work: Scratch) -> int:
    """Centre the active queries on a leaf and list them, padded to whole tiles."""
    columns = tree.low.shape[1]
    for group in range(GROUPS):
        if (active >> (group * SIMD_WIDTH)) & FULL_MASK:
            length = simd.constant(0.0)
            for column in range(width):
                at = (group * columns + column) * SIMD_WIDTH
                offset = simd.subtract(
                    simd.load(work.rough, at), simd.broadcast(tree.centre, node * columns + column)
                )
                simd.store(work.centred, at, offset)
                length = simd.multiply_add(offset, offset, length)
            simd.store(work.lengths, group * SIMD_WIDTH, length)
    count = 0
    while active:
        member = simd.lowest_bit(active)
        active &= active - 1
        work.members[count] = member
        count += 1
    for spare in range(count, count + TILE):
        work.members[spare] = work.members[0]
    return count


@inlined
def _start_of(member: int, columns: int) -> int:
    return (member >> 4) * columns * SIMD_WIDTH + (member & (SIMD_WIDTH - 1))


@not_inlined
def _tiles(
    panels: np.ndarray,
    centred: np.ndarray,
    members: np.ndarray,
    width: int,
    mismatch: float,
    sums: np.ndarray,
) -> None:
    """Six queries against a leaf, sixteen rows at a time. Each fills its line of `sums`."""
    columns, line, cost = panels.shape[1] - 1, sums.shape[1], simd.constant(0.5 * mismatch)
    q0, q1 = _start_of(members[0], columns), _start_of(members[1], columns)
    q2, q3 = _start_of(members[2], columns), _start_of(members[3], columns)
    q4, q5 = _start_of(members[4], columns), _start_of(members[5], columns)
    for panel in range(len(panels)):
        base, place = panel * (columns + 1) * SIMD_WIDTH, panel * SIMD_WIDTH
        s0 = s1 = s2 = s3 = s4 = s5 = simd.load(panels, base)
        for column in range(width):
            at = column * SIMD_WIDTH
            values = simd.load(panels, base + SIMD_WIDTH + at)
            s0 = simd.multiply_add(simd.broadcast(centred, q0 + at), values, s0)
            s1 = simd.multiply_add(simd.broadcast(centred, q1 + at), values, s1)
            s2 = simd.multiply_add(simd.broadcast(centred, q2 + at), values, s2)
            s3 = simd.multiply_add(simd.broadcast(centred, q3 + at), values, s3)
            s4 = simd.multiply_add(simd.broadcast(centred, q4 + at), values, s4)
            s5 = simd.multiply_add(simd.broadcast(centred, q5 + at), values, s5)
        for column in range(width, columns):
            at = column * SIMD_WIDTH
            values = simd.load(panels, base + SIMD_WIDTH + at)
            s0 = simd.add(s0, simd.where_unequal(simd.broadcast(centred, q0 + at), values, cost))
            s1 = simd.add(s1, simd.where_unequal(simd.broadcast(centred, q1 + at), values, cost))
            s2 = simd.add(s2, simd.where_unequal(simd.broadcast(centred, q2 + at), values, cost))
            s3 = simd.add(s3, simd.where_unequal(simd.broadcast(centred, q3 + at), values, cost))
            s4 = simd.add(s4, simd.where_unequal(simd.broadcast(centred, q4 + at), values, cost))
            s5 = simd.add(s5, simd.where_unequal(simd.broadcast(centred, q5 + at), values, cost))
        simd.store(sums, place, s0)
        simd.store(sums, place + line, s1)
        simd.store(sums, place + 2 * line, s2)
        simd.store(sums, place + 3 * line, s3)
        simd.store(sums, place + 4 * line, s4)
        simd.store(sums, place + 5 * line, s5)


@inlined
def ranked_lane(values: simd.Vector, wanted: int, space: np.ndarray) -> np.float32:
    """The `wanted`-th smallest of the values, or infinity if they are too few."""
    simd.store(space, 0, values)
    limit = np.float32(np.inf)
    for lane in range(SIMD_WIDTH):
        enough = simd.count_bits(simd.at_most(values, simd.broadcast(space, lane))) >= wanted
        limit = min(limit, space[lane] if enough else limit)
    return limit


@inlined
def _between(sums: np.ndarray, place: int, size: int, low: Rough, high: Rough) -> int:
    """One bit for each of the next 64 sums: whether it is above `low` and at most `high`."""
    bits = 0
    for at in range(place, min(place + PACKET, size), SIMD_WIDTH):
        values = simd.load(sums, at)
        bits |= (
            simd.at_most(values, simd.constant(high)) & ~simd.at_most(values, simd.constant(low))
        ) << (at - place)
    return bits


@inlined
def _scan_leaf(
    tree: BoxTree,
    rows: DenseRows,
    queries: DenseRows,
    lists: Lists,
    packet: np.ndarray,
    node: int,
    active: int,
    work: Scratch,
) -> None:
    count = _centre_queries(tree, rows.numbers.shape[1], node, active, work)
    start, k = tree.nodes[node, START], lists.found.shape[1]
    size = (tree.nodes[node, STOP] - start + SIMD_WIDTH - 1) & -SIMD_WIDTH
    panels = tree.panels[tree.nodes[node, PANEL] :][: size // SIMD_WIDTH]
    width, mismatch = rows.numbers.shape[1], _rough_mismatch(tree, rows)
    for first in range(0, count, TILE):
        _tiles(panels, work.centred, work.members[first:], width, mismatch, work.sums)
        for slot in range(first, min(first + TILE, count)):
            sums, member = work.sums[slot - first], work.members[slot]
            least = simd.constant(np.inf)
            for place in range(0, size, SIMD_WIDTH):
                least = simd.minimum(simd.load(sums, place), least)
            limit = _limit(tree, member, work)
            promising = simd.count_bits(simd.at_most(least, simd.constant(limit)))
            if not promising:
                continue
            # Trying the likeliest rows first tightens the limit before the others are looked at.
            query = packet[member]
            low: Rough = -np.inf
            high = ranked_lane(least, k + 1, work.least) if promising > k + 2 else np.inf
            while low < limit:
                for place in range(0, size, PACKET):
                    shortlist = _between(sums, place, size, low, min(high, limit))
                    while shortlist:
                        row = tree.order[start + place + simd.lowest_bit(shortlist)]
                        shortlist &= shortlist - 1
                        if row != lists.itself[query]:
                            offer(lists, query, row, exact(queries, lists.source[query], rows, row))
                    if high == np.inf or place + PACKET >= size:
                        work.reach[member] = _reach(tree, lists, query, work.slack[member])
                        limit = _limit(tree, member, work)
                low, high = high, np.inf


@inlined
def _nearer_child(tree: BoxTree, node: int, active: int, work: Scratch) -> int:
    """0 or 1: the side of the node's split on which most active queries lie."""
    column, columns = tree.nodes[node, COLUMN], tree.low.shape[1]
    if column < 0:
        return 0
    edge = simd.broadcast(tree.high, tree.nodes[node, CHILD] * columns + column)
    below = 0
    for group in range(GROUPS):
        values = simd.load(work.rough, (group * columns + column) * SIMD_WIDTH)
        below |= simd.at_most(values, edge) << (group * SIMD_WIDTH)
    return 2 * simd.count_bits(below & active) < simd.count_bits(active)


@kernel
def walk(
    tree: BoxTree,
    rows: DenseRows,
    queries: DenseRows,
    lists: Lists,
    chosen: np.ndarray,
    homes: np.ndarray,
    start_at_home: bool,
    leaf_budget: int,
    work: Scratch,
) -> None:
    """Improve the chosen queries' lists from their home leaves and up to `leaf_budget` others.

    A home of -1 means none.
    """
    for first in range(0, len(chosen), PACKET):
        packet, home = chosen[first : first + PACKET], homes[first : first + PACKET]
        _load_packet(tree, queries, lists, packet, work)
        depth, budget, next_member = 1, leaf_budget, 0 if start_at_home else len(packet)
        work.stack[0, 0], work.stack[0, 1] = 0, -1
        while next_member < len(packet) or (depth and budget):
            at_home = next_member < len(packet)
            if at_home:
                node, active = home[next_member], 0
                while next_member < len(packet) and home[next_member] == node:
                    active |= 1 << next_member
                    next_member += 1
            else:
                depth -= 1
                node, active = work.stack[depth, 0], work.stack[depth, 1]
            active = _near_box(tree, rows, node, active, work)
            child = tree.nodes[node, CHILD]
            if active and child and not at_home:
                side = _nearer_child(tree, node, active, work)
                work.stack[depth, 0], work.stack[depth, 1] = child + 1 - side, active
                work.stack[depth + 1, 0], work.stack[depth + 1, 1] = child + side, active
                depth += 2
            elif active and not child:
                if not at_home:
                    others = active
                    while others:
                        member = simd.lowest_bit(others)
                        others &= others - 1
                        active &= ~((home[member] == node) << member)
                    budget -= active != 0
                if active:
                    _scan_leaf(tree, rows, queries, lists, packet, node, active, work)
