"""The named tuples of arrays that kernels pass around."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Columns of `BoxTree.nodes`. A node covers `order[START:STOP]`. Its children are CHILD and
# CHILD + 1, split on COLUMN; a leaf has CHILD 0, and its rows are packed from panel PANEL on.
START, STOP, CHILD, COLUMN, PANEL, DEPTH = range(6)
NODE_FIELDS = 6

# Below this depth nodes are halved, which bounds the stack that a walk needs.
DEEPEST_CHOSEN_SPLIT = 64
STACK = DEEPEST_CHOSEN_SPLIT + 64

PACKET = 64  # Queries that walk the tree together, one bit of an int64 each.
TILE = 6  # Queries whose sums against one panel fit the registers together.

# Rough values are clamped here so that no float32 sum overflows. Clamping only shortens distances.
ROUGH_LIMIT = 2.0**52

LEAF = -1  # In `Nodes.feature`.
BLOCK_ROWS = 256  # A block of rows and one decision tree fit the cache together.


class DenseRows(NamedTuple):
    """Dense rows: float64 numbers, int32 category codes, and what two unequal codes cost."""

    numbers: NDArray[np.float64]
    codes: NDArray[np.int32]
    mismatch: float


class SparseRows(NamedTuple):
    """The same with compressed numbers, and each row's squared length."""

    starts: NDArray[np.int64]
    positions: NDArray[np.int32]
    values: NDArray[np.float64]
    lengths: NDArray[np.float64]
    codes: NDArray[np.int32]
    mismatch: float


class BoxTree(NamedTuple):
    """Rows ordered in space, with a rough float32 copy of them.

    A rough value is `(value - origin) * zoom`; codes follow the numbers unchanged. A panel holds
    sixteen rows of a leaf: half their squared distance from its centre, then column by column
    their negated offset from that centre, then their codes.
    """

    order: NDArray[np.int64]
    nodes: NDArray[np.int64]
    cuts: NDArray[np.float64]
    low: NDArray[np.float32]
    high: NDArray[np.float32]
    centre: NDArray[np.float32]
    panels: NDArray[np.float32]
    origin: NDArray[np.float64]
    zoom: float
    error: float  # Bounds the relative float32 error of a squared distance.


class Quantised(NamedTuple):
    """Rows as 16-bit whole numbers, two to each float32 cell, padded with rows that match none.

    A row's offset from the origin, zoomed, is about its numbers times its scale over the root of 2.
    `lengths` are those offsets' squared lengths, lowered. A panel holds sixteen rows, cell by cell.
    """

    cells: NDArray[np.float32]
    scales: NDArray[np.float32]
    lengths: NDArray[np.float32]
    panels: NDArray[np.float32]


class Lists(NamedTuple):
    """For each query, the nearest rows found so far, ordered by (squared distance, row)."""

    squared: NDArray[np.float64]
    found: NDArray[np.int64]
    source: np.ndarray  # The query's row among the query points.
    itself: NDArray[np.int64]  # The row that it must not find, or -1.
    enough: NDArray[np.float64]  # It may stop once its whole list is nearer than this.


class Scratch(NamedTuple):
    """One thread's working space for a packet of queries."""

    rough: NDArray[np.float32]
    centred: NDArray[np.float32]
    reach: NDArray[np.float32]
    slack: NDArray[np.float64]
    lengths: NDArray[np.float32]
    members: NDArray[np.int64]
    least: NDArray[np.float32]
    sums: NDArray[np.float32]
    stack: NDArray[np.int64]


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
