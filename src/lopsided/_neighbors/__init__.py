"""Exact nearest neighbours.

Results are those of a float64 search of every pair, ordered by (distance, row number), with a row
left out of its own list by number. They do not depend on leaf size or thread count.

Three things make that fast:

1. Tiles. Six queries meet sixteen rows in registers, in float32. That only shortlists, under a
   proven error bound; float64 decides.
2. Order in space. Rows sit in a tree of boxes, which packets of close queries walk together. Each
   query drops out of the boxes beyond its own k-th distance.
3. Asking less. `ClassSearch` stops as soon as the classes of a row's neighbours are certain.

Importing this package loads numba, so code that may not need it imports it late.
"""

from lopsided._neighbors.by_class import ClassSearch, class_search
from lopsided._neighbors.farthest import farthest_between
from lopsided._neighbors.index import Neighbors
from lopsided._neighbors.mixed import mixed_lists
from lopsided._neighbors.nearest import (
    nearest_among,
    nearest_between,
    nearest_in,
    reduce_distances,
)
from lopsided._neighbors.sweep import classes_in_blocks

__all__ = [
    "ClassSearch", "Neighbors", "class_search", "classes_in_blocks", "farthest_between",
    "mixed_lists", "nearest_among", "nearest_between", "nearest_in", "reduce_distances",
]  # fmt: skip
