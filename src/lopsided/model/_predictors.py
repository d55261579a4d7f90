"""Fitted learners as plain arrays. Each gives a probability for every class that it saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.special import expit, softmax

from lopsided._kernels import frozen
from lopsided._kernels.leaves import BLOCK_ROWS, LEAF, Nodes, add_leaves
from lopsided._runtime.threads import end_if_abandoned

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
    return with_complement(expit(scores)) if scores.shape[1] == 1 else softmax(scores, axis=1)


@dataclass(frozen=True)
class Linear:
    """`weights` has a column for each class, or for the second of two."""

    weights: np.ndarray
    intercept: np.ndarray

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        return from_log_odds(matrix @ self.weights + self.intercept)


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


class Tree(NamedTuple):
    """Nodes, each before its children. Rows at most `threshold` go left.

    At a leaf, `feature` is LEAF and `left` is a row of `values`, which is added to the outputs
    from `output` onwards.
    """

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray
    output: int = 0


@dataclass(frozen=True)
class Trees:
    """Trees laid end to end. Their sum with `base` is log-odds if `boosted`, else probabilities."""

    roots: np.ndarray
    outputs: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray
    base: np.ndarray
    boosted: bool

    @classmethod
    def join(cls, trees: Sequence[Tree], base: np.ndarray, *, boosted: bool) -> Self:
        nodes = np.array([len(tree.feature) for tree in trees])
        leaves = np.array([len(tree.values) for tree in trees])
        roots = nodes.cumsum() - nodes
        *arrays, outputs = zip(*trees, strict=True)
        feature, threshold, left, right, values = map(np.concatenate, arrays)
        first_node, first_leaf = roots.repeat(nodes), (leaves.cumsum() - leaves).repeat(nodes)
        leaf = feature == LEAF
        return cls(
            roots=roots,
            outputs=np.array(outputs),
            feature=feature.astype(np.int32),
            threshold=np.where(leaf, 0.0, threshold),
            left=(left + np.where(leaf, first_leaf, first_node)).astype(np.int32),
            right=np.where(leaf, 0, right + first_node).astype(np.int32),
            values=values,
            base=base,
            boosted=boosted,
        )

    @cached_property
    def _nodes(self) -> Nodes:
        # Cells are float32, so rounding a threshold down to one changes no comparison.
        limits = self.threshold.clip(-_LARGEST, _LARGEST).astype(np.float32)
        limits = np.where(limits > self.threshold, np.nextafter(limits, -_LARGEST), limits)
        roots = np.append(self.roots, len(self.feature))
        roots, outputs, feature, left, right = (
            frozen(each, np.int32)
            for each in (roots, self.outputs, self.feature, self.left, self.right)
        )
        values = frozen(self.values, np.float64)
        return Nodes(roots, outputs, feature, frozen(limits, np.float32), left, right, values)

    def predict_proba(self, matrix: np.ndarray) -> np.ndarray:
        end_if_abandoned()
        sums = self.base[:, None].repeat(len(matrix), axis=1)
        room = np.empty((matrix.shape[1], BLOCK_ROWS), np.float32), np.empty(BLOCK_ROWS, np.int32)
        add_leaves(frozen(matrix, np.float32), self._nodes, sums, *room)
        return from_log_odds(sums.T) if self.boosted else with_complement(sums.T)
