"""Order rows in space, and pack each leaf for the scan."""

import math

import numpy as np

from lopsided._kernels import inlined, kernel, simd
from lopsided._kernels.layout import (
    CHILD,
    COLUMN,
    DEEPEST_CHOSEN_SPLIT,
    DEPTH,
    PANEL,
    ROUGH_LIMIT,
    START,
    STOP,
    BoxTree,
    DenseRows,
)
from lopsided._kernels.simd import SIMD_WIDTH

SAMPLE = 63  # Rows of a node that choose its split.


@inlined
def _cell(rows: DenseRows, row: int, column: int) -> float:
    width = rows.numbers.shape[1]
    return rows.numbers[row, column] if column < width else rows.codes[row, column - width]


@inlined
def _widest_column(rows: DenseRows, members: np.ndarray, stride: int, spreads: np.ndarray) -> int:
    """The column in which every `stride`-th member differs most from the next; -1 if none does."""
    width = rows.numbers.shape[1]
    for column in range(len(spreads)):
        spreads[column] = 0.0
    for at in range(stride, len(members), stride):
        a, b = members[at - stride], members[at]
        for column in range(width):
            spreads[column] += abs(rows.numbers[a, column] - rows.numbers[b, column])
        for column in range(rows.codes.shape[1]):
            spreads[width + column] += rows.codes[a, column] != rows.codes[b, column]
    widest, most = -1, 0.0
    for column in range(len(spreads)):
        extent = spreads[column] * (1.0 if column < width else math.sqrt(rows.mismatch))
        if extent > most:
            widest, most = column, extent
    return widest


@inlined
def _middle_cut(
    rows: DenseRows, members: np.ndarray, stride: int, column: int, sample: np.ndarray
) -> float:
    """A value near the column's median that has some members at or below it and some above."""
    count, largest = 0, -np.inf
    for at in range(0, len(members), stride):
        value = _cell(rows, members[at], column)
        largest = max(largest, value)
        if count < len(sample):
            sample[count] = value
            count += 1
    cut, best = np.inf, 2 * count
    for a in range(count):
        at_or_below = 0
        for b in range(count):
            at_or_below += sample[b] <= sample[a]
        if sample[a] < largest and abs(2 * at_or_below - count) < best:
            cut, best = sample[a], abs(2 * at_or_below - count)
    if cut == np.inf:
        for row in members:
            cut = min(cut, _cell(rows, row, column))
    return cut


@inlined
def _partition(
    rows: DenseRows, members: np.ndarray, column: int, cut: float, spare: np.ndarray
) -> int:
    """Move members at or below the cut to the front, keeping their order; return how many."""
    # Reading in a loop of its own lets the cache misses overlap.
    for at in range(len(members)):
        spare[at] = _cell(rows, members[at], column) <= cut
    below = above = 0
    for at in range(len(members)):
        row, is_below = members[at], spare[at]
        members[below] = spare[above] = row
        below += is_below
        above += 1 - is_below
    for at in range(above):
        members[below + at] = spare[at]
    return below


