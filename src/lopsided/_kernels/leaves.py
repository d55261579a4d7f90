"""Add up the leaves that rows reach in a run of trees, whose nodes each precede their children."""

from typing import NamedTuple

import numpy as np

from lopsided._kernels import inlined, kernel

LEAF = -1
BLOCK_ROWS = 256  # A block of rows and one tree fit the cache together.
_SMALL_TREE = 100  # Nodes.


class Nodes(NamedTuple):
    """`roots` ends with the count of nodes. At a leaf, `left` is a row of `values`.

    `used` lists the columns that any split looks at.
    """

    roots: np.ndarray
    outputs: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray
    used: np.ndarray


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
def _descend(
    nodes: Nodes, tree: int, block: np.ndarray, reached: np.ndarray, walking: np.ndarray
) -> None:
    """Take all rows down one level at a time, so that none waits for a branch or for memory."""
    for row in range(len(reached)):
        reached[row], walking[row] = nodes.roots[tree], row
    count = len(reached)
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
) -> None:
    """`sums` has a line for each output. `visits`, unless empty, counts the rows in each leaf.

    `columns` and `places` are room for one block.
    """
    for start in range(0, len(matrix), BLOCK_ROWS):
        block = matrix[start : start + BLOCK_ROWS]
        reached = places[: len(block)]
        for column in nodes.used:
            for row in range(len(block)):
                columns[column, row] = block[row, column]
        for tree in range(len(nodes.outputs)):
            size = nodes.roots[tree + 1] - nodes.roots[tree]
            if size <= _SMALL_TREE or nodes.feature[nodes.roots[tree]] == LEAF:
                _sieve(nodes, tree, columns, reached)
            else:
                _descend(nodes, tree, block, reached, places[BLOCK_ROWS:])
            for row in range(len(reached) if len(visits) else 0):
                visits[reached[row]] += 1
            for output in range(nodes.values.shape[1]):
                line = sums[nodes.outputs[tree] + output, start:]
                for row in range(len(reached)):
                    leaf = np.uint32(nodes.left[np.uint32(reached[row])])
                    line[row] += nodes.values[leaf, output]
