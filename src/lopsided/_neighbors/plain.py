"""The index for small searches on a first run, which would wait seconds for the compiler."""

import numpy as np

from lopsided._kernels.layout import DenseRows, Lists
from lopsided._kernels.simd import RUNNING_SUMS
from lopsided._neighbors.index import WholeIndex
from lopsided._runtime.threads import spans


class PlainIndex(WholeIndex):
    """It measures every pair in NumPy."""

    def __init__(self, rows: DenseRows, members: np.ndarray) -> None:
        self.members, self.size, self._mismatch = members, len(members), rows.mismatch
        self._numbers, self._codes = (each[members].T.copy() for each in rows[:2])

    def _search(self, queries: DenseRows, lists: Lists, chosen: np.ndarray) -> None:
        k = lists.found.shape[1]
        for own in (chosen[span] for span in spans(len(chosen), 2**15 // self.size)):
            squared = self._squared(queries, lists.source[own])
            is_known = (lists.found[own, :, None] == self.members).any(axis=1)
            squared[is_known | (lists.itself[own, None] == self.members)] = np.nan  # It sorts last.
            squared = np.hstack([lists.squared[own], squared])
            found = np.hstack([lists.found[own], np.tile(self.members, (len(own), 1))])
            lines, places = np.nonzero(squared <= np.partition(squared, k - 1)[:, k - 1, None])
            squared, found = squared[lines, places], found[lines, places]
            order = np.lexsort((found, squared, lines))
            best = order[lines.searchsorted(np.arange(len(own)))[:, None] + np.arange(k)]
            lists.squared[own], lists.found[own] = squared[best], found[best]

    def _squared(self, queries: DenseRows, source: np.ndarray) -> np.ndarray:
        """Added in the order of the kernels' `exact`, so that each bit agrees."""
        sums, in_eights = np.zeros((RUNNING_SUMS, len(source), self.size)), len(self._numbers) & -8
        squares = (
            np.subtract.outer(*pair) ** 2
            for pair in zip(queries.numbers[source].T, self._numbers, strict=True)
        )
        for column in range(in_eights):
            sums[column % RUNNING_SUMS] += next(squares)
        while len(sums) > 1:
            sums = sums[::2] + sums[1::2]
        codes = zip(queries.codes[source].T, self._codes, strict=True)
        unequal = sum(np.not_equal.outer(*pair) for pair in codes)
        return sum(squares, sums[0]) + self._mismatch * unequal
