"""Linear algebra on samples of a few thousand rows, where one matrix product beats any index."""

from typing import NamedTuple

import numpy as np

_WIDEST_COVARIANCE = 300


def squared_distances(rows: np.ndarray, reference: np.ndarray) -> np.ndarray:
    squared = rows @ (-2 * reference.T)
    squared += np.einsum("ij,ij->i", rows, rows)[:, None]
    squared += np.einsum("ij,ij->i", reference, reference)
    return np.maximum(squared, 0, out=squared)


def smaller_product(rows: np.ndarray) -> np.ndarray:
    """Of the two products of a matrix with its transpose, which share eigenvalues, the smaller."""
    return (rows.T @ rows if len(rows) >= rows.shape[1] else rows @ rows.T).astype(np.float64)


def main_directions(rows: np.ndarray, count: int) -> np.ndarray:
    """As columns, up to `count` unit directions in which the rows reach furthest from 0."""
    vectors = np.linalg.eigh(smaller_product(rows))[1][:, : -count - 1 : -1]
    if len(rows) < rows.shape[1]:
        vectors = rows.T @ vectors
        vectors /= np.maximum(np.linalg.norm(vectors, axis=0), 1e-12)
    return vectors.astype(np.float32)


class Whitener(NamedTuple):
    """A linear map under which some rows have mean 0 and equal spread in every direction."""

    centre: np.ndarray
    spread: np.ndarray
    rotation: np.ndarray | None

    @classmethod
    def of(cls, rows: np.ndarray) -> Whitener:
        count, width = rows.shape
        centre = rows.mean(axis=0)
        # The floor keeps a column that is constant in these rows from outweighing all others.
        spread = np.sqrt(rows.var(axis=0) + np.float32(1 / count))
        if width > min(_WIDEST_COVARIANCE, count):
            return cls(centre, spread, None)
        standard = ((rows - centre) / spread).astype(np.float64)
        covariance = standard.T @ standard / count
        # Shrink correlations by the share of them that is sampling error (Schaefer and Strimmer).
        correlated = (covariance**2).sum() - (covariance.diagonal() ** 2).sum()
        shrink = np.clip(width * (width - 1) / count / max(correlated, 1e-12), 1e-3, 1)
        values, vectors = np.linalg.eigh(covariance)
        rotation = vectors / np.sqrt((1 - shrink) * np.maximum(values, 0) + shrink)
        return cls(centre, spread, rotation.astype(np.float32))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        standard = (rows - self.centre) / self.spread
        return standard if self.rotation is None else standard @ self.rotation

    def pull_back(self, directions: np.ndarray) -> np.ndarray:
        """The weights on the original columns that measure along these whitened directions."""
        turned = directions if self.rotation is None else self.rotation @ directions
        return turned / self.spread[:, None]
