"""Fitted learners as plain arrays. Each gives a probability for every class that it saw."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Protocol, Self

import numpy as np

from lopsided._kernels import frozen, spares_loading
from lopsided._kernels.layout import BLOCK_ROWS, LEAF, Nodes
from lopsided._runtime.odds import expit, softmax
from lopsided._runtime.threads import end_if_abandoned, spans
from lopsided.model._rows import Units
lazy from lopsided._kernels.leaves import add_leaves

_PLAIN_STEPS_A_SECOND = 7e7
_LARGEST = np.finfo(np.float32).max


class Predictor(Protocol):
    def predict_proba(self, matrix: np.ndarray, /) -> np.ndarray: ...


def count_outputs(n_classes: int) -> int:
    """Of two classes only the second needs a score."""
    return 1 if n_classes == 2 else n_classes


def with_complement(second: np.ndarray) -> np.ndarray:
    """Both classes' probabilities from one column; more columns are left as they are."""
    return np.hstack([1 - second, second]) if second.shape[1] == 1 else second


def from_log_odds(scores: np.ndarray) -> np.ndarray:
    return with_complement(expit(scores)) if scores.shape[1] == 1 else softmax(scores)


@dataclass(frozen=True)
class Linear:
    """`weights` has a column for each class, or for the second of two.

    `means` are those of the usual rows, which a row is explained against.
    """

    weights: np.ndarray
    intercept: np.ndarray
    means: np.ndarray | None = None

    def among(self, usual: np.ndarray) -> Self:
        return replace(self, means=usual.mean(axis=0, dtype=float))

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        return matrix @ self.weights + self.intercept

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return from_log_odds(self.scores(matrix))


@dataclass(frozen=True)
class Kernel:
    """A linear model of a row's closeness to each of the `centres`, once its columns are scaled."""

    scale: np.ndarray
    centres: np.ndarray
    linear: Linear

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return self.linear.predict_proba(rbf_kernel(matrix * self.scale, self.centres))


