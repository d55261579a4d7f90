"""Sum up a wide input in one linear score for each class."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
lazy from scipy import sparse

from lopsided._data.sources import quota_rows
from lopsided._data.wide import TEXT, Wide
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.messages import quoted
from lopsided._runtime.odds import logit
from lopsided._runtime.threads import end_if_abandoned
from lopsided.exceptions import InputError
from lopsided.model._encoding.crossfit import CrossFit
from lopsided.model._logistic import fit_by_lbfgs

_FEWEST_ROWS, _MOST_COLUMNS, _MOST_ROWS = 3, 30_000, 30_000
_LOOSENESS = (0.3, 2.0, 12.0, 70.0)  # scikit-learn's C, for rows of length 1.
_LARGEST = 10.0


@dataclass(frozen=True)
class Score:
    """The input's columns that are `kept` are multiplied by `scale`, which for text is TF-IDF."""

    source: Wide
    kept: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(
        cls, source: Wide, matrix: Any, truths: np.ndarray, weights: np.ndarray, cross: CrossFit
    ) -> tuple[Self, np.ndarray]:
        """`truths` has a line for each class. Also returns the training rows' own values."""
        unfitted = cls(source, *_scaling(source, matrix), np.empty(0), np.empty(0))
        scaled = unfitted._scaled(matrix)
        fits = [_fit_one(scaled, truth, weights, cross) for truth in truths]
        slopes, intercept, own = (np.array(each).T for each in zip(*fits, strict=True))
        fitted = replace(unfitted, weights=slopes.round(4), intercept=intercept)
        return fitted, own.clip(-_LARGEST, _LARGEST)

    def transform(self, matrix: Any) -> np.ndarray:
        return (self._scaled(matrix) @ self.weights + self.intercept).clip(-_LARGEST, _LARGEST)

    def _scaled(self, matrix: Any) -> Any:
        if not is_sparse(matrix):
            if matrix.shape[1] not in (0, len(self.kept)):
                raise InputError(
                    f"The column {quoted(self.source.name)} has vectors of {matrix.shape[1]} "
                    f"numbers, but in training they had {len(self.kept)}."
                )
            return (matrix if matrix.size else np.zeros((len(matrix), 1))) * self.scale
        places = self.kept.searchsorted(matrix.indices)
        is_kept = np.append(self.kept, -1)[places] == matrix.indices
        places, cells = places[is_kept], matrix.data[is_kept]
        starts = np.append(0, is_kept.cumsum())[matrix.indptr]
        if self.source.kind == TEXT:
            rows = np.repeat(np.arange(matrix.shape[0]), np.diff(starts))
            cells = (1 + np.log(cells)) * self.scale[places]
            cells /= np.sqrt(np.bincount(rows, cells**2))[rows]
        else:
            cells = cells * self.scale[places]
        return sparse.csr_matrix((cells, places, starts), (matrix.shape[0], len(self.kept)))


def _scaling(source: Wide, matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    if not is_sparse(matrix):
        spread = float(np.sqrt(matrix.var(axis=0, dtype=float).sum())) or 1.0
        return np.arange(matrix.shape[1]), np.full(matrix.shape[1], 1 / spread)
    columns, places, counts = np.unique(matrix.indices, return_inverse=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_COLUMNS]
    kept = np.sort(commonest[counts[commonest] >= _FEWEST_ROWS])
    if source.kind == TEXT:
        return columns[kept], (1 + np.log(matrix.shape[0] / counts[kept])).round(2)
    usual = np.bincount(places, matrix.data.astype(float) ** 2)[kept] / counts[kept]
    scale = 1 / np.sqrt(np.maximum(usual, 1e-30) * counts[kept].sum() / matrix.shape[0])
    return columns[kept], scale


def _fit_one(
    matrix: Any, truth: np.ndarray, weights: np.ndarray, cross: CrossFit
) -> tuple[np.ndarray, float, np.ndarray]:
    """Slopes and intercept of the log-odds less their usual level, and cross-fitted values."""

    def fitted(rows: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        end_if_abandoned()
        if not matrix.shape[1] or len(np.unique(truth[rows])) < 2:
            return np.zeros(matrix.shape[1]), 0.0
        chosen, chances = quota_rows(truth[rows].astype(int), _MOST_ROWS, 0)
        rows, own = rows[chosen], weights[rows[chosen]] / chances[chosen]
        share = np.average(truth[rows], weights=own)
        tol = 2e-3 * min(share, 1 - share)
        slopes, intercept = fit_by_lbfgs(matrix[rows], truth[rows], own, C, tol, 40)
        return slopes[:, 0], float(intercept[0] - logit(share))

    def tested(train: np.ndarray, test: np.ndarray, C: float) -> np.ndarray:
        slopes, intercept = fitted(train, C)
        return matrix[test] @ slopes + intercept

    (train, test), *others = cross.splits()
    own, least, best = np.zeros(len(truth)), np.inf, _LOOSENESS[0]
    level = logit((weights @ truth + 0.5) / (weights.sum() + 1))
    for C in _LOOSENESS:
        given = tested(train, test, C)
        loss = weights[test] @ np.logaddexp(0, np.where(truth[test], -1, 1) * (given + level))
        if loss >= least:
            break
        own[test], least, best = given, loss, C
    for train, test in others:
        own[test] = tested(train, test, best)
    return *fitted(np.arange(len(truth)), best), own
