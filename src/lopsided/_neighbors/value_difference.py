"""Distances between rows of categories (Stanfill and Waltz, 1986), a tile at a time."""

from collections.abc import Sequence

import numpy as np

from lopsided._data.points import Points
from lopsided._kernels import frozen
from lopsided._kernels.distances import select_nearest
from lopsided._kernels.value_difference import add_column
from lopsided._neighbors.index import empty_lists
from lopsided._neighbors.nearest import nearest_among
from lopsided._runtime.threads import in_threads, spans

_TILE_CELLS = 2**18


def class_shares(levels: np.ndarray, n_levels: int, classes: np.ndarray) -> np.ndarray:
    """For each level of a column, the share of its rows in each class; zeros if it has none."""
    n_classes = int(classes.max()) + 1
    cells = np.bincount(levels * np.int64(n_classes) + classes, minlength=n_levels * n_classes)
    counts = cells.reshape(n_levels, n_classes)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


class ValueDifferences:
    """Distances to the rows of `codes`, given each column's `class_shares`."""

    def __init__(
        self, shares: Sequence[np.ndarray], codes: np.ndarray, norm: int = 1, power: int = 2
    ) -> None:
        self._shares, self._codes, self._form = shares, codes, (int(norm), int(power))
        found = (np.unique(column, return_inverse=True) for column in codes.T)
        self._columns = [
            (frozen(present, np.int64), frozen(at, np.uint32)) for present, at in found
        ]
        self.tile_height = max(1, _TILE_CELLS // len(codes))

    def add_to(self, distances: np.ndarray, queries: np.ndarray) -> None:
        lookup = np.empty(len(self._codes))
        by_column = frozen(queries.T, np.int64)
        for shares, asked, column in zip(self._shares, by_column, self._columns, strict=True):
            add_column(shares, asked, *column, *self._form, lookup, distances)

    def nearest(self, rows: np.ndarray, k: int) -> np.ndarray:
        """The k nearest other rows of those at `rows`."""
        if self._shares[0].shape[1] == 2 and self._form == (1, 2):
            # With two classes, this is four times the squared distance between shares of one.
            pairs = zip(self._shares, self._codes.T, strict=True)
            numbers = np.column_stack([shares[levels, 0] for shares, levels in pairs])
            return nearest_among(Points.of_numbers(numbers), k, rows).rows

        def work(span: slice) -> np.ndarray:
            lists = empty_lists(rows[span], k, own_rows=True)
            distances = np.zeros((len(lists.found), len(self._codes)))
            self.add_to(distances, self._codes[rows[span]])
            select_nearest(distances, lists)
            return lists.found

        return np.concatenate(list(in_threads(work, spans(len(rows), self.tile_height))))
