"""A table's cells as ranks, and one fold's matrix from those."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
lazy from scipy.special import ndtri

from lopsided._data import Kind
from lopsided._data.view import first_seen_codes
from lopsided._runtime.odds import logit
from lopsided.model._encoding.crossfit import CrossFit

_FEW_LEVELS, _PRIOR_ROWS = 30, 10


class RankedCells:
    """`matrix` holds each number as the normal score of its rank, and each category as a code.

    A blank number is 0, with a flag of its own. `sources` has the feature behind each column.
    """

    def __init__(self, values: np.ndarray, kinds: Sequence[Kind]) -> None:
        found = []
        for place, (column, kind) in enumerate(zip(values.T, kinds, strict=True)):
            levels, ranks, counts = np.unique(column, return_inverse=True, return_counts=True)
            if kind is Kind.CATEGORICAL:
                table = np.empty(len(levels))
                table[ranks] = first_seen_codes(ranks)
                tables = [table]
            else:
                is_blank = np.isnan(levels)
                counts = counts * ~is_blank
                scores = ndtri((counts.cumsum() - counts / 2 + 0.5) / (counts.sum() + 1))
                tables = [np.where(is_blank, 0, scores), *[is_blank] * int(is_blank.any())]
            for table in tables:
                cells = table.astype(np.float32)[ranks]
                found.append((crc32(cells.tobytes()), place, levels, table, cells))
        found.sort(key=lambda each: each[0])
        self.sources = np.array([each[1] for each in found], int)
        self.is_category = np.array([kinds[at] is Kind.CATEGORICAL for at in self.sources], bool)
        self.matrix = np.array([each[4] for each in found], np.float32).reshape(-1, len(values)).T
        self._tables = [each[2:4] for each in found]

    def of(self, values: np.ndarray) -> np.ndarray:
        """Other rows in the same terms. An unseen level gets a code that no row has."""
        matrix = np.empty((len(values), len(self.sources)), np.float32, "F")
        for at, (levels, table) in enumerate(self._tables):
            column = values[:, self.sources[at]]
            places = np.minimum(levels.searchsorted(column), len(levels) - 1)
            matrix[:, at] = table[places]
            if self.is_category[at]:
                matrix[levels[places] != column, at] = len(levels)
        return matrix


class RateEncoder:
    """Some `columns` of the cells, with each category as its levels' shift of the log-odds.

    `train` is the training rows' own matrix. Of many levels, a row's own label is kept out.
    """

    def __init__(
        self,
        cells: RankedCells,
        columns: np.ndarray,
        rows: np.ndarray,
        truth: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        self._columns, self._tables = columns, {}
        self.train, share = cells.matrix[rows][:, columns], np.average(truth, weights=weights)

        def shifts(hits: np.ndarray, seen: np.ndarray) -> np.ndarray:
            return logit((hits + _PRIOR_ROWS * share) / (seen + _PRIOR_ROWS)) - logit(share)

        for at in np.flatnonzero(cells.is_category[columns]):
            levels = self.train[:, at].astype(np.intp)
            size = int(cells.matrix[:, columns[at]].max()) + 2
            table = shifts(*(np.bincount(levels, x, size) for x in (weights * truth, weights)))
            self._tables[at] = table
            if size <= _FEW_LEVELS:
                self.train[:, at] = table[levels]
            else:
                cross = CrossFit.of(np.arange(len(levels)), None, 0)
                self.train[:, at] = shifts(*cross.sums(levels, weights * truth, weights))

    def of(self, matrix: np.ndarray) -> np.ndarray:
        encoded = matrix[:, self._columns]
        for at, table in self._tables.items():
            encoded[:, at] = table[encoded[:, at].astype(np.intp)]
        return encoded