def rbf_kernel(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The Gaussian kernel: exp(-squared distance) for each row and centre."""
    exponent = rows @ (2 * centres.T)
    exponent -= np.einsum("ij,ij->i", rows, rows)[:, None]
    exponent -= np.einsum("ij,ij->i", centres, centres)
    return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)


@dataclass(frozen=True)
class Trees:
    """Trees laid end to end. Their sum with `base` is log-odds if `boosted`, else probabilities.

    A node comes before its children, and rows at most `threshold` go left. At a leaf, `feature` is
    LEAF and `left` is a row of `values`, which is added to the sums from the tree's output onwards.
    `covers` counts the usual rows in each leaf, which a row is explained against.
    """

    roots: np.ndarray
    outputs: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray
    base: np.ndarray
    boosted: bool
    covers: np.ndarray | None = None

    def on_columns(self, places: np.ndarray) -> Self:
        """The same trees, for a matrix that has their columns at these places."""
        return replace(self, feature=np.append(places, LEAF).astype(np.int32)[self.feature])

    @cached_property
    def nodes(self) -> Nodes:
        # Cells are float32, so rounding a threshold down to one changes no comparison.
        limits = self.threshold.clip(-_LARGEST, _LARGEST).astype(np.float32)
        limits = np.where(limits > self.threshold, np.nextafter(limits, -_LARGEST), limits)
        roots = np.append(self.roots, len(self.feature))
        roots, outputs, feature, left, right = (
            frozen(each, np.int32)
            for each in (roots, self.outputs, self.feature, self.left, self.right)
        )
        used = frozen(np.unique(self.feature[self.feature != LEAF]), np.uint32)
        values = frozen(self.values, np.float64)
        return Nodes(roots, outputs, feature, frozen(limits, np.float32), left, right, values, used)

    def among(self, usual: np.ndarray) -> Self:
        visits, covers = np.zeros(len(self.feature), np.int64), np.zeros(len(self.values), np.int64)
        self._walk(usual, visits)
        np.add.at(covers, self.left[self.feature == LEAF], visits[self.feature == LEAF])
        return replace(self, covers=covers)

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        depth = np.log2(len(self.feature) / max(len(self.roots), 1) + 1)
        if spares_loading(len(matrix) * len(self.roots) * depth / _PLAIN_STEPS_A_SECOND):
            return self._plain_scores(frozen(matrix, np.float32))
        return self._walk(matrix, np.empty(0, np.int64))

    def _plain_scores(self, matrix: np.ndarray) -> np.ndarray:
        """The kernel's sums, to the last bit, where loading it would take longer than they do."""
        nodes, count, cells = self.nodes, len(matrix), matrix.ravel()
        sums, is_leaf = self.base[:, None].repeat(count, axis=1), nodes.feature == LEAF
        # A leaf leads to itself.
        children = np.where(is_leaf, np.arange(len(is_leaf)), [nodes.right, nodes.left]).T.ravel()
        feature, starts = nodes.feature.clip(0).astype(np.intp), np.arange(count) * matrix.shape[1]
        for trees in spans(len(self.roots), 2**15 // max(count, 1)):
            reached = self.roots[trees, None].astype(np.intp).repeat(count, axis=1)
            while not is_leaf.take(reached).all():
                goes_left = cells.take(starts + feature.take(reached)) <= nodes.threshold.take(
                    reached
                )
                reached = children.take(2 * reached + goes_left)
            for output, leaves in zip(self.outputs[trees], nodes.left.take(reached), strict=True):
                sums[output:][: nodes.values.shape[1]] += nodes.values.take(leaves, axis=0).T
        return sums.T

    def _walk(self, matrix: np.ndarray, visits: np.ndarray) -> np.ndarray:
        end_if_abandoned()
        sums = self.base[:, None].repeat(len(matrix), axis=1)
        room = (
            np.empty((matrix.shape[1], BLOCK_ROWS), np.float32),
            np.empty(2 * BLOCK_ROWS, np.int32),
            np.empty(BLOCK_ROWS, np.int64),
        )
        add_leaves(frozen(matrix, np.float32), self.nodes, sums, visits, *room)
        return sums.T

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return to_probabilities(self, self.scores(matrix))


def to_probabilities(predictor: object, scores: np.ndarray) -> np.ndarray:
    """An older forest's scores are probabilities already."""
    return (from_log_odds if getattr(predictor, "boosted", True) else with_complement)(scores)


OPERATIONS = (np.add, np.subtract, np.multiply, np.divide)


@dataclass(frozen=True)
class Ratios:
    """Each of the `terms` is an operation and two places in `units`, which it works in."""

    units: Units
    terms: np.ndarray

    @classmethod
    def among(cls, units: Units) -> Self:
        pairs = list(combinations(range(len(units.columns)), 2))
        return cls(
            units, np.array([(kind, *pair) for kind in range(len(OPERATIONS)) for pair in pairs])
        )

    def of(self, matrix: np.ndarray) -> np.ndarray:
        found = np.empty((len(self.terms), len(matrix)), np.float32)
        with np.errstate(all="ignore"):
            measures = self.units.restored(matrix[:, self.units.columns]).T.astype(np.float32, "C")
            for kind, operation in enumerate(OPERATIONS):
                chosen = self.terms[:, 0] == kind
                found[chosen] = operation(*measures[self.terms[chosen, 1:].T])
        found[np.isnan(found)] = 0
        return found.clip(-1e30, 1e30, out=found).T


@dataclass(frozen=True)
class WithRatios:
    """Trees that see the ratios after the matrix's own columns."""

    ratios: Ratios
    trees: Trees

    def widened(self, matrix: np.ndarray) -> np.ndarray:
        return np.hstack([matrix, self.ratios.of(matrix)])

    def among(self, usual: np.ndarray) -> Self:
        return replace(self, trees=self.trees.among(self.widened(usual)))

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        return self.trees.scores(self.widened(matrix))

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return from_log_odds(self.scores(matrix))
