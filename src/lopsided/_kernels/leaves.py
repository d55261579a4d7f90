"""Add up the leaves that rows reach in a run of trees, whose nodes each precede their children."""

from typing import NamedTuple

import numpy as np

from lopsided._kernels import inlined, kernel

LEAF = -1
BLOCK_ROWS = 256  # A block of rows and one tree fit the cache together.
_SMALL_TREE = 100  # Nodes.


class Nodes(NamedTuple):
    """`roots` ends with the count of nodes. At a leaf, `left` is a row of `values`."""

    roots: np.ndarray
    outputs: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray


@inlined
def _sieve(nodes: Nodes, tree: int, columns: np.ndarray, reached: np.ndarray) -> None:
    """Apply every split to every row: more comparisons, but branchless and vectorised."""
    for row in range(len(reached)):
        reached[row] = nodes.roots[tree]
    for node in range(nodes.roots[tree], nodes.roots[tree + 1]):
        if nodes.feature[node] != LEAF:
            cells, limit = columns[nodes.feature[node]], nodes.threshold[node]
            here, left, right = np.int32(node), nodes.left[node], nodes.right[node]
            for row in range(len(reached)):
                child = left if cells[row] <= limit else right
                reached[row] = child if reached[row] == here else reached[row]


@inlined
def _descend(nodes: Nodes, tree: int, block: np.ndarray, reached: np.ndarray) -> None:
    for row in range(len(reached)):
        # Unsigned positions spare numba its test for negative ones.
        node = np.uint32(nodes.roots[tree])
        while nodes.feature[node] != LEAF:
            if block[row, np.uint32(nodes.feature[node])] <= nodes.threshold[node]:
                node = np.uint32(nodes.left[node])
            else:
                node = np.uint32(nodes.right[node])
        reached[row] = node


@kernel
def add_leaves(
    matrix: np.ndarray, nodes: Nodes, sums: np.ndarray, columns: np.ndarray, places: np.ndarray
) -> None:
    """`sums` has a line for each output. `columns` and `places` are room for one block."""
    for start in range(0, len(matrix), BLOCK_ROWS):
        block = matrix[start : start + BLOCK_ROWS]
        reached = places[: len(block)]
        for row in range(len(block)):
            for column in range(block.shape[1]):
                columns[column, row] = block[row, column]
        for tree in range(len(nodes.outputs)):
            if nodes.roots[tree + 1] - nodes.roots[tree] <= _SMALL_TREE:
                _sieve(nodes, tree, columns, reached)
            else:
                _descend(nodes, tree, block, reached)
            for output in range(nodes.values.shape[1]):
                line = sums[nodes.outputs[tree] + output, start:]
                for row in range(len(reached)):
                    leaf = np.uint32(nodes.left[np.uint32(reached[row])])
                    line[row] += nodes.values[leaf, output]
