"""Add up the leaves that rows reach in a run of trees, whose nodes each precede their children."""

import numpy as np

from lopsided._kernels import inlined, kernel, simd
from lopsided._kernels.layout import BLOCK_ROWS, LEAF, Nodes
from lopsided._kernels.simd import SIMD_WIDTH

_SMALL_TREE = 100  # Nodes.
_CROWD, _FEW = 64, 12  # Rows.


@inlined
def _sieve(nodes: Nodes, tree: int, columns: np.ndarray, reached: np.ndarray) -> None:
    """Apply every split to every row: more comparisons, but branchless and vectorised."""
    for row in range(len(reached)):
        reached[row] = nodes.roots[tree]
    for node in range(nodes.roots[tree], nodes.roots[tree + 1]):
        if nodes.feature[node] != LEAF:
            cells, limit = columns[nodes.feature[node]], nodes.threshold[node]
            here = np.int32(node)
            left, right = np.int32(nodes.left[node] - here), np.int32(nodes.right[node] - here)
            for row in range(len(reached)):
                # A sum, since a choice would be compiled to masked stores, which are slow.
                step = left if cells[row] <= limit else right
                reached[row] += step if reached[row] == here else np.int32(0)


@inlined
def _follow_crowds(
    nodes: Nodes, tree: int, columns: np.ndarray, reached: np.ndarray, stack: np.ndarray
) -> None:
    """Take rows down together, one bit each, for as long as many go the same way."""
    for start in range(0, len(reached), _CROWD):
        depth, size = 1, min(len(reached) - start, _CROWD)
        stack[0], stack[1] = nodes.roots[tree], -1 if size == _CROWD else (1 << size) - 1
        while depth:
            depth -= 1
            node, rows = stack[2 * depth], stack[2 * depth + 1]
            if nodes.feature[node] == LEAF or simd.count_bits(rows) < _FEW:
                while rows:
                    reached[start + simd.lowest_bit(rows)] = node
                    rows &= rows - 1
                continue
            place = nodes.feature[node] * BLOCK_ROWS + start
            limit = simd.constant(nodes.threshold[node])
            left = 0
            for at in range(0, _CROWD, SIMD_WIDTH):
                left |= simd.at_most(simd.load(columns, place + at), limit) << at
            stack[2 * depth], stack[2 * depth + 1] = nodes.left[node], rows & left
            depth += (rows & left) != 0
            stack[2 * depth], stack[2 * depth + 1] = nodes.right[node], rows & ~left
            depth += (rows & ~left) != 0


@inlined
def _descend(nodes: Nodes, block: np.ndarray, reached: np.ndarray, walking: np.ndarray) -> None:
    """Take rows on down one level at a time, so that none waits for a branch or for memory."""
    count = 0
    for row in range(len(reached)):
        walking[count] = row
        count += nodes.feature[reached[row]] != LEAF
    while count:
        kept = 0
        for at in range(count):
            # Unsigned positions spare numba its test for negative ones.
            own = np.uint32(walking[at])
            node = np.uint32(reached[own])
            left, right = nodes.left[node], nodes.right[node]
            goes_left = block[own, np.uint32(nodes.feature[node])] <= nodes.threshold[node]
            reached[own] = child = right + goes_left * (left - right)
            walking[np.uint32(kept)] = own
            kept += nodes.feature[np.uint32(child)] != LEAF
        count = kept


@kernel
def add_leaves(
    matrix: np.ndarray,
    nodes: Nodes,
    sums: np.ndarray,
    visits: np.ndarray,
    columns: np.ndarray,
    places: np.ndarray,
    stack: np.ndarray,
) -> None:
    """`sums` has a line for each output. `visits`, unless empty, counts the rows in each leaf.

    `columns`, `places` and `stack` are room for one block.
    """
    for start in range(0, len(matrix), BLOCK_ROWS):
        block = matrix[start : start + BLOCK_ROWS]
        reached = places[: len(block)]
        for column in nodes.used:
            for row in range(len(block)):
                columns[column, row] = block[row, column]
        for tree in range(len(nodes.outputs)):
            size = nodes.roots[tree + 1] - nodes.roots[tree]
            if size <= _SMALL_TREE:
                _sieve(nodes, tree, columns, reached)
            else:
                _follow_crowds(nodes, tree, columns, reached, stack)
                _descend(nodes, block, reached, places[BLOCK_ROWS:])
            for row in range(len(reached) if len(visits) else 0):
                visits[reached[row]] += 1
            for output in range(nodes.values.shape[1]):
                line = sums[nodes.outputs[tree] + output, start:]
                for row in range(len(reached)):
                    leaf = np.uint32(nodes.left[np.uint32(reached[row])])
                    line[row] += nodes.values[leaf, output]
