"""The numeric view of a table. It serves distances only; output is never written from it.

* Dates count days, and booleans 0 and 1.
* With `scale`, numbers and dates are divided by their standard deviation in the whole table.
* A blank number stands at its column's mean, and one standard deviation away on an axis of its own.
  Its squared distance to a filled cell is then that expected of a random cell.
* Categories are codes, a blank being one more. Two that differ are one typical standard deviation
  apart: the median over the numeric columns, as in SMOTE-NC.
* A column of vectors adds their coordinates as they are, even with `scale`.
* With `cosine`, each row's numbers are last brought to length 1.

Means and typical deviations come from the rows asked for, so compare only points of one call.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import sparse

from lopsided._data.base import Kind, RowChoice, Table, pick
from lopsided._data.moments import Moments, moments
from lopsided._data.points import AnyPoints, Points
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.threads import run_all, spans
from lopsided.exceptions import InputError

LARGEST = 1e150  # Beyond it, squared distances overflow.

# Scaled values are rounded to this many steps a deviation. Otherwise the rounding errors of one
# unit or another would decide between equal distances.
_STEPS = 2.0**32

# Sparse rows are searched as dense ones while that is faster and costs little memory.
_DENSE_SHARE, _DENSE_CELLS = 0.02, 8_000_000


def first_seen_codes(codes: np.ndarray) -> np.ndarray:
    """Renumber codes (blanks too) from 0 in order of appearance, the same in every container."""
    firsts = np.full(int(codes.max()) + 2, len(codes))
    firsts[codes[::-1]] = np.arange(len(codes) - 1, -1, -1)
    return firsts.argsort().argsort().astype(np.int32).take(codes)


def typical_deviation(deviations: np.ndarray) -> float:
    """The median deviation; where most columns are constant, that of the others."""
    if len(deviations) and (median := np.median(deviations)) > 0:
        return float(median)
    return float(np.median(deviations[deviations > 0])) if deviations.any() else 1.0


Units = tuple[np.ndarray, np.ndarray]  # What scaling subtracts from each column, then divides by.


class Filling(NamedTuple):
    """How blanks and categories enter distances."""

    found: Moments
    mismatch: float
    cosine: bool

    def points(self, numbers: Any, codes: np.ndarray) -> Points:
        if self.found.has_blanks.any():
            numbers = _fill_blanks(numbers, self.found)
        points = Points(numbers, codes, self.mismatch)
        return points.by_direction() if self.cosine else points


class View:
    """`categorical` columns count as categories whatever their type; `ignored` ones not at all.

    `units` are those of a larger table that this one is part of. An infinity is refused, unless
    it `is_lenient` and takes that for a blank.
    """

    def __init__(
        self,
        table: Table,
        *,
        scale: bool = False,
        cosine: bool = False,
        categorical: Iterable[int] = (),
        ignored: Iterable[int] = (),
        units: Units | None = None,
        is_lenient: bool = False,
    ) -> None:
        self.table, self.scale, self._units, self.is_lenient = table, scale, units, is_lenient
        self.ignored, self.declared = frozenset(ignored), frozenset(categorical)
        self.cosine = cosine

    @cached_property
    def vectors(self) -> list[int]:
        others = self.ignored | self.declared
        return [at for at in self.table.vector_columns if at not in others]

    @cached_property
    def categorical(self) -> list[int]:
        found = set(self.declared)
        if self.table.matrix is None:
            found.update(at for at, kind in enumerate(self.table.kinds) if kind is Kind.CATEGORICAL)
        return sorted(found.difference(self.ignored, self.vectors))

    @cached_property
    def numeric(self) -> list[int]:
        """The columns of `numbers`: numbers, dates and booleans."""
        others = self.ignored.union(self.categorical, self.vectors)
        every = range(self.table.n_columns)
        return [at for at in every if at not in others] if others else list(every)

    @cached_property
    def quantities(self) -> list[int]:
        """The places in `numeric` of all but the booleans."""
        kinds = self.table.kinds
        return [place for place, at in enumerate(self.numeric) if kinds[at] is not Kind.BOOLEAN]

    def numbers(self, rows: RowChoice = None) -> Any:
        """The numeric columns in their own units, with NaN for blanks. Not to be written to."""
        return self._checked_numbers(rows)[0]

    def _checked_numbers(self, rows: RowChoice) -> tuple[Any, bool]:
        """The numbers, and whether any is blank."""
        numbers = self._read_numbers(rows)
        cells = numbers.data if is_sparse(numbers) else numbers.ravel()
        squares = np.einsum("i,i", cells, cells)
        if squares < LARGEST**-2 and not self.categorical and cells.any():
            raise _too_small("The table")
        if squares < LARGEST**2:
            return numbers, False
        if self.is_lenient and (infinite := np.isinf(cells)).any():
            numbers = numbers.copy()
            cells = numbers.data if is_sparse(numbers) else numbers.ravel()
            cells[infinite] = np.nan
        if (too_large := np.abs(cells) > LARGEST).any():
            cell = int(too_large.argmax())
            column = numbers.indices[cell] if is_sparse(numbers) else cell % len(self.numeric)
            raise InputError(
                f"Column {self.table.name_of(self.numeric[column])!r} holds {cells[cell]:g}. "
                f"Distances need values within ±{LARGEST:g}: replace infinity with a blank."
            )
        return numbers, bool(np.isnan(cells).any())

    def _read_numbers(self, rows: RowChoice) -> Any:
        if self.table.matrix is not None:
            numbers = pick(self.table.matrix, rows)
            if len(self.numeric) < self.table.n_columns:
                numbers = numbers[:, self.numeric]
            if not is_sparse(numbers):
                return np.ascontiguousarray(numbers, np.float64)
            cells = numbers.shape[0] * numbers.shape[1]
            if numbers.nnz >= cells * (_DENSE_SHARE if cells <= _DENSE_CELLS else 0.25):
                return numbers.toarray().astype(np.float64, copy=False)
            return sparse.csr_matrix(numbers, dtype=np.float64)
        columns = [self.table.columns[at].values(rows) for at in self.numeric]
        vectors = [
            each.data
            if each.masked is None and each.data.dtype.kind in "biuf"
            else each.as_floats()
            for each in columns
        ]
        numbers = np.empty((self.table.n_rows if rows is None else len(rows), len(vectors)))

        def fill(part: slice) -> None:
            numbers[part] = np.array([vector[part] for vector in vectors], np.float64).T

        if vectors:
            run_all(fill, spans(len(numbers), max(512, 2**18 // len(vectors))))
        return numbers

    def codes(self, rows: RowChoice = None) -> np.ndarray:
        count = self.table.n_rows if rows is None else len(rows)
        codes = np.empty((count, len(self.categorical)), np.int32)
        for at, column in enumerate(self.categorical):
            codes[:, at] = first_seen_codes(self.table.columns[column].levels(rows).codes)
        return codes

    def distinct(self, columns: Iterable[int]) -> list[np.ndarray]:
        """The values that each of these columns uses, as objects, with NaN for blanks."""
        found = []
        for codes, values in (self.table.columns[at].levels() for at in columns):
            used = np.bincount(codes + 1, minlength=len(values) + 1) > 0
            found.append(np.append(np.array([np.nan], object), values.astype(object))[used])
        return found

    def _whole_moments(self, whole: Any) -> Moments:
        return moments(self.numbers() if whole is None else whole)

    def _scaling(self, whole: Any = None) -> Units:
        if self._units is None:
            mean, deviation, _ = (each[: len(self.numeric)] for each in self._whole_moments(whole))
            for at in np.flatnonzero(
                (np.maximum(deviation, np.abs(mean)) < 1 / LARGEST) & (mean != 0)
            ):
                raise _too_small(f"Column {self.table.name_of(self.numeric[at])!r}")
            flags = np.array([self.table.kinds[at] is Kind.BOOLEAN for at in self.numeric], bool)
            if is_sparse(self.table.matrix):
                mean = np.zeros_like(mean)
            self._units = np.where(flags, 0, mean), np.where(flags | (deviation == 0), 1, deviation)
        return self._units

    def _scaled(self, numbers: Any, is_whole: bool) -> Any:
        shift, unit = self._scaling(numbers if is_whole else None)
        if is_sparse(numbers):
            values = np.rint(numbers.data / unit[numbers.indices] * _STEPS) / _STEPS
            return sparse.csr_matrix((values, numbers.indices, numbers.indptr), numbers.shape)
        scaled = np.empty_like(numbers)

        def fill(part: slice) -> None:
            block = np.subtract(numbers[part], shift, out=scaled[part])
            block /= unit / _STEPS
            np.rint(block, out=block)
            block *= 1 / _STEPS

        run_all(fill, spans(len(numbers), 2**17 // max(len(unit), 1)))
        return scaled

    def in_own_units(self, coordinates: np.ndarray) -> np.ndarray:
        """The numeric columns' values at some places in the space of the points."""
        numbers = coordinates[:, : len(self.numeric)]
        if not self.scale:
            return numbers
        shift, unit = self._scaling()
        return numbers * unit + shift

    def points(self, rows: RowChoice = None) -> Points:
        """These rows for distances. Their numbers start with the columns in `numeric`."""
        self._check_measurable()
        numbers, has_blanks = self.coordinates(rows)
        if not has_blanks and not self.categorical:
            points = Points.of_numbers(numbers)
            return points.by_direction() if self.cosine else points
        return self._filling(moments(numbers)).points(numbers, self.codes(rows))

    def whole_points(self) -> AnyPoints:
        """Every row, for searches that can also pass over blocks."""
        return self.points()

    def coordinates(self, rows: RowChoice = None) -> tuple[Any, bool]:
        """The numbers, scaled if that was asked for, then any vectors; and whether any is blank."""
        numbers, has_blanks = self._checked_numbers(rows)
        if self.scale:
            numbers = self._scaled(numbers, rows is None)
        if not self.vectors:
            return numbers, has_blanks
        numbers = np.hstack([numbers, *self._read_vectors(rows)])
        return numbers, bool(np.isnan(numbers).any())

    def _read_vectors(self, rows: RowChoice) -> list[np.ndarray]:
        found = [self.table.columns[at].vectors(rows) for at in self.vectors]
        return [np.where(np.abs(each) <= np.float64(LARGEST), each, np.nan) for each in found]

    def _check_measurable(self) -> None:
        if not (self.numeric or self.categorical or self.vectors):
            raise InputError("No column is left to measure distances on.")

    def _filling(self, found: Moments) -> Filling:
        mismatch = typical_deviation(found.deviation[self.quantities]) ** 2
        if not self.scale:
            return Filling(found, mismatch, self.cosine)
        mean, deviation = (np.rint(each * 2.0**24) / 2.0**24 for each in found[:2])
        rounded = Moments(mean, deviation, found.has_blanks)
        return Filling(rounded, float(np.float32(mismatch)), self.cosine)


def _too_small(what: str) -> InputError:
    return InputError(
        f"{what} holds only values within ±{1 / LARGEST:g}, whose distances round to 0. Multiply "
        "them, or take logarithms."
    )


def _fill_blanks(numbers: Any, found: Moments) -> Any:
    mean, deviation, has_blanks = found
    if is_sparse(numbers):
        blank = np.isnan(numbers.data)
        filled, axes = numbers.copy(), numbers.copy()
        filled.data[blank] = mean[numbers.indices[blank]]
        axes.data = blank * deviation[numbers.indices]
        axes.eliminate_zeros()
        return sparse.hstack([filled, axes], format="csr")
    blank, gappy = np.isnan(numbers), has_blanks & (deviation > 0)
    return np.hstack([np.where(blank, mean, numbers), blank[:, gappy] * deviation[gappy]])
