"""The labels of a multilabel table, and how imbalanced they are."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from lopsided._data import Kind, as_table
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.typing import TableLike
from lopsided._sampling.other_targets import TargetSampler
from lopsided.exceptions import InputError

_FORM = (
    "y must have a column of 0 and 1 for each label, and at least two. scikit-learn's "
    "MultiLabelBinarizer makes that from lists of labels."
)
_ROUNDING = 1e-12  # Equal ratios must not count as above their own mean.


class LabelSets:
    """`marks` is y as a CSR matrix of booleans. `ratios` are IRLbl, and `mean_ratio` is MeanIR."""

    def __init__(self, y: Any) -> None:
        is_ragged = isinstance(y, list) and len({np.size(row) for row in y}) > 1
        if is_ragged or len(getattr(y, "shape", None) or np.shape(y)) != 2:
            raise InputError(_FORM)
        self.given, self.table = y, as_table(y)
        if self.table.n_columns < 2 or {Kind.CATEGORICAL, Kind.DATETIME} & {*self.table.kinds}:
            raise InputError(_FORM)
        cells = self.table.matrix
        if cells is None:
            cells = np.array([each.values().as_floats() for each in self.table.columns]).T
        self.marks = _ones(cells)
        self.counts = np.bincount(self.marks.indices, minlength=self.table.n_columns)
        if not self.counts.any():
            raise InputError("No row of y has a label.")
        with np.errstate(divide="ignore"):
            self.ratios = self.counts.max() / self.counts
        self.mean_ratio = float(self.ratios[self.counts > 0].mean())

    @property
    def rare(self) -> np.ndarray:
        return np.flatnonzero((self.ratios > self.mean_ratio * (1 + _ROUNDING)) & (self.counts > 0))

    @property
    def common(self) -> np.ndarray:
        return np.flatnonzero(self.ratios < self.mean_ratio * (1 - _ROUNDING))

    @cached_property
    def _by_label(self) -> sparse.csc_matrix:
        return self.marks.tocsc()

    def rows_with(self, label: int) -> np.ndarray:
        return _stored(self._by_label, label).astype(np.int64)

    def labels_of(self, row: int) -> list[int]:
        return _stored(self.marks, row).tolist()

    def followed_by(self, added: list[sparse.csr_matrix]) -> Any:
        """y with more rows, in its own container."""
        marks, matrix = sparse.vstack([self.marks, *added], format="csr"), self.table.matrix
        if is_sparse(matrix):
            return self.table.from_matrix(marks.astype(matrix.dtype))
        cells = marks.toarray()
        return self.table.from_array(cells.astype(np.uint8 if matrix is None else matrix.dtype))


def _ones(cells: Any) -> sparse.csr_matrix:
    marks = cells == 1
    if is_sparse(cells):
        is_sound, marks = marks.nnz == cells.count_nonzero(), sparse.csr_matrix(marks)
    else:
        places, (count, width) = np.flatnonzero(marks), marks.shape
        is_sound = len(places) == np.count_nonzero(cells)
        rows = places // width
        starts = np.append(0, np.bincount(rows, minlength=count).cumsum())
        stored = np.ones(len(places), bool), places - rows * width, starts
        marks = sparse.csr_matrix(stored, marks.shape)
    if not is_sound:
        raise InputError(_FORM)
    return marks


def _stored(matrix: sparse.csr_matrix | sparse.csc_matrix, line: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[line] : matrix.indptr[line + 1]]


class MultilabelSampler(TargetSampler[LabelSets]):
    def _read_target(self, y: TableLike) -> LabelSets:
        sets = LabelSets(y)
        self.rare_labels_ = sets.rare
        return sets


def imbalance_ratio_per_label(y: TableLike) -> np.ndarray:
    """IRLbl: the count of the commonest label, over that of each label.

    From Charte, Rivera, del Jesus and Herrera, "Addressing imbalance in multilabel classification",
    2015.

    Parameters
    ----------
    y : array-like, sparse matrix or table of shape (n_samples, n_labels)
        A column of 0 and 1 for each label.

    Returns
    -------
    ndarray of shape (n_labels,)
        1 for the commonest label, and infinity for one that no row has.

    Examples
    --------
    >>> imbalance_ratio_per_label([[1, 0], [1, 0], [1, 1]]).tolist()
    [1.0, 3.0]
    """
    return LabelSets(y).ratios


def mean_imbalance_ratio(y: TableLike) -> float:
    """MeanIR: the mean IRLbl of the labels that occur. A label above it counts as rare.

    Parameters
    ----------
    y : array-like, sparse matrix or table of shape (n_samples, n_labels)
        A column of 0 and 1 for each label.

    Returns
    -------
    float
        1 if all labels are equally common.

    Examples
    --------
    >>> mean_imbalance_ratio([[1, 0], [1, 0], [1, 1]])
    2.0
    """
    return LabelSets(y).mean_ratio