@kernel
def grow(
    rows: DenseRows,
    order: np.ndarray,
    nodes: np.ndarray,
    cuts: np.ndarray,
    leaf_size: int,
    copies: int,
    by_value: bool,
    spare: np.ndarray,
    spreads: np.ndarray,
    sample: np.ndarray,
) -> tuple[int, int]:
    """Split nodes down to leaves; return the counts of nodes and panels.

    Of many identical rows only the first `copies` stay, as no list can hold the others.
    """
    nodes[0, STOP] = len(order)
    node, n_nodes, n_panels = 0, 1, 0
    while node < n_nodes:
        start, stop = nodes[node, START], nodes[node, STOP]
        members = order[start:stop]
        below, column = len(members) // 2, -1
        # Halving needs few nodes, so fall back on it before the table of nodes could fill.
        roomy = n_nodes + 2 + 4 * (len(order) // leaf_size + 1) < len(nodes)
        choosing = by_value and roomy and nodes[node, DEPTH] < DEEPEST_CHOSEN_SPLIT
        if choosing and len(members) > leaf_size:
            stride = max(1, len(members) // SAMPLE)
            while True:
                column = _widest_column(rows, members, stride, spreads)
                if column >= 0 or stride == 1:
                    break
                stride = max(1, stride // 8)
            if column >= 0:
                cuts[node] = _middle_cut(rows, members, stride, column, sample)
                below = _partition(rows, members, column, cuts[node], spare)
            else:
                stop = nodes[node, STOP] = min(stop, start + copies)
                below = (stop - start) // 2
        if stop - start > leaf_size:
            nodes[node, CHILD], nodes[node, COLUMN] = n_nodes, column
            nodes[n_nodes, START], nodes[n_nodes, STOP] = start, start + below
            nodes[n_nodes + 1, START], nodes[n_nodes + 1, STOP] = start + below, stop
            nodes[n_nodes, DEPTH] = nodes[n_nodes + 1, DEPTH] = nodes[node, DEPTH] + 1
            n_nodes += 2
        else:
            nodes[node, PANEL] = n_panels
            n_panels += (stop - start + SIMD_WIDTH - 1) // SIMD_WIDTH
        node += 1
    return n_nodes, n_panels


@kernel
def choose_origin(rows: DenseRows, order: np.ndarray, origin: np.ndarray) -> float:
    """Fill `origin` with a point amid the rows; return a zoom that suits float32.

    Any choice gives exact results. A poor one only lengthens the shortlists.
    """
    a, b, c = order[0], order[len(order) // 2], order[len(order) - 1]
    for column in range(len(origin)):
        x, y, z = rows.numbers[a, column], rows.numbers[b, column], rows.numbers[c, column]
        origin[column] = max(min(x, y), min(max(x, y), z))
    extent = math.sqrt(rows.mismatch) if rows.codes.shape[1] else 0.0
    for at in range(0, len(order), max(1, len(order) // SAMPLE)):
        for column in range(len(origin)):
            extent = max(extent, abs(rows.numbers[order[at], column] - origin[column]))
    return 2.0**20 / extent if extent > 1e-140 else 1.0


@kernel
def pack_leaves(rows: DenseRows, tree: BoxTree, first: int, last: int, leaf: np.ndarray) -> None:
    """Fill the boxes, centres and panels of the leaves among nodes `first` to `last`."""
    width, columns = rows.numbers.shape[1], tree.low.shape[1]
    for node in range(first, last):
        if tree.nodes[node, CHILD]:
            continue
        members = tree.order[tree.nodes[node, START] : tree.nodes[node, STOP]]
        low, high, centre = tree.low[node], tree.high[node], tree.centre[node]
        for column in range(columns):
            low[column], high[column], centre[column] = np.inf, -np.inf, 0.0
        for at in range(len(members)):
            numbers, codes, rough = rows.numbers[members[at]], rows.codes[members[at]], leaf[at]
            for column in range(width):
                value = (numbers[column] - tree.origin[column]) * tree.zoom
                rough[column] = min(max(value, -ROUGH_LIMIT), ROUGH_LIMIT)
            for column in range(columns - width):
                rough[width + column] = codes[column]
        for at in range(len(members)):
            rough = leaf[at]
            for column in range(columns):
                low[column] = min(low[column], rough[column])
                high[column] = max(high[column], rough[column])
                centre[column] += rough[column]
        for column in range(columns):
            centre[column] /= len(members)
        for start in range(0, len(members), SIMD_WIDTH):
            panel = tree.panels[tree.nodes[node, PANEL] + start // SIMD_WIDTH]
            sixteen, length = leaf[start:], simd.constant(0.0)
            for column in range(columns):
                line = panel[1 + column]
                for lane in range(SIMD_WIDTH):
                    line[lane] = sixteen[lane, column]
            for column in range(width):
                offset = simd.subtract(
                    simd.broadcast(centre, column), simd.load(panel, (1 + column) * SIMD_WIDTH)
                )
                simd.store(panel, (1 + column) * SIMD_WIDTH, offset)
                length = simd.multiply_add(offset, offset, length)
            simd.store(panel, 0, length)
            for lane in range(SIMD_WIDTH):
                # NaN fails every comparison, so the padding past the last row is never chosen.
                filled = start + lane < len(members)
                panel[0, lane] *= 0.5 * (1.0 - tree.error) if filled else np.nan


@kernel
def enclose(tree: BoxTree) -> None:
    """Give each inner node the box around its children."""
    for node in range(len(tree.nodes) - 1, -1, -1):
        child = tree.nodes[node, CHILD]
        if child:
            for column in range(tree.low.shape[1]):
                tree.low[node, column] = min(tree.low[child, column], tree.low[child + 1, column])
                tree.high[node, column] = max(
                    tree.high[child, column], tree.high[child + 1, column]
                )


@kernel
def find_homes(tree: BoxTree, queries: DenseRows, source: np.ndarray, homes: np.ndarray) -> None:
    """Move each query from the root to the leaf that it falls in."""
    # A level at a time for a batch, as one query's steps would each wait for the last.
    for first in range(0, len(source), 64):
        for _ in range(tree.nodes[len(tree.nodes) - 1, DEPTH]):
            for at in range(first, min(first + 64, len(source))):
                node = tree.nodes[homes[at]]
                above = _cell(queries, source[at], max(node[COLUMN], 0)) > tree.cuts[homes[at]]
                homes[at] = node[CHILD] + above if node[CHILD] else homes[at]


@kernel
def sort_by_key(keys: np.ndarray, counts: np.ndarray, order: np.ndarray) -> None:
    """A stable counting sort: fill `order` with the positions of `keys` in rising order."""
    for key in keys:
        counts[key + 1] += 1
    for key in range(1, len(counts)):
        counts[key] += counts[key - 1]
    for at in range(len(keys)):
        order[counts[keys[at]]] = at
        counts[keys[at]] += 1
