"""Bins for the growers of trees, and their trees back in the matrix's own values."""

from typing import NamedTuple, Self

import numpy as np

from lopsided._data.sources import quota_rows
from lopsided._kernels import frozen
from lopsided.model._predictors import LEAF, Trees
lazy from lopsided._kernels.bins import MOST_BINS, find_bins
lazy from lopsided._kernels.simd import SIMD_WIDTH

_SORTED_ROWS = 2_000


class Bins(NamedTuple):
    """For each column, its rising `edges`, and its count of bins."""

    edges: np.ndarray
    sizes: np.ndarray

    @classmethod
    def fit(cls, matrix: np.ndarray, codes: np.ndarray, most: int) -> Self:
        """At `most` so many bins. A rare class has a large say in where their edges lie."""
        cells = np.sort(matrix[quota_rows(codes, _SORTED_ROWS, 0)[0]].T.copy(), axis=1)
        rises = cells[:, 1:] > cells[:, :-1]
        # Half the bins go by rows, and half by distinct values, so that a rare value is not lost.
        distinct = rises.cumsum(axis=1, dtype=np.float32)
        places = distinct / (rises.sum(axis=1, keepdims=True, dtype=np.float32) + 1)
        places += np.arange(1, cells.shape[1], dtype=np.float32) / cells.shape[1]
        columns, rows = np.nonzero(rises)
        steps = columns * most + (places[columns, rows] * np.float32((most - 1) / 2)).astype(int)
        is_edge = np.diff(steps, prepend=-1) > 0
        columns, rows = columns[is_edge], rows[is_edge]
        low, high = cells[columns, rows], cells[columns, rows + 1]
        middle, counts = low / 2 + high / 2, np.bincount(columns, minlength=len(cells))
        edges = np.full((len(cells), MOST_BINS), np.inf, np.float32)
        edges[np.arange(MOST_BINS) < counts[:, None]] = np.where(middle < high, middle, low)
        return cls(edges, counts + 1)

    @classmethod
    def even(cls, matrix: np.ndarray) -> Self:
        """Of equal width."""
        low, high = matrix.min(axis=0), matrix.max(axis=0)
        edges = np.linspace(low, high, MOST_BINS + 1, dtype=np.float32)[1:].T.copy()
        edges[:, -1] = np.inf
        return cls(edges, np.full(len(edges), MOST_BINS))

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """A line for each column."""
        bins = np.empty(matrix.shape[::-1], np.uint8)
        coarse = self.edges[:, SIMD_WIDTH - 1 :: SIMD_WIDTH].copy()
        find_bins(frozen(matrix, np.float32), self.edges, coarse, bins)
        return bins

    def trees(
        self,
        nodes: np.ndarray,
        sizes: np.ndarray,
        values: np.ndarray,
        base: np.ndarray,
        outputs: np.ndarray,
    ) -> Trees:
        """From trees of these `sizes` laid end to end, and a line of `values` for each leaf."""
        roots, is_leaf = sizes.cumsum() - sizes, nodes["left"] == LEAF
        columns, last = (np.where(is_leaf, 0, nodes[name]) for name in ("column", "bin"))
        left = nodes["left"] + roots.repeat(sizes)
        return Trees(
            roots=roots,
            outputs=outputs,
            feature=np.where(is_leaf, LEAF, columns).astype(np.int32),
            threshold=np.where(is_leaf, 0, self.edges[columns, last]).astype(float),
            left=np.where(is_leaf, is_leaf.cumsum() - 1, left).astype(np.int32),
            right=np.where(is_leaf, 0, left + 1).astype(np.int32),
            values=values.round(6),
            base=base,
            boosted=True,
        )
