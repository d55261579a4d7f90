"""Rows as distances see them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
lazy from scipy import sparse

from lopsided._data.base import Table
from lopsided._data.blocked import BlockedTable
from lopsided._data.containers import as_table
from lopsided._runtime.threads import run_all, spans


@dataclass(frozen=True)
class Points:
    """Finite float64 `numbers` (dense or CSR) beside int32 category `codes`.

    The squared distance of two rows is the sum of their numbers' squared differences, plus
    `mismatch` for each category in which they differ. Points that are `on_sphere` have numbers of
    length 1, so that half of it is the cosine distance.
    """

    numbers: Any
    codes: np.ndarray
    mismatch: float = 1.0
    on_sphere: bool = False

    @classmethod
    def of_numbers(cls, numbers: Any) -> Points:
        return cls(numbers, np.empty((numbers.shape[0], 0), np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.numbers, np.ndarray)

    @property
    def width(self) -> int:
        return int(self.numbers.shape[1] + self.codes.shape[1])

    def take(self, rows: np.ndarray | slice) -> Points:
        return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])

    def by_direction(self) -> Points:
        """For cosine distance. A category weighs as much as a typical number then does.

        Rows of zeros have no direction, so they share one of their own, at right angles to all.
        """
        count, width = self.numbers.shape
        if self.is_sparse:
            lengths = np.sqrt(np.asarray(self.numbers.multiply(self.numbers).sum(axis=1)).ravel())
            unit = self.numbers.copy()
            unit.data /= np.where(lengths == 0, 1, lengths).repeat(np.diff(unit.indptr))
            unit = sparse.hstack([unit, sparse.csr_matrix(lengths[:, None] == 0)], format="csr")
        else:
            unit = np.empty((count, width + 1))

            def fill(part: slice) -> None:
                rows = self.numbers[part]
                lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
                unit[part, -1] = lengths == 0
                np.divide(rows, (lengths + unit[part, -1])[:, None], out=unit[part, :-1])

            run_all(fill, spans(count, 2**17 // (width + 1)))
        return Points(unit, self.codes, 1 / max(width, 1), on_sphere=True)

    def distances(self, squared: np.ndarray) -> np.ndarray:
        """Euclidean or cosine distances, written over the `squared` ones of a search."""
        return np.divide(squared, 2, out=squared) if self.on_sphere else np.sqrt(squared, squared)

    @staticmethod
    def join(parts: Sequence[Points]) -> Points:
        """Dense points, one part after another."""
        numbers, codes = zip(*((part.numbers, part.codes) for part in parts), strict=True)
        return replace(parts[0], numbers=np.concatenate(numbers), codes=np.concatenate(codes))

    def as_matrix(self) -> Any:
        """A matrix with the same Euclidean distances, for estimators that know no categories."""
        if not self.codes.shape[1]:
            return self.numbers
        levels = self.codes.max(axis=0) + 1
        columns = (self.codes + (np.cumsum(levels) - levels)).ravel().astype(np.int32)
        starts = np.arange(0, columns.size + 1, self.codes.shape[1], dtype=np.int32)
        heights = np.full(columns.size, np.sqrt(self.mismatch / 2))
        one_hot = sparse.csr_matrix((heights, columns, starts), (len(self), int(levels.sum())))
        if not self.is_sparse and one_hot.shape[1] <= 8 * self.width:
            return np.hstack([self.numbers, one_hot.toarray()])
        return sparse.hstack([sparse.csr_matrix(self.numbers), one_hot], format="csr")


@dataclass(frozen=True)
class BlockedPoints:
    """The points of a table in blocks. `see` gives those of any of its rows, in one space."""

    table: BlockedTable
    see: Callable[[Table], Points]

    def __len__(self) -> int:
        return self.table.n_rows

    def take(self, rows: np.ndarray) -> Points:
        return self.see(as_table(self.table.take(rows)))

    def distances(self, squared: np.ndarray) -> np.ndarray:
        return self.see(self.table.like).distances(squared)

    def visit(self, work: Callable[[Points, Any], Any], given: Mapping[int, Any]) -> Iterator[Any]:
        return self.table.visit(partial(_on_points, self.see, work), given)


def _on_points(
    see: Callable[[Table], Points], work: Callable[[Points, Any], Any], block: Table, given: Any
) -> Any:
    return work(see(block), given)


AnyPoints = Points | BlockedPoints
