"""Share out one predictor's scores among its players, which are sets of the matrix's columns."""

import numpy as np

from lopsided._kernels import frozen
from lopsided._kernels.shapley import BLOCK_ROWS, Paths, Room, add_shapley_values, trace_paths
from lopsided._runtime.threads import end_if_abandoned
from lopsided.model._predictors import LEAF, Linear, Trees


class LinearShapley:
    """`players` has one for each column, and `expected` is the mean score of the usual rows."""

    def __init__(self, linear: Linear, players: np.ndarray) -> None:
        assert linear.means is not None
        self._linear, self._players = linear, players
        self.expected = linear.scores(linear.means)

    def add(self, matrix: np.ndarray, slopes: np.ndarray, found: np.ndarray) -> None:
        """To `found`, rows x players, the values of the outputs' sum, each times its slope."""
        terms = (matrix - self._linear.means) * (slopes @ self._linear.weights.T)
        np.add.at(found.T, self._players, terms.T)


class TreeShapley:
    """The same for trees."""

    def __init__(self, trees: Trees, players: np.ndarray) -> None:
        assert trees.covers is not None
        self._trees, size, leaves = trees, len(trees.feature), np.flatnonzero(trees.feature == LEAF)
        self._paths = paths = Paths(*np.zeros((5, size), np.int32), *np.ones((4, size)))
        paths.covers[leaves] = trees.covers[trees.left[leaves]]
        trace_paths(trees.nodes, frozen(players, np.int32), paths)

        most = (int(paths.width.max()) + 1) // 2
        self._rules = np.zeros((most + 1, 2, most))
        for count in range(1, most + 1):
            points, weights = np.polynomial.legendre.leggauss(count)
            self._rules[count, :, :count] = (points + 1) / 2, weights / 2
        self.expected = trees.base.astype(float)
        firsts = trees.outputs[trees.roots.searchsorted(leaves, "right") - 1]
        shares = paths.reach[leaves, None] * trees.values[trees.left[leaves]]
        np.add.at(self.expected, firsts[:, None] + np.arange(shares.shape[1]), shares)

    def add(self, matrix: np.ndarray, slopes: np.ndarray, found: np.ndarray) -> None:
        end_if_abandoned()
        size, depth = min(BLOCK_ROWS, len(matrix)), int(self._paths.depth.max()) + 1

        def in_blocks(rows: np.ndarray, dtype: type) -> np.ndarray:
            padded = np.pad(rows, ((0, -len(rows) % size), (0, 0)))
            return frozen(padded.reshape(-1, size, rows.shape[1]).transpose(0, 2, 1), dtype)

        blocks = in_blocks(matrix, np.float32)
        products, sums = np.ones((2, depth, self._rules.shape[2], size))
        room = Room(products, sums, np.ones((depth, size)))
        values = np.zeros((len(blocks), found.shape[1], size))
        given = blocks, in_blocks(slopes, np.float64), self._trees.nodes, self._paths
        add_shapley_values(*given, self._rules, room, values)
        found += values.transpose(0, 2, 1).reshape(-1, found.shape[1])[: len(found)]
